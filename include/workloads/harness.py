"""What every workload here does: mark its measured window, report its numbers, or skip."""

import contextlib
import csv
import os
import sys
import time
from typing import Callable, Iterator, Mapping, Tuple

SKIPPED = 77


def skip(reason: str) -> SystemExit:
    """Raise the result: nightbench records the case as skipped, with the last line printed as its reason."""
    print(reason, file=sys.stderr)  # Standard output is the results file.
    return SystemExit(SKIPPED)


@contextlib.contextmanager
def window() -> Iterator[None]:
    """Marks the measured part, so that energy and telemetry leave out start-up and checking."""
    _mark("start")
    try:
        yield
    finally:
        _mark("end")


def _mark(edge: str) -> None:
    path = os.environ.get("NIGHTBENCH_WINDOW")
    if path:
        with open(path, "a", encoding="utf-8") as marks:
            marks.write(f"{edge} {time.time():.6f}\n")


def repeat_for(seconds: float, step: Callable[[], object]) -> Tuple[int, float]:
    """Calls `step` at least once and until the time is up. Returns the calls made and the seconds taken."""
    calls, started = 0, time.perf_counter()
    while True:
        step()
        calls += 1
        elapsed_s = time.perf_counter() - started
        if elapsed_s >= seconds:
            return calls, elapsed_s


def report(*rows: Mapping[str, object]) -> None:
    """Prints wide CSV: a column a metric or label."""
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {name: f"{cell:.6g}" if isinstance(cell, float) else cell for name, cell in row.items()}
        )
