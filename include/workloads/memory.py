"""One core's memory bandwidth, through the C library's memmove and memset."""

import argparse
import ctypes
import os

import harness

MIB = 1 << 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=256, help="the size of each of the two buffers")
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    if options.mib < 1:
        parser.error("--mib must be at least 1")
    size = options.mib * MIB
    # Filled before the clock starts, so that no page fault is measured.
    source, target = bytearray(os.urandom(MIB)) * options.mib, bytearray(b"\1") * size
    view = ctypes.c_char * size
    source_view, target_view = view.from_buffer(source), view.from_buffer(target)
    with harness.window():
        fills, fill_s = harness.repeat_for(options.seconds / 2, lambda: ctypes.memset(target_view, 7, size))
        copies, copy_s = harness.repeat_for(
            options.seconds / 2, lambda: ctypes.memmove(target_view, source_view, size)
        )
    harness.report(
        {
            # Read plus written, as STREAM counts a copy.
            "copy_bandwidth": 2 * size * copies / copy_s / 1e9,
            "fill_bandwidth": size * fills / fill_s / 1e9,
            "wrong_results": int(source != target),
        }
    )


if __name__ == "__main__":
    main()
