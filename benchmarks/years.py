"""Whether a night costs more as history grows: its closing steps after one year and after ten.

The history is made up, as in pages.py. Each step runs in a process of its own, as a task does.
"""

import argparse
import contextlib
import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pages
import psycopg2

from nightbench.report.build import build_report
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.tables import write_outcome
from nightbench.stack import Postgres
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.tools import ensure_allure

STEPS: dict[str, Callable[..., object]] = {"load": load, "judge": judge, "report": build_report}


def time_step(name: str, url: str, folder: str) -> None:
    began, run = time.perf_counter(), Run(RunFolder(folder))
    outcome = read_outcome(run.folder)
    assert outcome
    with contextlib.closing(psycopg2.connect(url)) as connection:
        STEPS[name](run, outcome, connection)
    (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"{name}: {time.perf_counter() - began:.1f} s, {int(peak_kib) * 1024 / 1e6:.0f} MB", flush=True)


def measure(folder: Path, series: int, years: int) -> None:
    server, runs = Postgres(folder / "postgres", durable=False), RunFolder(folder / "runs")
    server.start()
    try:
        with contextlib.closing(psycopg2.connect(server.url)) as connection:
            pages.fill(connection, runs, series, 365 * years)
        print(f"== {series} series for {years} years", flush=True)
        run, outcome = pages.night(runs, -1, series, np.random.default_rng(2))
        write_outcome(run, outcome)
        for name in STEPS:
            with multiprocessing.get_context("spawn").Pool(1) as task:
                task.apply(time_step, (name, server.url, run.folder.url))
    finally:
        server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=500)
    parser.add_argument("--years", type=int, nargs="*", default=[1, 10])
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    ensure_allure()
    for years in options.years:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), options.series, years)


if __name__ == "__main__":
    main()
