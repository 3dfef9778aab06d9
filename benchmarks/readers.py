"""How long each reader takes on a large output, and how that grows with its size.

python benchmarks/readers.py [--mb 50] [FORMAT ...]
"""

import argparse
import io
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from nightbench.errors import ReadError
from nightbench.readers import ReaderOptions, formats, read

OUTPUTS = Path(__file__).resolve().parents[1] / "tests" / "readers" / "outputs"
NOISE = b"node-a:4021:4077 [3] NCCL INFO Channel 07/0 : 3[3000] -> 4[4000] via P2P/IPC/read, 1048576 bytes\n"
CSV_HEADER = b"kernel,size,tflops,latency (ms)\n"
CSV_ROWS = b"".join(b"gemm_%d,4096,%.4f,%.5f\n" % (n % 9, 600 + n / 7, n / 13) for n in range(1000))


def seconds(work: Callable[[], object]) -> float:
    """Processor time, which other work on the machine disturbs least."""
    started = time.process_time()
    work()
    return time.process_time() - started


def refusal(data: bytes) -> None:
    try:
        read(data, ReaderOptions())
    except ReadError:
        return
    raise AssertionError("the output was not refused")


def result(name: str) -> bytes:
    if name == "regex":
        return b"step done on rank 3 of 8 after a full pass over the data: took 12.5 ms\n"
    paths = sorted((OUTPUTS / name).iterdir(), key=lambda path: (path.suffix != ".txt", path.name))
    return paths[0].read_bytes()


def filled(piece: bytes, size: int) -> bytes:
    return piece * (size // len(piece))


def measure(name: str, size: int) -> None:
    patterns = {"time": r"took (\S+) ms"} if name == "regex" else None
    options = ReaderOptions(format=name, repeated="median", patterns=patterns)
    shapes: dict[str, Callable[[int], bytes]] = {
        "log": lambda size: filled(NOISE, size) + result(name),
        "all results": lambda size: filled(result(name), size),
    }
    if name == "csv":
        shapes = {"all results": lambda size: CSV_HEADER + filled(CSV_ROWS, size)}
    for shape, make in shapes.items():
        fifth_s, whole_s = (seconds(partial(read, make(part), options)) for part in (size // 5, size))
        print(f"{name:18}{shape:13}{whole_s:8.2f}{whole_s / fifth_s:10.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=50)
    parser.add_argument("formats", nargs="*", default=formats())
    arguments = parser.parse_args()
    size = arguments.mb * 10**6
    print(f"{'format':18}{f'{arguments.mb} MB of':13}{'seconds':>8}{'growth':>10}  (5 is linear)")
    for name in arguments.formats:
        measure(name, size)
    table, small, options = (
        CSV_HEADER + filled(CSV_ROWS, size),
        b"tflops,latency\n612.5,0.028\n",
        ReaderOptions(),
    )
    print(f"pandas.read_csv on the same CSV: {seconds(lambda: pd.read_csv(io.BytesIO(table))):.2f} s")
    print(f"refusing it for its series: {seconds(lambda: refusal(table)):.2f} s")
    for who, work in (
        ("nightbench", lambda: read(small, options, ["tflops"])),
        ("pandas.read_csv", lambda: pd.read_csv(io.BytesIO(small))),
    ):
        print(f"two-line CSV, {who}: {min(timeit.repeat(work, number=100, repeat=9)) * 10:.3f} ms")


if __name__ == "__main__":
    main()
