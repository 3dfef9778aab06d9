"""Time and peak memory of judging 10,000 series of 365 nights from a real Postgres, findings and causes included."""

import argparse
import asyncio
import contextlib
import multiprocessing
import os
import resource
import tempfile
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil
import psycopg2
from changes_generator import NIGHTS, Floats
from changes_scale import histories
from psycopg2.extensions import connection as Connection

from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.run.executions import Execution, Outcome, Value, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, record_of
from nightbench.run.tables import write_outcome
from nightbench.stack import Postgres
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.steps.prepare import Request, prepare
from nightbench.store.copying import copy_rows
from nightbench.store.migrations import migrate
from nightbench.store.runs import open_run
from nightbench.store.verdicts import measured

_METRICS_A_CASE = 10
_SUITE = """name: large
targets: {{rig: {{backend: local}}}}
benchmarks:
  bench: {{command: "true", matrix: {{n: {{base: 1, step: 1, max: {cases}}}}}}}
"""


def outcome_of(values: Floats) -> Outcome:
    executions = []
    for case, row in enumerate(values.reshape(-1, _METRICS_A_CASE).tolist(), start=1):
        repeats = tuple(
            Value(repeat, f"metric{metric}", "{}", value * factor, None, "higher", True)
            for metric, value in enumerate(row)
            for repeat, factor in enumerate((0.995, 1, 1.005), start=1)
        )
        blank = Execution("rig", "", "bench", f"bench[n={case}]", "passed", params={"n": str(case)})
        executions.append(replace(blank, values=repeats, trended=True, inputs={"command": "true"}))
    return Outcome(tuple(executions))


def fill(connection: Connection, folder: Path, count: int) -> Run:
    """Tonight is loaded as any run is. Earlier nights are only points, in the order that nights leave them."""
    nights = np.array(histories(count)).T
    (folder / "suite.yaml").write_text(_SUITE.format(cases=count // _METRICS_A_CASE))
    request = Request(folder / "suite.yaml", "benchmark", datetime.now(UTC), "manual")
    run = asyncio.run(prepare(request, RunFolder(folder / "runs"), OUTSIDE_AIRFLOW))
    outcome = outcome_of(np.where(np.isfinite(nights[-1]), nights[-1], np.nanmedian(nights[-9:], axis=0)))
    write_outcome(run, outcome)
    migrate(connection)
    load(run, outcome, connection)
    series = measured(connection, run.info.run_id)
    columns = (
        "series_id",
        "execution_id",
        "value",
        "low",
        "high",
        "repeats",
        "started_at",
        "baseline",
        "run_id",
    )
    for age, values in zip(range(NIGHTS - 1, 0, -1), nights, strict=False):
        info = replace(run.info, run_id=f"night-{age}", started_at=run.info.started_at - timedelta(days=age))
        points = [
            (
                one.id,
                one.execution_id,
                value,
                value * 0.995,
                value * 1.005,
                3,
                info.started_at,
                True,
                info.run_id,
            )
            for one, value in zip(series, values.tolist(), strict=True)
            if np.isfinite(value)
        ]
        with connection:
            open_run(connection, record_of(info))
            copy_rows(connection, "nightbench_data.points", columns, points)
    with connection, connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return run


def time_judging(url: str, folder: str) -> None:
    started, cpu_before_s, run = time.monotonic(), time.process_time(), Run(RunFolder(folder))
    with contextlib.closing(psycopg2.connect(url)) as connection:
        outcome = read_outcome(run.folder)
        assert outcome
        judge(run, outcome, connection)
        took_s, own_s = time.monotonic() - started, time.process_time() - cpu_before_s
        server_s = sum(psutil.Process(connection.get_backend_pid()).cpu_times()[:2])
        with connection.cursor() as cursor:
            cursor.execute("SELECT state FROM nightbench.verdicts")
            states = Counter(state for (state,) in cursor)
    print(
        f"{states.total()} series: {', '.join(f'{count} {state}' for state, count in states.most_common())}"
    )
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"judge: {took_s:.1f} s ({own_s:.1f} s of CPU, and {server_s:.1f} s in Postgres), {peak_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000, help=f"a multiple of {_METRICS_A_CASE}")
    count = parser.parse_args().series
    # Started before this process grows, since a child inherits its parent's peak memory.
    with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as judging:
        os.chmod(folder, 0o755)
        server = Postgres(Path(folder, "postgres"), durable=False)
        server.start()
        try:
            with contextlib.closing(psycopg2.connect(server.url)) as connection:
                run = fill(connection, Path(folder), count)
            judging.apply(time_judging, (server.url, run.folder.url))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
