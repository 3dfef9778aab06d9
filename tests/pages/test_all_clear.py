"""The headline is green only when every suite is known to be fine."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from nightbench.pages.dags import Dag, DagRun, Start, UnknownDags
from nightbench.pages.morning import RUNS_SHOWN
from nightbench.run.remarks import read_remarks
from nightbench.steps.opening import reopen
from nightbench.suite.cases import Selection
from tests.pages.nights import DAILY, MARKUP, TONIGHT, Nights
from tests.pages.visitor import first, link, words

pytestmark = pytest.mark.slow

NOW = datetime.now(UTC)
ONE_GPU = "EPYC 9654 + 1 x H100"
STATE = 'SELECT array_agg(state ORDER BY series_id) FROM nightbench.series WHERE "case" = %s'
PREPARED = [Start("prepare", "success")]


def headline(visitor, **headers):
    tone, text = re.search(r'verdict edge-(\w+)">(.*?)</h1>', visitor.page("/", **headers), re.S).groups()
    return tone, words(f"<main>{text}")


@pytest.fixture
def suite(newcomer, database):
    """It passed tonight."""
    made = Nights(database, newcomer.runs, "s", schedule=None)
    made.tonight = made.add(0, [made.measured("a", 1)], dag_run_id="tonight")
    assert headline(newcomer) == ("good", "Nothing needs you")
    return made


def test_an_invalid_suite_shows_its_error_in_place_of_its_last_pass(newcomer, suite):
    newcomer.dags.dags = [
        Dag("s", suite_error=MARKUP),
        Dag("new", suite_error="new.yaml:3: typo"),
        Dag("unused"),
    ]
    assert headline(newcomer) == ("bad", "2 suites invalid")
    text = newcomer.read("/")
    assert MARKUP in text
    assert "s no schedule invalid build 1 passed" in text
    assert "new no schedule invalid no results yet" in text
    assert "Never run, and with no schedule: unused" in text
    assert "typo" not in newcomer.read("/", dags="s")
    assert newcomer.read("/", dags="new").startswith("1 suite invalid")


def test_an_import_error_is_for_those_who_may_see_every_dag_of_its_file(newcomer, suite):
    broken = Dag("s", "gone", import_error="NameError: oops", same_file=("s", "t"))
    newcomer.dags.dags = [broken, replace(broken, id="t")]
    assert newcomer.read("/").count("NameError: oops") == 1
    assert headline(newcomer, dags="s") == ("bad", "1 suite invalid")
    assert "oops" not in newcomer.read("/", dags="s")


@pytest.mark.parametrize(
    ("start", "said"),
    [
        (Start("prepare", "failed", "no such file"), "no such file"),
        (Start("prepare", "upstream_failed"), "a task before prepare failed"),
        (Start("prepare", "skipped"), "was stopped before it began"),
        (Start("prepare", "success"), "never reached the results database"),
    ],
)
def test_a_dag_run_that_left_no_run_counts_until_a_whole_run_follows(newcomer, suite, start, said):
    def ended(name):
        return DagRun(name, NOW, "success", starts=PREPARED)

    runs = [DagRun("lost", NOW, "failed", True, starts=[start]), ended("tonight")]
    newcomer.dags.dags = [Dag("s", runs=runs)]
    for path in ("/", "/dag-run?dag_id=s&run_id=lost"):
        assert said in newcomer.read(path)
        assert "no such file" not in newcomer.read(path, logs="other")
    suite.add(-0.1, [suite.measured("a", 1)], dag_run_id="some", selection=Selection(benchmarks=("a",)))
    runs.insert(0, ended("some"))
    assert headline(newcomer) == ("bad", "1 suite could not start")
    suite.add(-0.2, [suite.measured("a", 1)], dag_run_id="whole")
    runs.insert(0, ended("whole"))
    assert headline(newcomer)[0] == "good"


def test_a_queued_run_is_no_all_clear_and_its_tab_looks_again(newcomer, suite):
    queued = DagRun("next", NOW, "queued", starts=[Start("prepare", None)], has_steps_left=True)
    newcomer.dags.dags = [Dag("s", runs=[queued])]
    assert headline(newcomer) == ("warn", "1 suite still running")
    assert 'http-equiv="refresh"' in newcomer.page("/dag-run?dag_id=s&run_id=next")
    assert 'http-equiv="refresh"' not in newcomer.page("/dag-run?dag_id=s&run_id=unknown")
    newcomer.dags.dags = [Dag("s", runs=[replace(queued, at=NOW - timedelta(hours=2))])]
    assert headline(newcomer) == ("bad", "1 suite not running")


def test_a_schedule_that_has_never_started_a_run(newcomer, suite):
    for state, due_h, expected in (
        ("active", 1, ("warn", "1 suite yet to run on schedule")),
        ("paused", 1, ("warn", "1 suite paused")),
        ("active", -2, ("bad", "1 suite not running")),
    ):
        newcomer.dags.dags = [Dag("new", state, DAILY, NOW + timedelta(hours=due_h))]
        assert headline(newcomer) == expected


def test_a_run_is_no_all_clear_while_it_goes_on_or_when_airflow_has_left_it(newcomer, suite, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(newcomer.runs))
    reopen(suite.tonight, suite.connection)
    assert headline(newcomer) == ("warn", "1 suite still running")
    newcomer.dags.dags = [Dag("s", runs=[DagRun("tonight", TONIGHT, "failed", starts=PREPARED)])]
    assert headline(newcomer) == ("bad", "1 suite without a verdict")
    newcomer.app.state.site = replace(newcomer.app.state.site, dags=UnknownDags())
    assert headline(newcomer) == ("warn", "1 suite still running")


def bring(suite, trigger, days_ago=-0.2):
    """A run that was measured elsewhere."""
    selection = Selection(benchmarks=("a",) if trigger == "push" else ())
    results = [suite.measured("c", 1, target="elsewhere")]
    suite.add(days_ago, results, trigger=trigger, dag_id=None, dag_run_id=None, selection=selection)


@pytest.mark.parametrize(("trigger", "chosen"), [("import", ()), ("push", ("a",))])
def test_many_later_results_do_not_hide_what_broke(newcomer, suite, trigger, chosen):
    suite.add(-0.1, [suite.broken("a", "timeout", "too slow")], selection=Selection(benchmarks=chosen))
    suite.add(-0.15, [suite.measured("b", 1)], selection=Selection(benchmarks=("a",)))
    for number in range(RUNS_SHOWN + 1):
        bring(suite, trigger, -0.2 - number / 1000)
    assert headline(newcomer) == ("bad", "1 broken case")


@pytest.mark.parametrize("trigger", ["import", "push"])
def test_results_from_elsewhere_do_not_make_up_for_a_night_or_a_dag(newcomer, suite, trigger):
    suite.add(-0.1, [replace(suite.broken("a", "requires", "no GPU"), status="skipped")], dag_id="team")
    newcomer.dags.dags = [Dag("team", suite_error="typo")]
    bring(suite, trigger)
    assert headline(newcomer) == (
        "bad",
        "1 suite invalid , 1 suite measured nothing , 1 case no longer measured",
    )
    assert "no results yet" not in newcomer.read("/")


def test_a_suite_that_is_seldom_pushed_is_not_retired(newcomer, database):
    pushed = Nights(database, newcomer.runs, "p", schedule=None)
    pushed.add(30, [pushed.broken("a", "no_results", "empty")], trigger="push", dag_id=None, dag_run_id=None)
    newcomer.dags.dag_state = "gone"
    assert headline(newcomer) == ("bad", "1 broken case")


def test_a_run_that_was_loaded_late_is_not_known_to_be_fine(newcomer, suite):
    suite.add(-0.1, [suite.measured("a", 1)], judged=False)
    assert headline(newcomer) == ("warn", "1 suite not judged")


def test_a_suite_whose_only_case_is_quarantined_and_broken_measured_nothing(newcomer, suite):
    suite.add(-0.1, [replace(suite.broken("a", "timeout", "too slow"), quarantined=True)])
    assert headline(newcomer) == ("bad", "1 suite measured nothing")


def test_a_suites_row_follows_the_cases_that_were_run_again(newcomer, suite):
    suite.add(-0.1, [suite.measured("a", 1), suite.broken("b", "timeout", "too slow")])
    suite.add(-0.15, [suite.measured("b", 1)], selection=Selection(benchmarks=("b",)))
    assert re.search(r"s no schedule passed .* build 2 · mended in build 3 2 passed", newcomer.read("/"))


def test_a_lost_gpu_is_told_with_both_levels_for_a_week(newcomer, database):
    def lose(name, days_ago):
        suite = Nights(database, newcomer.runs, name, schedule=None)
        suite.add(days_ago + 1, [suite.measured(name, 1000)])
        run = suite.add(days_ago, [replace(suite.measured(name, 500), kind=ONE_GPU)])
        return run, suite.add(0, [replace(suite.measured(name, 500), kind=ONE_GPU)])

    lose("old", 7)
    assert headline(newcomer)[0] == "good"
    run, later = lose("s", 6)
    assert headline(newcomer) == ("bad", "1 host slower on changed hardware")
    levels = r"had EPYC 9654 \+ 2 x H100, and now has EPYC 9654 \+ 1 x H100 .* (99\d\.\d|1,00\d) (49|50)\d\S* -(49|50)"
    for path in (
        "/",
        newcomer.series("s"),
        link(newcomer.page(newcomer.series("s")), "s</a>\n        <span"),
    ):
        assert re.search(levels, newcomer.read(path)), path
    told, counted = read_remarks(run.folder)
    assert re.search(
        rf"from EPYC 9654 \+ 2 x H100 to {re.escape(ONE_GPU)}.*s tflops from \S+ to \S+ TFLOP/s \(-", told
    )
    assert counted == "1 series end, 1 begin."
    assert read_remarks(later.folder) == []
    assert first(newcomer.database_url, STATE, "s") == ["ended", "not judged"]


def test_a_scheduler_that_alternates_between_known_nodes_changes_no_hardware(newcomer, suite):
    def on(node, level, days_ago, **kind):
        suite.add(days_ago, [replace(suite.measured("b", level), node=node, **kind)])

    on("big", 2, -0.01)
    on("small", 1, -0.02, kind=ONE_GPU)
    on("big", 2, -0.03)
    on("small", 1, -0.04, kind=ONE_GPU)
    assert headline(newcomer)[0] == "good"
    on("big", 2, -0.05)
    on("big", 1, -0.06, kind=ONE_GPU)
    assert headline(newcomer)[0] == "bad"


@pytest.mark.parametrize(
    ("status", "alert"), [("broken", "1 broken case"), ("skipped", "1 case no longer measured")]
)
def test_a_case_that_is_not_measured_any_more_is_not_stable(newcomer, database, status, alert):
    suite = Nights(database, newcomer.runs, "s", schedule=None)
    never = replace(suite.broken("never", "requirement", "needs 8 GPUs"), status="skipped")
    lapsed = replace(suite.broken("b", "requirement", "has no GPU"), status=status)
    for ago in range(22, 9, -1):
        suite.add(ago, [suite.measured("a", 1), suite.measured("b", 1), never], judged=ago == 10)
    assert (headline(newcomer)[0], first(newcomer.database_url, STATE, "b")) == ("good", ["stable"])
    for ago in (9, 1):
        suite.add(ago, [suite.measured("a", 1), lapsed, never])
    assert (headline(newcomer), first(newcomer.database_url, STATE, "b")) == (("bad", alert), [status])
    assert f"b tflops · rig {status}" in newcomer.read(f"/series?state={status}")
    assert f"{status} has no GPU · See that run Last measured 10 days ago" in newcomer.read(
        newcomer.series("b")
    )
    suite.add(0, [suite.measured("b", 1)], selection=Selection(benchmarks=("b",)))
    assert (headline(newcomer)[0], first(newcomer.database_url, STATE, "b")) == ("good", ["stable"])


def test_the_tests_of_a_pytest_run_that_broke_are_broken(newcomer, suite):
    suite.add(-0.1, [suite.measured("py::test_x", 1, host="node1")])
    suite.add(-0.2, [suite.broken("py", "exit_code", "no such module")])
    assert first(newcomer.database_url, STATE, "py::test_x") == ["broken"]


def test_a_new_regression_is_new_on_its_series_and_what_proved_it_is_not_green(newcomer, database):
    suite = Nights(database, newcomer.runs, "s", schedule=None)
    for ago in range(14, 0, -1):
        suite.add(ago, [suite.measured("a", 100)], judged=False)
    again = [replace(suite.measured("a", 50), attempt=n, purpose="confirm") for n in (2, 3)]
    suite.add(0, [suite.measured("a", 50), *again])
    text = newcomer.read(newcomer.series("a"))
    assert "New: regression" in text
    finding = first(
        newcomer.database_url, "SELECT finding_id FROM nightbench.findings WHERE state = %s", "open"
    )
    for path in (f"/findings/{finding}", f"/series?finding={finding}"):
        assert "New: regression" in newcomer.read(path), path
    assert "regressed measured again: confirmed" in text
    case = newcomer.page(newcomer.case("s-0", "a"))
    assert "2: confirm regressed 3: confirm regressed" in words(case)
    assert newcomer.read(link(case, "2: confirm")).startswith("a regressed ")


def test_a_series_is_found_by_its_name_as_shown_and_hosts_are_in_the_order_of_their_numbers(newcomer, suite):
    def labelled(host):
        each = suite.measured("b", 1, host=host, size="4")
        return replace(
            each, values=tuple(v._replace(labels='{"n": "2", "op": "a\\"b"}') for v in each.values)
        )

    suite.add(-0.1, [labelled(f"gpu{n}") for n in (1, 16, 4)])
    for name in ('b[size=4]: tflops (n=2, op=a"b)', 'tflops (n=2, op=a"b) · rig/gpu', "b[si…e=4]"):
        assert "3 series" in newcomer.read(f"/series?q={quote(name)}"), name
    assert "rig/gpu4 rig/gpu16" in newcomer.read(newcomer.series("b[size=4]"))
