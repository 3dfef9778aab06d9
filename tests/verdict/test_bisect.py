import pytest

from nightbench.verdict.bisect import Levels, code_or_machine, next_step
from nightbench.verdict.pairs import Paired

COMMITS = [f"c{at}" for at in range(31)]


def search(culprit, broken=()):
    states = {}
    while (step := next_step(COMMITS, states.get)).measure:
        at = COMMITS.index(step.measure)
        assert f"c{culprit}" in step.suspects
        states[step.measure] = "unusable" if at in broken else "bad" if at >= culprit else "good"
    return step.suspects, len(states)


@pytest.mark.parametrize("culprit", range(1, 31))
def test_the_first_bad_commit_is_named_in_five_steps(culprit):
    suspects, steps = search(culprit)
    assert suspects == (f"c{culprit}",)
    assert steps <= 5


def test_commits_that_do_not_build_leave_a_range_only_beside_the_culprit():
    assert search(12, broken={10, 11})[0] == ("c10", "c11", "c12")
    assert search(25, broken={14, 15, 16})[0] == ("c25",)


@pytest.mark.parametrize(
    ("base", "head", "count", "cause"),
    [
        (100, 200, 6, "code"),
        (200, 200, 6, "machine"),
        (150, 200, 6, "both"),
        (100, 100, 6, "gone"),
        (100, 200, 5, "undecided"),
        (100, 200, 0, "undecided"),
        (180, 200, 12, "both"),
    ],
)
def test_code_and_machine_are_told_apart(base, head, count, cause):
    def judge(margin, error):
        return Paired([base] * count, [head] * count, "lower", margin, error)

    assert code_or_machine(judge, Levels(100, 200, 1)).cause == cause
