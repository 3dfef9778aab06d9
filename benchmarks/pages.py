"""How long each page and API list takes with a year of 2,000 series, on the embedded stack.

The numbers are made up. The last nights go through the real `load` and `judge`, and SQL copies one to the rest.
A time is that of a whole request to Airflow's API server, with its check of the login and the rights.
"""

import argparse
import contextlib
import json
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import numpy as np
import psycopg2
from psycopg2.extensions import connection as Connection

from nightbench.run import record
from nightbench.run.executions import SAMPLES_FILE, Execution, Machine, Outcome, Value
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunInfo
from nightbench.stack import Stack
from nightbench.stack.project import create_project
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


def night(runs: RunFolder, ago: int, series: int, noise: np.random.Generator) -> tuple[Run, Outcome]:
    """A case for each series. Lately a twentieth are slower, and tonight a hundredth broke."""
    start = TONIGHT - timedelta(days=ago)
    info, folder = (
        RunInfo(f"night-{ago}", "nightly", start, "scheduled", dag_id="nightly", dag_run_id=f"night-{ago}"),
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


def addresses(database_url: str) -> dict[str, str]:
    with contextlib.closing(psycopg2.connect(database_url)) as connection, connection.cursor() as cursor:
        cursor.execute(
            "SELECT min(series_id), min(execution_id), (SELECT count(*) FROM nightbench_data.points), "
            "(SELECT finding_id FROM nightbench.findings ORDER BY series DESC LIMIT 1) "
            "FROM nightbench_data.points WHERE run_id = 'night-0'"
        )
        series, case, points, finding = cursor.fetchall()[0]
    print(f"{points:,} points stored")
    return {
        "overview": "",
        "all series": "series",
        "all series, filtered": "series?q=kernel0+gpu07",
        "one series": f"series/{series}",
        f"one series on {HOSTS} hosts": f"series/{series}?overlay=all&days=0",
        "runs": "runs",
        "run, with sweeps and heat map": "runs/night-0",
        "case, with 8 GPUs": f"cases/{case}",
        "finding": f"findings/{finding}",
        "two runs compared": "compare?base=night-5&candidate=night-0",
        "two hosts compared": "compare?suite=nightly&by=host&base=gpu01&candidate=gpu02",
        "gates": "gates",
        "a run's progress": "runs/night-0/live",
        "a Report tab": "dag-run?dag_id=nightly&run_id=night-0",
        "metrics": "metrics",
        **{f"API: {path}": f"api/v1/{path}" for path in ("suites", "runs", "findings", "series")},
        **{f"API: run{part}": f"api/v1/runs/night-0{part}" for part in ("", "/cases", "/results")},
        "API: points": f"api/v1/series/{series}/points",
        "API: trends": "api/v1/trends?suite=nightly&case=kernel0",
        "API: a week's digest": "api/v1/digest?since=7d",
    }


def measure(stack: Stack, tries: int) -> None:
    login = dict(zip(("username", "password"), stack.login, strict=True))
    with httpx.Client(base_url=stack.url, trust_env=False, timeout=60, follow_redirects=True) as client:
        # As a browser has it, which costs Airflow more than a bearer token.
        client.cookies["_token"] = client.post("/auth/token", json=login).json()["access_token"]
        for name, path in addresses(stack.database_url).items():
            times_ms = []
            for _ in range(tries):
                started = time.perf_counter()
                size_kb = len(client.get(f"/nightbench/{path}").raise_for_status().content) / 1000
                times_ms.append((time.perf_counter() - started) * 1000)
            best, median, worst = min(times_ms), statistics.median(times_ms), max(times_ms)
            print(f"{name:34} median {median:4.0f} ms ({best:.0f} to {worst:.0f}), {size_kb:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=2000)
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--tries", type=int, default=9)
    parser.add_argument("--keep", type=Path, help="a folder for the data, which a later call uses again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = (options.keep or Path(scratch)).absolute() / "project"
        if not project.exists():
            create_project(project)
        stack = Stack(project / ".nightbench", project)
        stack.up()
        try:
            runs = RunFolder(stack.environment()["NIGHTBENCH_RUNS"])
            if not runs.exists(f"night-0/{record.RUN_FILE}"):
                with contextlib.closing(psycopg2.connect(stack.database_url)) as connection:
                    fill(connection, runs, options.series, options.nights)
            measure(stack, options.tries)
        finally:
            stack.down()


if __name__ == "__main__":
    main()
