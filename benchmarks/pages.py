"""How long each page takes with a year of 2,000 series in a real Postgres.

The numbers are made up. The last nights go through the real `load` and `judge`, and SQL copies one to the rest.
A page's time is that of its whole request, with a new database connection, and without Airflow's login.
"""

import argparse
import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil
import psycopg2
from fastapi.testclient import TestClient
from psycopg2.extensions import connection as Connection

from nightbench.pages.app import create_app
from nightbench.pages.visit import Site
from nightbench.run import record
from nightbench.run.executions import SAMPLES_FILE, Execution, Machine, Outcome, Value
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunInfo
from nightbench.stack import Postgres
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.store.migrations import migrate
from nightbench.telemetry.samples import GPU_LEVELS, Samples, Track
from nightbench.telemetry.summary import summarise

TONIGHT = datetime.now(UTC) - timedelta(hours=5)
HOSTS, REAL_NIGHTS, SLOW_NIGHTS = 20, 16, 4
SUITE = "name: nightly\ntargets: {rack: {backend: local}}\nbenchmarks: {any: {command: any}}\n"

# The earlier nights: copies of the first loaded one, each with noise of its own.
COPIES = """
CREATE TEMP TABLE nights AS SELECT n, 'copy-' || n AS id, %(first)s - n * interval '1 day' AS at
FROM generate_series(%(count)s, 1, -1) n;
INSERT INTO nightbench_data.runs (run_id, suite, dag_id, trigger, build_number, build, params, baseline, whole_suite,
                                  status, started_at, ended_at)
SELECT id, 'nightly', 'nightly', 'scheduled', -n, -n, '{}', true, true, 'passed', at, at FROM nights;
INSERT INTO nightbench_data.hardware
SELECT id, key || n / 60, target, host, node, jsonb_set(facts, '{kernel}', to_jsonb('6.' || 9 - n / 60))
FROM nights, nightbench_data.hardware WHERE run_id = %(run_id)s;
INSERT INTO nightbench_data.executions (id, run_id, target, host, benchmark, case_id, attempt, purpose, status,
                                        duration_s, trended, params, hardware_key, inputs)
SELECT e.id + n * 1e7, nights.id, target, host, benchmark, case_id, 1, purpose, status, duration_s, trended, params,
       hardware_key || n / 60, inputs
FROM nights, nightbench_data.executions e WHERE run_id = %(run_id)s ORDER BY at;
INSERT INTO nightbench_data.points
SELECT series_id, at, execution_id + n * 1e7, value * (0.99 + random() / 50), low * 0.99, high * 1.01, repeats, true, id
FROM nights, nightbench_data.points WHERE run_id = %(run_id)s ORDER BY at;
INSERT INTO nightbench_data.results
SELECT execution_id, series_id, value, repeat FROM nightbench_data.points, generate_series(1, 3) repeat
WHERE run_id LIKE 'copy-%%';
INSERT INTO nightbench_data.verdicts (series_id, started_at, execution_id, value, level, low, high, baseline, disturbed,
                                      remeasure, recovered, run_id, state, reason)
SELECT series_id, started_at, execution_id, value, value, low, high, true, false, false, false, run_id,
       'stable', 'in line'
FROM nightbench_data.points WHERE run_id LIKE 'copy-%%';
"""


class Everyone:
    def readable(self, dag_ids: Collection[str]) -> list[str]:
        return list(dag_ids)

    def may_read_logs(self, dag_id: str) -> bool:
        return True


