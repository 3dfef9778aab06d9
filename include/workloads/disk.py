"""A disk's sequential and random speed at queue depth one, on a temporary file, past the page cache."""

import argparse
import errno
import fcntl
import itertools
import mmap
import os
import random
import shutil
import sys
import tempfile
from typing import Dict

import harness

MIB = 1 << 20
PAGE = 4096


class TestFile:
    def __init__(self, descriptor: int, mib: int) -> None:
        self.descriptor = descriptor
        self.mib = mib
        self.pattern = os.urandom(MIB)
        # Direct I/O needs page-aligned memory, which a mapping is.
        self.outgoing, self.incoming, self.page = (mmap.mmap(-1, size) for size in (MIB, MIB, PAGE))
        self.outgoing.write(self.pattern)
        self.direct = self._go_direct()

    def _go_direct(self) -> bool:
        try:
            fcntl.fcntl(self.descriptor, fcntl.F_SETFL, os.O_DIRECT)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            print("This file system has no direct I/O; cached pages are dropped instead.", file=sys.stderr)
            return False
        return True

    def write_all(self) -> None:
        os.lseek(self.descriptor, 0, os.SEEK_SET)
        for _ in range(self.mib):
            if os.write(self.descriptor, self.outgoing) != MIB:
                raise OSError(errno.ENOSPC, "a write was cut short")
        os.fsync(self.descriptor)

    def read(self, offset: int, buffer: mmap.mmap) -> None:
        if not self.direct:
            os.posix_fadvise(self.descriptor, offset, len(buffer), os.POSIX_FADV_DONTNEED)
        os.lseek(self.descriptor, offset, os.SEEK_SET)
        os.readv(self.descriptor, [buffer])

    def write_page_durably(self) -> None:
        os.lseek(self.descriptor, 0, os.SEEK_SET)
        os.write(self.descriptor, memoryview(self.outgoing)[:PAGE])
        os.fdatasync(self.descriptor)

    def wrong_blocks(self) -> int:
        wrong = 0
        for block in range(self.mib):
            self.incoming[:PAGE] = bytes(PAGE)  # So that a read that brings nothing does not pass.
            self.read(block * MIB, self.incoming)
            wrong += self.incoming[:] != self.pattern
        return wrong


def measure(file: TestFile, seconds: float) -> Dict[str, object]:
    blocks = itertools.cycle(range(file.mib))
    generator, pages = random.Random(1), file.mib * MIB // PAGE
    with harness.window():
        passes, write_s = harness.repeat_for(seconds / 4, file.write_all)
        reads, read_s = harness.repeat_for(seconds / 4, lambda: file.read(next(blocks) * MIB, file.incoming))
        seeks, seek_s = harness.repeat_for(
            seconds / 4, lambda: file.read(generator.randrange(pages) * PAGE, file.page)
        )
        syncs, sync_s = harness.repeat_for(seconds / 4, file.write_page_durably)
    return {
        "write_bandwidth": passes * file.mib * MIB / write_s / 1e6,
        "read_bandwidth": reads * MIB / read_s / 1e6,
        "random_reads": seeks / seek_s,
        "sync_latency": sync_s / syncs * 1e3,
        "wrong_results": file.wrong_blocks(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", default=".", help="a folder on the disk to measure")
    parser.add_argument("--mib", type=int, default=512, help="the size of the file")
    parser.add_argument("--seconds", type=float, default=4)
    options = parser.parse_args()
    if options.mib < 1:
        parser.error("--mib must be at least 1")
    if not os.path.isdir(options.folder):
        parser.error(f"--folder: {options.folder} is not a folder")
    free_mib = shutil.disk_usage(options.folder).free // MIB
    if free_mib < 2 * options.mib:
        raise harness.skip(f"needs {2 * options.mib} MiB free in {options.folder}, found {free_mib}")
    # The file has no name, so not even a kill leaves it behind.
    with tempfile.TemporaryFile(dir=options.folder, buffering=0) as file:
        harness.report(measure(TestFile(file.fileno(), options.mib), options.seconds))


if __name__ == "__main__":
    main()
