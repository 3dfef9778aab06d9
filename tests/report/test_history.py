from dataclasses import replace

import pytest
from psycopg2.extensions import TRANSACTION_STATUS_IDLE

from nightbench.report.history import read_history
from nightbench.report.series import DRAWN_SERIES, ranked, series_of_run
from nightbench.run.findings import Finding, SeriesChange
from nightbench.suite.metrics import Metric
from nightbench.verdict.limits import apply_limits
from tests.report.runs import info_of, measured, store, unmeasured


def history_of(connection, night, outcome):
    return read_history(connection, info_of(night), outcome.standing(), [])


def test_history_stops_at_the_run_and_leaves_experiments_out_of_the_usual_value(results_database):
    store(results_database, info_of(0), measured("gemm", 99, 100, 104))
    store(results_database, info_of(1, baseline=False), measured("gemm", 500))
    outcome = store(results_database, info_of(2, build="rc1"), measured("gemm", 90))
    store(results_database, info_of(3), measured("gemm", 1))
    store(results_database, info_of(1, run_id="other", suite="other"), measured("gemm", 2))

    history = history_of(results_database, 2, outcome)

    assert [(build.number, build.name) for build in history.builds] == [(1, "1"), (2, "2"), (3, "rc1")]
    [series] = history.series
    assert [point[1:] for point in series.points] == [(100, 99, 104), (500, 500, 500), (90, 90, 90)]
    assert series.move == pytest.approx(-0.1)
    assert sorted(past.run_id for past in history.cases) == ["night-0", "night-1"]
    assert results_database.get_transaction_status() == TRANSACTION_STATUS_IDLE


def test_a_broken_case_keeps_its_trend_but_not_series_that_had_ended(results_database):
    store(results_database, info_of(0), measured("gemm", 1, metric="old"), measured("removed", 1))
    store(results_database, info_of(1), measured("gemm", 2))
    outcome = store(results_database, info_of(2), unmeasured("gemm"))

    [series] = history_of(results_database, 2, outcome).series

    assert (series.name, series.point, [point.value for point in series.points]) == ("tflops", None, [2])


def test_a_run_that_was_never_loaded_is_shown_alone(results_database):
    store(results_database, info_of(0), measured("gemm", 1))

    history = read_history(results_database, info_of(1), [measured("gemm", 7)], [])

    assert [point.value for point in history.series[0].points] == [7]
    assert "not in the database" in history.absent
    assert history.fault is None


def test_a_query_that_fails_half_way_costs_only_the_history(results_database):
    store(results_database, info_of(0), measured("gemm", 1))
    outcome = store(results_database, info_of(1), measured("gemm", 7))
    with results_database, results_database.cursor() as cursor:
        cursor.execute("DROP TABLE nightbench_data.points CASCADE")

    history = history_of(results_database, 1, outcome)

    assert (history.build.number, len(history.builds), history.series[0].point.value) == (2, 1, 7)
    assert "nightbench report night-1" in history.fault
    assert results_database.get_transaction_status() == TRANSACTION_STATUS_IDLE
    results_database.close()
    assert "could not be read" in history_of(results_database, 1, outcome).absent


def test_findings_failures_and_big_moves_come_first_and_a_lost_host_hides_none():
    def series(benchmark, value, count=1, **changes):
        cases = [measured(benchmark, value, params={"n": str(n)}, **changes) for n in range(count)]
        return [replace(one, usual=100) for one in series_of_run("run", cases)]

    lost = [
        replace(one, point=None) for one in series("lost", 1, 200, status="broken", reason_code="unreachable")
    ]
    every = [
        *series("sweep", 101, 200),
        *series("still", 100),
        *lost,
        *series("up", 120),
        *series("down", 50),
    ]
    every += [*series("limit", 100, status="failed"), *series("found", 98)]
    change = SeriesChange(1, "rig", "", "found[n=0]", "tflops", "{}", None, "higher", 100, 98, -0.02)

    order = [one.execution.benchmark for one in ranked(every, [Finding("regression", "", "run", (change,))])]

    assert list(dict.fromkeys(order[:DRAWN_SERIES])) == [
        "found",
        "limit",
        "lost",
        "down",
        "up",
        "sweep",
        "still",
    ]
    assert len(order) == len(every)


def test_of_a_failed_case_the_metric_outside_its_limit_comes_before_one_that_moved_more():
    case = measured("gemm", 50)
    case = replace(case, values=case.values + measured("gemm", 101, metric="watts", unit="W").values)
    failed = apply_limits(case, {"watts": Metric(max=100)}, [])

    order = ranked([replace(one, usual=100) for one in series_of_run("run", [failed])], [])

    assert [one.series.identity.metric for one in order] == ["watts", "tflops"]