def night(runs: RunFolder, ago: int, series: int, noise: np.random.Generator) -> tuple[Run, Outcome]:
    """A case for each series. Lately a twentieth are slower, and tonight a hundredth broke."""
    start = TONIGHT - timedelta(days=ago)
    info, folder = (
        RunInfo(f"night-{ago}", "nightly", start, "scheduled", dag_id="nightly"),
        runs.child(f"night-{ago}"),
    )
    times = start.timestamp() + np.arange(600.0)
    levels = {name: noise.normal(80, 5, len(times)) for name in GPU_LEVELS}
    samples = Samples(tuple(Track.of("node", f"GPU-{n}", n, {"time": times, **levels}) for n in range(8)))
    folder.write_all(
        {record.RUN_FILE: info.to_json(), record.SUITE_FILE: SUITE, record.INPUTS_FILE: json.dumps({})}
    )
    folder.write_all(
        {f"first/{SAMPLES_FILE}": samples.to_bytes(), "first/repeat-1.stdout.log": "fine\n" * 10**5}
    )
    executions = []
    for number in range(series):
        host, benchmark, size = (
            f"gpu{number % HOSTS:02}",
            f"kernel{number // 200}",
            str(number // HOSTS % 10 + 1),
        )
        level = 100 * int(size) * (0.8 if ago < SLOW_NIGHTS and number < series / 20 else 1)
        is_broken = ago == 0 and number >= series * 0.99
        values = [
            Value(n, "tflops", "{}", level * noise.normal(1, 0.005), "TFLOP/s", "higher", True)
            for n in (1, 2, 3)
        ]
        executions.append(
            Execution(
                "rack", host, benchmark, f"{benchmark}[size={size}]", "broken" if is_broken else "passed",
                reason_code="timeout" if is_broken else None, started_at=start, ended_at=start + timedelta(minutes=10),
                params={"size": size}, values=() if is_broken else tuple(values), trended=not is_broken, hardware=host,
                kind="H100", inputs={"command": "./kernel"}, folder=None if number else "first",
                telemetry=None if number else summarise(samples, None),
            )
        )  # fmt: skip
    hardware = {each.host: Machine("rack", each.host, None, {"kernel": "6.9"}) for each in executions}
    return Run(folder), Outcome(tuple(executions), hardware)


def fill(connection: Connection, runs: RunFolder, series: int, nights: int) -> None:
    migrate(connection)
    noise = np.random.default_rng(1)
    for ago in reversed(range(REAL_NIGHTS)):
        run, outcome = night(runs, ago, series, noise)
        load(run, outcome, connection)
        if ago < SLOW_NIGHTS:
            judge(run, outcome, connection)
    first = {"run_id": f"night-{REAL_NIGHTS - 1}", "first": TONIGHT - timedelta(days=REAL_NIGHTS - 1)}
    with connection, connection.cursor() as cursor:
        cursor.execute(COPIES, {**first, "count": nights - REAL_NIGHTS})
        cursor.execute("ANALYZE")


def cpu_s(server: Postgres) -> float:
    """Of this process, and of the server's connections that have ended. A busy machine alters it little."""
    spent = psutil.Process(server.pid).cpu_times()
    return time.process_time() + spent.children_user + spent.children_system


def measure(server: Postgres, runs: str, tries: int) -> None:
    url = server.url
    with contextlib.closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        cursor.execute(
            "SELECT min(series_id), min(execution_id), (SELECT count(*) FROM nightbench_data.points) "
            "FROM nightbench_data.points WHERE run_id = 'night-0'"
        )
        series, case, points = cursor.fetchall()[0]
    print(f"{points:,} points stored")
    site = Site("", "", runs, lambda: contextlib.closing(psycopg2.connect(url)), lambda _: "active")
    pages = {
        "overview": "/",
        "all series": "/series",
        "all series, filtered": "/series?q=kernel3+gpu07",
        "one series": f"/series/{series}",
        f"one series on {HOSTS} hosts": f"/series/{series}?overlay=all&days=0",
        "runs": "/runs",
        "run, with sweeps and heat map": "/runs/night-0",
        "case, with 8 GPUs": f"/cases/{case}",
    }
    with TestClient(create_app(site, Everyone)) as client:
        for name, path in pages.items():
            times_ms, cpu_before_s = [], cpu_s(server)
            for _ in range(tries):
                started = time.perf_counter()
                size_kb = len(client.get(path).raise_for_status().content) / 1000
                times_ms.append((time.perf_counter() - started) * 1000)
            best, median, worst = min(times_ms), statistics.median(times_ms), max(times_ms)
            cpu_ms = (cpu_s(server) - cpu_before_s) / tries * 1000
            spread = f"({best:.0f} to {worst:.0f})"
            print(f"{name:30} median {median:4.0f} ms {spread}, {cpu_ms:.0f} ms of CPU, {size_kb:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=2000)
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--tries", type=int, default=9)
    parser.add_argument("--keep", type=Path, help="a folder for the data, which a later call uses again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        server = Postgres(folder / "postgres", durable=False)
        server.start()
        try:
            if not (folder / "runs").exists():
                with contextlib.closing(psycopg2.connect(server.url)) as connection:
                    fill(connection, RunFolder(folder / "runs"), options.series, options.nights)
            measure(server, str(folder / "runs"), options.tries)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
