"""CPU throughput: SHA-256 hashing, zlib compression or sorting, on one core or on all."""

import argparse
import hashlib
import multiprocessing
import os
import random
import struct
import zlib
from typing import Callable, Dict, Tuple

import harness

BLOCK_BYTES = 1 << 18


def make_block() -> bytes:
    """The same text-like bytes on every host and Python version, so that results compare."""
    generator = random.Random(1)
    words = [hashlib.sha256(bytes([number])).hexdigest()[: 2 + number % 9] for number in range(256)]
    text = " ".join(words[int(generator.random() ** 2 * 256)] for _ in range(BLOCK_BYTES // 2))
    return text.encode("ascii")[:BLOCK_BYTES]


KERNELS: Dict[str, Callable[[bytes], object]] = {
    "hash": lambda block: hashlib.sha256(block).digest(),
    "compress": lambda block: zlib.compress(block, 6),
    "sort": lambda block: sorted(struct.unpack(f"<{len(block) // 8}Q", block)),
}


def work(job: Tuple[str, bytes, float]) -> Tuple[float, int]:
    """One worker's MB/s, and how often the same input gave another answer."""
    name, block, seconds = job
    kernel = KERNELS[name]
    expected = kernel(block)
    wrong = []

    def step() -> None:
        if kernel(block) != expected:
            wrong.append(1)

    calls, elapsed_s = harness.repeat_for(seconds, step)
    return calls * len(block) / elapsed_s / 1e6, len(wrong)


def core_count(text: str) -> int:
    count = len(os.sched_getaffinity(0)) if text == "all" else int(text)
    if count < 1:
        raise ValueError(text)
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", choices=sorted(KERNELS), default="hash")
    parser.add_argument("--cores", type=core_count, default=1, help="a number, or all")
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    jobs = [(options.kernel, make_block(), options.seconds)] * options.cores
    with multiprocessing.get_context("fork").Pool(options.cores) as pool, harness.window():
        results = pool.map(work, jobs, chunksize=1)
    harness.report(
        {"throughput": sum(rate for rate, _ in results), "wrong_results": sum(wrong for _, wrong in results)}
    )


if __name__ == "__main__":
    main()
