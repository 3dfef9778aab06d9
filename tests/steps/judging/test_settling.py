"""What history cannot prove, settled the same night against the last good commit."""

import pytest

from nightbench.actions.forgetting import forget, named_runs
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.follow_up import read_follow_up
from nightbench.run.remarks import read_remarks
from tests.rigs.nights import cases_of, kinds_of, measured
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow

SOURCE = {"source": {"git": "the code"}, "version": 2}
SLOWED = '"$(( $(cat "$NIGHTBENCH_SOURCE/score") / slowed ))"'
BENCHMARKS = {"bench": {"command": SCORE.format(SLOWED), "metrics": {"score": {"better": "higher"}}}}


def night(nights, slowed=1, **settings):
    run = nights.real(BENCHMARKS, env={"slowed": str(slowed)}, **SOURCE, **settings)
    assert nights.confirm(run) == {}
    return run


def pairs_of(run):
    return sum(each.side == "head" for each in read_outcome(run.folder).executions)


def reason(nights):
    return nights.query("SELECT reason FROM nightbench.series")[0][0]


@pytest.mark.parametrize(("history", "noise"), [(1, 0), (3, 0.01), (6, 0.12)])
def test_a_slow_commit_is_a_regression_on_its_first_night_however_short_the_history(
    nights, repository, history, noise
):
    good = repository.commit("Good", score="100")
    nights.seed(measured(100), revision=good, nights=history, noise=noise)
    bad = repository.commit("Bad", score="54")
    run = night(nights)
    [finding] = read_findings(run.folder)
    assert (finding.kind, finding.new, finding.blame, pairs_of(run)) == ("regression", True, "code", 12)
    assert finding.causes[0].endswith("on the same host (-46.0% in 12 pairs)")
    assert cases_of(run)["bench"].reason_code == "regression"
    assert nights.query("SELECT good_revision, bad_revision FROM nightbench.findings") == [(good, bad)]
    assert read_findings(nights.judge(run).folder)[0].causes == finding.causes

    for _ in range(6):
        later = nights.made_up(measured(54, revision=bad), **SOURCE)
        assert kinds_of(later) == [("regression", False)]
        assert not read_follow_up(later.folder).wants_measuring()
    mended = repository.commit("Mend", score="100")
    for _ in range(3):
        nights.made_up(measured(100, revision=mended), **SOURCE)
    assert nights.findings() == [(finding.id, "regression", "recovered")]


@pytest.mark.parametrize(("history", "noise", "kinds"), [(2, 0, []), (6, 0.12, ["suspect"])])
def test_a_slow_machine_is_not_put_down_to_a_new_commit(nights, repository, history, noise, kinds):
    nights.seed(measured(100), revision=repository.commit("Good", score="100"), nights=history, noise=noise)
    repository.commit("Reword the manual")
    run = night(nights, slowed=2)
    findings = read_findings(run.folder)
    assert ([each.kind for each in findings], pairs_of(run)) == (kinds, 12)
    assert read_outcome(run.folder).passed()
    assert all(
        "Not the code: the last good" in text for text in [reason(nights), *(f.causes[0] for f in findings)]
    )


def test_nothing_is_paired_when_the_commit_has_not_moved_or_the_night_is_no_worse(nights, repository):
    nights.seed(measured(100), revision=repository.commit("Good", score="100"), nights=2, noise=0)
    assert pairs_of(night(nights, slowed=2)) == 0
    repository.commit("Better", score="150")
    assert pairs_of(night(nights)) == 0


def test_pairs_that_do_not_fit_the_budget_are_not_begun_and_that_is_said(nights, repository):
    nights.seed(measured(100), revision=repository.commit("Good", score="100"), nights=2)
    repository.commit("Bad", score="50")
    run = night(nights, confirm={"budget": "1ms"})
    assert (pairs_of(run), kinds_of(run)) == (0, [])
    assert "1 doubtful case could not be measured again" in " ".join(read_remarks(run.folder))


def test_the_proof_stands_when_the_last_good_run_is_forgotten(nights, repository):
    nights.seed(measured(100), revision=repository.commit("Good", score="100"), nights=2)
    good = repository.commit("Still good")
    last_good = night(nights)
    repository.commit("Bad", score="54")
    night(nights)
    forget(nights.connection, named_runs(nights.connection, [last_good.info.run_id]))
    assert nights.query("SELECT kind, blame, good_revision FROM nightbench.findings") == [
        ("regression", "code", good)
    ]


def test_the_size_is_that_of_the_pairs_and_not_of_one_unlucky_night(nights, repository):
    nights.seed(measured(100), revision=repository.commit("Good", score="100"), nights=2, noise=0)
    repository.commit("Bad", score="80")
    once = SCORE.format('"$(mkdir "$shared/once" && echo 70 || cat "$NIGHTBENCH_SOURCE/score")"')
    run = nights.real({"bench": BENCHMARKS["bench"] | {"command": once}}, **SOURCE)
    nights.confirm(run)
    [finding] = read_findings(run.folder)
    assert (finding.blame, finding.changes[0].size) == ("code", pytest.approx(-0.2))
