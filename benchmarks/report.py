"""Time, size and peak memory of `build_report`, beside Allure alone on the same result files.

The runs are made up, and stored in a real Postgres. Every tenth case is broken and has a 1 MB log.
"""

import argparse
import contextlib
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil
import psycopg2

from nightbench import tools
from nightbench.run.executions import SAMPLES_FILE, Execution, Outcome, Phase, Value, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run, RunInfo, record_of
from nightbench.run.tables import write_outcome
from nightbench.stack import Postgres
from nightbench.store.migrations import migrate
from nightbench.store.runs import save_run
from nightbench.telemetry.samples import GPU_LEVELS, Samples, Track

FIRST_NIGHT = datetime(2026, 1, 1, 2, tzinfo=UTC)
REPEATS, REPEAT_S = 3, 20


def samples(start: float, gpus: int) -> bytes:
    noise, times = np.random.default_rng(1), start + np.arange(REPEATS * REPEAT_S, dtype=np.float64)

    def track(device: str, index: int | None, names: tuple[str, ...]) -> Track:
        levels = {name: noise.normal(80, 5, len(times)) for name in names}
        return Track.of("node", device, index, {"time": times, **levels})

    host = track("host", None, ("own_cpu_cores", "foreign_cpu_cores", "own_memory_mib"))
    return Samples((*(track(f"GPU-{n}", n, GPU_LEVELS) for n in range(gpus)), host)).to_bytes()


def execution(number: int, start: datetime, noise: np.random.Generator, sizes: dict[str, int]) -> Execution:
    is_broken, benchmark, size = number % 10 == 9, f"kernel{number // 50}", str(number % 50 + 1)
    values = [
        Value(repeat, metric, "{}", noise.normal(100 + number % 50, 1), unit, "higher", metric == "tflops")
        for repeat in range(1, REPEATS + 1)
        for metric, unit in (("tflops", "TFLOP/s"), ("wall_time", "s"))
    ]
    at = start.timestamp()
    return Execution(
        "rig",
        "",
        benchmark,
        f"{benchmark}[size={size}]",
        "broken" if is_broken else "passed",
        reason_code="exit_code" if is_broken else None,
        reason="repeat 3 ended with exit code 1" if is_broken else None,
        started_at=start,
        ended_at=start + timedelta(seconds=REPEATS * REPEAT_S),
        duration_s=REPEATS * REPEAT_S,
        params={"size": size},
        values=() if is_broken else tuple(values),
        trended=not is_broken,
        inputs={"command": 'python3 kernel.py --size "$size" > "$NIGHTBENCH_RESULTS"'},
        phases=tuple(Phase(f"repeat-{n + 1}", at + n * REPEAT_S, REPEAT_S, 0) for n in range(REPEATS)),
        folder=f"cases/{number}",
        files={name: size for name, size in sizes.items() if is_broken or "stderr" not in name},
    )


def make_runs(root: Path, url: str, cases: int, nights: int, gpus: int) -> Path:
    """Only the last gets a folder, whose cases are hard links to one set of files."""
    last = FIRST_NIGHT + timedelta(days=nights - 1)
    files = {f"repeat-{n + 1}.stdout.log": b"step 1 of 100: fine\n" * 100 for n in range(REPEATS)}
    files |= {
        "repeat-3.stderr.log": b"warning: 0123456789\n" * 50_000,
        SAMPLES_FILE: samples(last.timestamp(), gpus),
    }
    sizes, noise = {name: len(content) for name, content in files.items()}, np.random.default_rng(1)
    with contextlib.closing(psycopg2.connect(url)) as connection:
        migrate(connection)
        for night in range(nights):
            start = FIRST_NIGHT + timedelta(days=night)
            info = RunInfo(f"{cases}-{night}", f"suite-{cases}", start, "scheduled")
            outcome = Outcome(tuple(execution(number, start, noise, sizes) for number in range(cases)))
            with connection:
                save_run(connection, record_of(info, outcome))
    folder = RunFolder(root / info.run_id)
    folder.write_all({RUN_FILE: info.to_json(), **files})
    write_outcome(Run(folder), outcome)
    for each in outcome.executions:
        for name in each.files:
            os.link(folder.address(name), folder.address(f"{each.folder}/{name}"))
    return root / info.run_id


def build(folder: Path, url: str) -> None:
    from nightbench.report.build import build_report

    run = Run(RunFolder(folder))
    with contextlib.closing(psycopg2.connect(url)) as connection:
        if problems := build_report(run, read_outcome(run.folder) or Outcome(()), connection).problems:
            raise SystemExit(problems[0])


def allure_alone(folder: Path, _url: str) -> None:
    with tempfile.TemporaryDirectory() as output:
        command = [*tools.ensure_allure(), "generate", ".", "--output", f"{output}/page"]
        subprocess.run(command, cwd=folder / "allure-results", check=True)


def measure(work: Callable[[Path, str], None], folder: Path, url: str, count_python: bool) -> str:
    """In a new process, so the time includes imports. Memory is that of its whole tree, every 20 ms."""
    child = multiprocessing.get_context("spawn").Process(target=work, args=(folder, url))
    started, before, peak = time.monotonic(), os.times(), 0
    child.start()
    process = psutil.Process(child.pid)
    while child.is_alive():
        with contextlib.suppress(psutil.Error):
            tree = [process] * count_python + process.children(recursive=True)
            peak = max(peak, sum(each.memory_info().rss for each in tree))
        child.join(0.02)
    if child.exitcode:
        raise SystemExit(f"{work.__name__} failed")
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    return f"{time.monotonic() - started:.1f} s ({cpu_s:.1f} s of CPU), {peak / 1e6:.0f} MB of memory"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[10, 1000, 10_000])
    parser.add_argument("--nights", type=int, default=12)
    parser.add_argument("--gpus", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder for the runs, to look at their reports")
    options = parser.parse_args()
    tools.ensure_allure()
    with tempfile.TemporaryDirectory() as scratch:
        server = Postgres(Path(scratch), durable=False)
        server.start()
        try:
            for cases in options.cases:
                root = (options.keep or Path(scratch, "runs")).absolute()
                folder = make_runs(root, server.url, cases, options.nights, options.gpus)
                ours = measure(build, folder, server.url, count_python=True)
                size_mb = (folder / "report/index.html").stat().st_size / 1e6
                print(f"{cases:,} cases: {ours}; a page of {size_mb:.1f} MB")
                print(f"  Allure alone: {measure(allure_alone, folder, server.url, count_python=False)}")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
