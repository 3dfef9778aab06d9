"""Further steps, returns, and which nights are red, through a real Postgres."""

import dataclasses

import pytest

from nightbench.actions.accepting import accept
from nightbench.presentation.findings import standing_of
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.follow_up import read_follow_up
from nightbench.run.remarks import read_remarks
from nightbench.steps.judging.judge import judge
from nightbench.steps.judging.notify import notify
from nightbench.steps.load import load
from nightbench.suite.cases import Selection
from tests.rigs.nights import cases_of, kinds_of, measured

pytestmark = pytest.mark.slow

VERSION_2 = {"version": 2}


def is_red(run):
    return not read_outcome(run.folder).passed()


@pytest.fixture
def sent():
    return []


@pytest.fixture
def tell(nights, sent):
    def tell(run):
        notify(
            run, nights.connection, {"list": lambda message: sent.append((message.finding_id, message.event))}
        )
        return run

    return tell


@pytest.mark.parametrize(
    ("settings", "red"),
    [
        ({}, [True, True, True, True, True]),
        (VERSION_2, [True, False, False, True, False]),
        ({"fail_on_regression": "new"}, [True, False, False, True, False]),
        ({**VERSION_2, "fail_on_regression": "open"}, [True, True, True, True, True]),
        ({"fail_on_regression": "never"}, [False] * 5),
    ],
)
def test_the_rule_decides_which_nights_are_red_and_nothing_else(nights, tell, sent, settings, red):
    nights.seed(measured(100))
    runs = [tell(nights.confirmed(level, settings=settings)) for level in (80, 80, 80, 50, 50)]
    assert list(map(is_red, runs)) == red
    assert [(f.id, f.new, f.age) for f in read_findings(runs[3].folder)] == [(2, True, 1), (1, False, 4)]
    assert sent == [(1, "regression"), (2, "regression")]
    assert list(map(standing_of, read_findings(runs[3].folder))) == ["new", "known, 4 runs old"]
    hinted = [any("fail_on_regression: new" in each for each in read_remarks(run.folder)) for run in runs]
    assert hinted == [False, False, *[not settings] * 3]
    assert [is_red(nights.judge(run)) for run in runs] == red


def test_a_further_step_has_its_own_first_run_causes_and_commits(nights, repository):
    commits = [repository.commit(f"Commit {n}", file=str(n)) for n in range(3)]
    settings = {"source": {"git": "the code"}, "bisect": True}
    nights.seed(measured(100, inputs={"command": "a"}), revision=commits[0])
    for _ in range(8):
        nights.confirmed(90, revision=commits[1], inputs={"command": "a"}, settings=settings)
    run = nights.confirmed(60, revision=commits[2], inputs={"command": "b"}, settings=settings)
    further, first = read_findings(run.folder)
    assert (further.first_run, further.changes[0].before) == (run.info.run_id, pytest.approx(90, rel=0.01))
    assert [("command changed" in " ".join(each.causes)) for each in (further, first)] == [True, False]
    assert nights.query("SELECT good_revision, bad_revision FROM nightbench.findings ORDER BY first_at") == [
        tuple(commits[:2]),
        tuple(commits[1:]),
    ]
    assert read_follow_up(run.folder).bisect == (further.id,)
    assert f"nightbench accept {further.id} " in cases_of(run)["bench"].reason


@pytest.mark.parametrize(("accepted", "states"), [(1, ["accepted", "open"]), (2, ["accepted", "accepted"])])
def test_accepting_a_step_accepts_those_under_it_and_no_later_one(nights, accepted, states):
    nights.seed(measured(100))
    for level in (80, 80, 80, 50):
        nights.confirmed(level)
    accept(nights.connection, accepted, "intended", "ada")
    assert is_red(nights.made_up(measured(50))) == ("open" in states)
    assert [state for *_, state in nights.findings()] == states


def test_a_regression_that_comes_back_reopens_its_finding_and_is_told_again(nights, tell, sent):
    nights.seed(measured(100))
    runs = [tell(nights.confirmed(level, settings=VERSION_2)) for level in (80, 80, 80, 100, 100, 80, 80)]
    assert list(map(is_red, runs)) == [True, False, False, False, False, True, False]
    [finding] = read_findings(runs[5].folder)
    assert (finding.id, finding.new, finding.first_run) == (1, True, runs[0].info.run_id)
    assert f"is back since run {runs[5].info.run_id}" in finding.causes[0]
    assert sent == [(1, "regression"), (1, "recovery"), (1, "regression")]
    assert nights.findings() == [(1, "regression", "open")]
    assert [kinds_of(nights.judge(run)) for run in runs[3:6]] == [
        [("recovery", True)],
        [],
        [("regression", True)],
    ]


def test_reading_a_run_again_takes_back_a_return(nights):
    nights.seed(measured(100))
    *_, run = [nights.confirmed(level) for level in (80, 80, 80, 100, 80)]
    corrected = dataclasses.replace(read_outcome(run.folder), executions=(measured(100),))
    load(run, corrected, nights.connection)
    judge(run, corrected, nights.connection)
    assert nights.findings() == [(1, "regression", "recovered")]


