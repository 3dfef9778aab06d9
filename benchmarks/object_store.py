"""Times the steps that touch every case's files, with the run folder on a disk and in an object store.

Usage: object_store.py s3://BUCKET/PREFIX [CASES]

The cases are measured once, and each place gets a copy of that run. What it writes there is removed again.
"""

import asyncio
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import yaml

from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.report.build import build_report
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.steps.aggregate import read_again
from nightbench.steps.collect import collect
from nightbench.steps.detect import detect_hardware
from nightbench.steps.prepare import Request, prepare
from nightbench.steps.submit import submit
from nightbench.steps.watch import Watch


async def measure(scratch: Path, cases: int) -> Path:
    benchmark = {
        "command": 'printf "score\\n$n\\n" > "$NIGHTBENCH_RESULTS"',
        "repeats": 1,
        "matrix": {"n": {"base": 1, "step": 1, "max": cases}},
    }
    target = {"backend": "local", "workdir": str(scratch / "work"), "lock": False}
    file = scratch / "suite.yaml"
    file.write_text(yaml.safe_dump({"name": "s", "targets": {"t": target}, "benchmarks": {"b": benchmark}}))
    request = Request(file, "benchmark", datetime.now(UTC), "try")
    run = await prepare(request, RunFolder(scratch / "measured"), OUTSIDE_AIRFLOW, nested=False)
    await detect_hardware(run, "t", OUTSIDE_AIRFLOW)
    await Watch(run, await submit(run, "t", OUTSIDE_AIRFLOW, "try"), OUTSIDE_AIRFLOW).until_ended()
    return scratch / "measured"


def timed(place: str, step: str, call: Callable[[], object]) -> None:
    began, cpu_s = time.monotonic(), time.process_time()
    call()
    print(
        f"{place:6} {step:8} {time.monotonic() - began:6.1f} s, {time.process_time() - cpu_s:5.1f} s of own CPU",
        flush=True,
    )


def finish(place: str, measured: Path, folder: RunFolder, cases: int) -> None:
    files = (path for path in measured.rglob("*") if path.is_file())
    folder.write_all({str(path.relative_to(measured)): path.read_bytes() for path in files})
    run = Run(folder)
    try:
        timed(place, "collect", lambda: asyncio.run(collect(run, "t", OUTSIDE_AIRFLOW)))
        timed(place, "read", lambda: read_again(run))
        outcome = read_outcome(folder)
        if outcome is None or outcome.counts()["passed"] != cases:
            sys.exit("not every case passed")
        timed(place, "report", lambda: print(*build_report(run, outcome, None).problems, end=""))
    finally:
        timed(place, "remove", folder.remove)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cases = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    with tempfile.TemporaryDirectory() as scratch:
        measured = asyncio.run(measure(Path(scratch), cases))
        finish("disk", measured, RunFolder(Path(scratch, "copy")), cases)
        finish("store", measured, RunFolder(sys.argv[1]).child(uuid.uuid4().hex), cases)


if __name__ == "__main__":
    main()
