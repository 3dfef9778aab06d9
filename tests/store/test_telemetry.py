import contextlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import psycopg2
import pytest

from nightbench.store import telemetry
from nightbench.store.migrations import migrate
from nightbench.telemetry.buckets import QUANTITIES, buckets
from nightbench.telemetry.samples import Samples, Track
from nightbench.telemetry.summary import summarise
from tests.rigs.waiting import wait_until

APRIL = datetime(2026, 4, 1, tzinfo=UTC).timestamp()


def query(connection, statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def store(database):
    """Has the runs `a` and `b`, with the executions 1 and 2."""
    migrate(database)
    query(
        database,
        """INSERT INTO nightbench_data.runs
            (run_id, suite, trigger, build_number, build, params, baseline, whole_suite, started_at)
        SELECT unnest(ARRAY['a', 'b']), 'nightly', 'manual', 1, '1', '{}', true, true, now();
        INSERT INTO nightbench_data.executions
            (id, run_id, target, host, benchmark, case_id, attempt, purpose, status)
        SELECT id, chr(96 + id), 'rig', '', 'gemm', 'gemm[n=1]', 1, 'measure', 'passed'
        FROM generate_series(1, 2) id""",
    )
    database.commit()
    return database


def row(execution_id, start=APRIL, seconds=10, **levels):
    time = start + np.arange(seconds + 1.0)
    gpu = Track.of("nöde", "GPU-a", 3, {"time": time, "power_w": 100.5, "throttle_mask": 0x20, **levels})
    host = Track.of("nöde", "host", None, {"time": time, "foreign_cpu_cores": 2, **levels})
    samples = Samples((gpu, host))
    return execution_id, summarise(samples, None), buckets(samples, time[0], time[-1])


def counts(connection):
    return query(connection, "SELECT run_id, count(*) FROM nightbench.telemetry GROUP BY 1 ORDER BY 1")


def test_buckets_and_summaries_reach_the_views_with_unknowns_as_null(store):
    telemetry.replace(store, "a", [row(1)])
    columns = 'suite, "case", node, device, gpu_index, sampled_at, samples, '
    columns += "power_w, throttle_mask, foreign_cpu_cores"
    shared, when = ("nightly", "gemm[n=1]", "nöde"), datetime.fromtimestamp(APRIL, UTC)
    assert query(
        store, f"SELECT {columns} FROM nightbench.telemetry ORDER BY sampled_at, power_w LIMIT 2"
    ) == [
        (*shared, "GPU-a", 3, when, 1, 100.5, 0x20, None),
        (*shared, "host", None, when, 1, None, None, 2),
    ]
    columns = "gpus, energy_j, energy_method, energy_flags, throttled_s, cpu_energy_j, foreign_cpu_cores"
    assert query(store, f"SELECT {columns} FROM nightbench.telemetry_summaries") == [
        (1, 1005, "integrated", [], 10, None, 2)
    ]


def test_every_quantity_lands_in_its_own_columns(store):
    levels = {name: 10 * place + np.arange(900) % 3 for place, name in enumerate(QUANTITIES)}
    telemetry.replace(store, "a", [row(1, seconds=899, **levels)])
    for place, name in enumerate(QUANTITIES):
        statement = (
            f"SELECT DISTINCT {name}_min, {name}, {name}_max FROM nightbench.telemetry WHERE {name} >= 0"
        )
        assert query(store, statement) == [(10 * place, 10 * place + 1, 10 * place + 2)]


def test_loading_again_replaces_only_that_run_and_deleting_a_run_takes_its_buckets(store):
    telemetry.replace(store, "a", [row(1)])
    telemetry.replace(store, "b", [row(2)])
    telemetry.replace(store, "a", [row(1, seconds=4)])
    assert counts(store) == [("a", 10), ("b", 22)]
    query(store, "DELETE FROM nightbench_data.runs WHERE run_id = 'b'")
    assert query(store, "SELECT count(*) FROM nightbench_data.telemetry") == [(10,)]
    store.rollback()
    assert counts(store) == []


def test_months_are_cut_in_utc_whatever_the_session_zone(store):
    query(store, "SET TIME ZONE 'America/Los_Angeles'")
    telemetry.replace(store, "a", [row(1, APRIL - 2)])
    statement = (
        "SELECT tableoid::regclass::text, count(*) FROM nightbench_data.telemetry GROUP BY 1 ORDER BY 1"
    )
    assert query(store, statement) == [
        ("nightbench_data.telemetry_2026_03", 4),
        ("nightbench_data.telemetry_2026_04", 18),
    ]


@pytest.mark.slow
def test_two_loads_that_both_need_a_new_month_both_succeed(store, database_url):
    with contextlib.closing(psycopg2.connect(database_url)) as other, ThreadPoolExecutor() as pool:
        # Each already holds a writer's lock on the table, which is what deadlocks the plain way.
        telemetry.replace(store, "a", [])
        telemetry.replace(other, "b", [])
        telemetry.replace(store, "a", [row(1)])
        second = pool.submit(telemetry.replace, other, "b", [row(2)])
        try:
            wait_until(lambda: query(store, "SELECT pg_blocking_pids(%s)", other.info.backend_pid)[0][0])
        finally:
            store.commit()
        second.result()
        other.commit()
    assert counts(store) == [("a", 22), ("b", 22)]
