from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from nightbench.pages.punctuality import missed_start
from nightbench.run.record import RunRecord
from nightbench.store.sql import execute
from nightbench.suite.cases import Selection
from tests.pages.nights import Nights
from tests.pages.visitor import first, link, words


def test_the_first_line_says_what_needs_the_reader(visitor):
    assert visitor.read("/").startswith("1 regression still open , 1 outlier , 4 broken cases ")


def test_a_new_finding_comes_first_and_each_has_its_size_cause_and_sparkline(visitor):
    page = visitor.page("/")
    outlier, regression = page.split("<article")[1:3]
    assert "New: slower than its peers" in outlier
    assert "rack/gpu03" in outlier
    assert "The GPU driver is 575.51, against 570.86" in regression
    assert "-20." in regression or "-19." in regression
    assert regression.split('points="')[1].split('"')[0].count(",") == 14


def test_the_evidence_is_one_click_away(visitor):
    assert link(visitor.page("/", dags="gpus"), "Evidence") == visitor.case("gpus-3", "train")


def test_broken_cases_are_grouped_by_reason(visitor):
    page = visitor.page("/")
    assert "Infrastructure 2 cases in fleet ssh: no route to host copy on rack/gpu07 launch on" in words(page)
    assert "Out of memory 1 case in gpus" in words(page)
    assert "2 cases 2 broken Case" in visitor.read(link(page, "2 cases"))


def test_with_no_results_each_page_says_what_to_do(newcomer):
    for path in ("/", "/series", "/runs"):
        assert "run nightbench demo" in newcomer.read(path)
    assert "has no benchmark results" in newcomer.read("/dag-run?dag_id=etl&run_id=1")


@pytest.mark.slow
def test_only_a_pass_of_the_same_case_clears_a_broken_one(newcomer, database):
    suite = Nights(database, newcomer.runs, "s", schedule=None)
    suite.add(0.2, [suite.broken("a", "timeout", "too slow"), suite.measured("b", 1)])
    some = {"trigger": "manual", "selection": Selection(benchmarks=("b",))}
    suite.add(0.15, [suite.measured("b", 1)], **some)
    suite.add(0.1, [suite.measured("a", 1)], trigger="manual", baseline=False)
    assert newcomer.read("/").startswith("1 broken case ")
    suite.add(0, [suite.measured("a", 1)], **some)
    assert newcomer.read("/").startswith("Nothing needs you ")


def test_a_suite_that_stopped_or_measured_nothing_is_no_good_news(newcomer, database):
    stopped, idle = Nights(database, newcomer.runs, "stopped"), Nights(database, newcomer.runs, "idle")
    stopped.add(20, [stopped.measured("a", 1)])
    idle.add(0, [replace(idle.broken("a", "requirement", "needs a GPU"), status="skipped")])
    newcomer.dags.dag_state = "paused"
    text = newcomer.read("/")
    assert text.startswith("1 suite not running , 1 suite measured nothing ")
    assert "19 days ago, never started. Its DAG is paused." in text
    newcomer.dags.dag_state = "gone"
    assert newcomer.read("/").startswith("1 suite measured nothing ")


@pytest.mark.parametrize("ending", ["accepted", "quarantined", "recovered"])
@pytest.mark.slow
def test_a_regression_needs_nobody_once_it_is(ending, newcomer, database):
    suite = Nights(database, newcomer.runs, "s", schedule=None)
    for ago in range(14, 0, -1):
        suite.add(ago - 0.5, [suite.measured("a", 100 if ago > 3 else 50)], judged=ago == 1)
    assert newcomer.read("/").startswith("1 new regression ")
    if ending == "accepted":
        number = first(newcomer.database_url, "SELECT finding_id FROM nightbench.findings")
        series = first(newcomer.database_url, "SELECT series_id FROM nightbench.series")
        with database:
            execute(database, "findings.accept", finding_id=number, ids=[series], note="intended", by="me")
            execute(database, "findings.settle", suite="s")
    for ago in () if ending == "accepted" else (0.2, 0.1, 0)[: 3 if ending == "recovered" else 1]:
        each = suite.measured("a", 100 if ending == "recovered" else 50)
        suite.add(ago, [replace(each, quarantined=ending == "quarantined")])
        if f"Regression, {ending}" in newcomer.read("/"):
            break
    assert newcomer.read("/").startswith("Nothing needs you ")
    assert f"Regression, {ending}" in newcomer.read("/")


FRIDAY = datetime(2026, 3, 27, 1, tzinfo=UTC)


def run(hours=0, trigger="scheduled", schedule="0 2 * * 1-5", took_h=1):
    start = FRIDAY + timedelta(hours=hours)
    end = start + timedelta(hours=took_h)
    return RunRecord(
        "r", "s", start, trigger, ended_at=end, status="passed", schedule=schedule, timezone="Europe/Berlin"
    )


@pytest.mark.parametrize(
    ("runs", "hours_later", "missed_h"),
    [
        ([run()], 71.5, None),  # a weekend, in which summer time begins
        ([run()], 72.5, 71),
        ([run(72, "manual"), run()], 73, 71),
        ([run(took_h=80)], 80.5, None),
        ([run(5, "manual", None), run()], 500, None),
        ([run(5, "manual")], 500, 71),
        ([run(72, "manual"), run(5, "manual")], 73, 71),
        ([run(60, "manual", "@daily"), run()], 69, None),
    ],
)
def test_a_start_is_missed_an_hour_after_the_schedule_wanted_it(runs, hours_later, missed_h):
    missed = missed_start(runs, FRIDAY + timedelta(hours=hours_later))
    assert missed == (missed_h and FRIDAY + timedelta(hours=missed_h))
