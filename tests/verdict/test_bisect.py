import numpy as np
import pytest

from nightbench.errors import NightbenchError
from nightbench.verdict.bisect import Levels, code_or_machine, next_step

COMMITS = [f"c{at}" for at in range(31)]
LEVELS = Levels(good=100, bad=110, noise=1)


def search(measure, levels=LEVELS, broken=()):
    measured = {}
    while (step := next_step(COMMITS, measured, levels)).measure:
        at = COMMITS.index(step.measure)
        measured.setdefault(step.measure, []).append(None if at in broken else measure(at))
    return step.suspects, sum(len(values) for values in measured.values() if values != [None])


@pytest.mark.parametrize("culprit", [1, 2, 15, 29, 30])
@pytest.mark.parametrize("bad", [110, -20])
def test_the_first_bad_commit_is_named_in_few_executions(culprit, bad):
    suspects, executions = search(lambda at: bad if at >= culprit else 100, Levels(100, bad, 0))
    assert suspects == (f"c{culprit}",)
    assert executions <= 10


def test_noise_of_a_third_of_the_gap_seldom_misleads():
    rng = np.random.default_rng(0)
    found = [
        search(lambda at: rng.normal(110 if at >= 11 else 100, 3.3), Levels(100, 110, 3.3)) for _ in range(50)
    ]
    assert sum(suspects == ("c11",) for suspects, _ in found) >= 48


def test_one_wild_execution_is_outvoted():
    flukes = [500]
    assert search(lambda at: flukes.pop() if flukes else 110 if at >= 25 else 100)[0] == ("c25",)


def test_commits_that_do_not_build_leave_a_range():
    assert search(lambda at: 110 if at >= 15 else 100, broken={14, 15})[0] == ("c14", "c15", "c16")
    assert search(lambda at: 110 if at >= 5 else 100, broken={14, 15})[0] == ("c5",)
    assert search(lambda at: None)[0] == tuple(COMMITS[1:])


def test_a_search_that_learns_nothing_still_ends():
    assert len(search(lambda at: 105)[0]) == 30


def test_two_commits_need_no_measuring_and_one_is_refused():
    step = next_step(["good", "bad"], {}, LEVELS)
    assert (step.measure, step.suspects) == (None, ("bad",))
    with pytest.raises(NightbenchError, match="two or more"):
        next_step(["bad"], {}, LEVELS)
    with pytest.raises(NightbenchError, match="good from bad"):
        Levels(1, 1, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(100, 110, "code"), (110, 110, "machine"), (105, 110, "both"), (100, 100, "gone")],
)
def test_interleaved_executions_tell_code_from_machine(old, new, cause):
    blame = code_or_machine([old - 0.5, old + 0.5], [new + 0.4, new - 0.4], LEVELS)
    assert (blame.cause, blame.remeasure) == (cause, False)
    assert blame.code_share == pytest.approx((new - old) / 10)


def test_unclear_executions_ask_for_more_up_to_a_limit():
    assert code_or_machine([100], [110], LEVELS).remeasure
    assert code_or_machine([90, 115], [120, 95], LEVELS).remeasure
    blame = code_or_machine([90, 115] * 4, [120, 95] * 4, LEVELS)
    assert (blame.cause, blame.remeasure) == ("undecided", False)


def test_one_wild_execution_does_not_prevent_blame():
    assert code_or_machine([100, 900, 101, 99, 100], [110, 109, 111, 110, 110], LEVELS).cause == "code"