def test_a_faint_step_fails_nothing_unless_the_metric_states_its_own_least_change(nights, tell, sent):
    nights.seed(measured(100), measured(100, "strict"), noise=0.001)
    benchmarks = {
        "bench": {"command": "true"},
        "strict": {"command": "true", "metrics": {"score": {"min_change": "1%"}}},
    }
    for _ in range(3):
        run = tell(nights.made_up(measured(98), measured(98, "strict"), benchmarks=benchmarks))
    assert [(f.kind, f.changes[0].case) for f in read_findings(run.folder)] == [
        ("regression", "strict"),
        ("faint", "bench"),
    ]
    assert (cases_of(run)["bench"].status, nights.state(), len(sent)) == ("passed", "faint", 1)


def suite_at(level, count=12, **fields):
    return [measured(level, f"case{n}", **fields) for n in range(count)]


def test_a_sample_confirms_that_the_whole_suite_moved_and_one_finding_says_so(nights):
    nights.seed(*suite_at(100), nights=30)
    first = nights.made_up(*suite_at(70))
    sample = {case for *_, case in read_follow_up(first.folder).remeasure}
    assert len(sample) == 5

    def measured_again(cases):
        again = [e for n in (2, 3) for e in suite_at(70, attempt=n, purpose="confirm") if e.case in cases]
        outcome = dataclasses.replace(read_outcome(first.folder), executions=(*suite_at(70), *again))
        return judge(first, outcome, nights.connection)

    assert len(measured_again(sample).remeasure) == 7
    measured_again({each.case for each in suite_at(70)})
    [finding] = read_findings(first.folder)
    assert finding.title.startswith(
        "The whole suite moved together on rig: 12 of 12 series regressed, typically by "
    )


def test_an_experiment_fails_only_on_what_the_baseline_does_not_have(nights, repository):
    repository.commit("Only")
    settings = {"source": {"git": "the code"}}
    nights.seed(measured(100))
    for _ in range(3):
        nights.confirmed(80, settings=settings)
    tried = [
        nights.confirmed(level, selection=Selection(ref="main"), settings=settings) for level in (80, 50)
    ]
    assert list(map(is_red, tried)) == [False, True]


def test_the_view_says_what_each_series_would_show(nights):
    nights.seed(measured(100), nights=40, noise=0.005)
    nights.made_up(measured(100))
    assert nights.query("SELECT sensitivity, advice FROM nightbench.series") == [(0.04, None)]


def thrice(level, case):
    return [measured(level, case, attempt=n, purpose="confirm" if n > 1 else "measure") for n in (1, 2, 3)]


def test_a_further_step_that_begins_with_the_finding_of_the_first_gets_its_own(nights):
    nights.seed(*(measured(100, case) for case in "abc"), nights=40, noise=0.003)
    for _ in range(2):
        nights.made_up(measured(90, "a"), measured(100, "b"), measured(100, "c"))
    nights.made_up(measured(86, "a"), *thrice(70, "b"), *thrice(70, "c"))
    for _ in range(12):
        run = nights.made_up(measured(60, "a"), measured(70, "b"), measured(70, "c"))
    found = [sorted(c.case for c in f.changes) for f in read_findings(run.folder) if f.kind == "regression"]
    assert sorted(found) == [["a"], ["a", "b", "c"]]


def test_a_series_that_joins_an_accepted_finding_is_announced(nights, tell, sent):
    nights.seed(measured(100), measured(100, "late"))
    accept(
        nights.connection,
        read_findings(tell(nights.confirmed(80, measured(50, "late"))).folder)[0].id,
        "fine",
        "ada",
    )
    for _ in range(3):
        tell(nights.made_up(measured(80), measured(50, "late")))
    assert sent == [(1, "regression")] * 2


def test_a_return_is_announced_while_another_series_keeps_the_finding_open(nights, tell, sent):
    nights.seed(measured(100), measured(100, "other"))
    for level in (50, 50, 50, 100, 100, 50, 50):
        tell(nights.judge(tell(nights.confirmed(level, *thrice(80, "other")))))
    assert sent == [(1, "regression")] * 2


def test_accepting_a_return_and_judging_again_turns_its_run_green(nights):
    nights.seed(measured(100))
    *_, run = [nights.confirmed(level) for level in (80, 80, 80, 100, 100, 100, 80)]
    assert is_red(run)
    accept(nights.connection, 1, "intended", "ada")
    assert [is_red(nights.judge(run)), is_red(nights.made_up(measured(80)))] == [False, False]
    assert nights.findings() == [(1, "regression", "accepted")]


def test_a_corrected_direction_makes_a_change_news(nights):
    nights.seed(measured(100))
    runs = [
        nights.confirmed(130, better=better, settings=VERSION_2) for better in ("higher", "lower", "lower")
    ]
    assert list(map(is_red, runs)) == [False, True, False]
