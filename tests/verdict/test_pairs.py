import numpy as np
import pytest

from nightbench.verdict.pairs import Paired, fewest_pairs

ERROR = 0.002


def judged(base, head, better="lower", margin=0.05, count=12):
    return Paired([base] * count, [head] * count, better, margin, ERROR)


@pytest.mark.parametrize(
    ("head", "better", "verdict"),
    [
        (110, "lower", "slower"),
        (105, "lower", "slower"),
        (104, "lower", "same"),
        (100, "lower", "same"),
        (97, "lower", "same"),
        (90, "lower", "faster"),
        (90, "higher", "slower"),
        (95, "higher", "slower"),
        (110, "higher", "faster"),
        (102, None, "same"),
        (110, None, "undecided"),
    ],
)
def test_the_verdict_goes_by_the_margin_and_the_direction(head, better, verdict):
    paired = judged(100, head, better)
    assert (paired.verdict, paired.is_settled()) == (verdict, True)
    assert [paired.size, *paired.interval] == pytest.approx([head / 100 - 1] * 3, abs=2e-6)


def test_nothing_is_proven_with_too_few_pairs():
    fewest = fewest_pairs(ERROR)
    early = judged(100, 900, count=fewest - 1)
    assert (fewest, early.verdict, early.interval) == (11, "undecided", (None, None))
    assert judged(100, 900, count=fewest).verdict == "slower"
    assert (judged(1, 1, count=0).verdict, judged(1, 1, count=0).size) == ("undecided", None)


@pytest.mark.parametrize(
    ("base", "head", "verdict", "size"),
    [(0, 0, "same", 0), (0, 3, "slower", None), (3, 0, "faster", None), (-10, -5, "slower", None)],
)
def test_values_that_have_no_ratio_get_a_verdict_and_no_size(base, head, verdict, size):
    assert (judged(base, head).verdict, judged(base, head).size) == (verdict, size)


def test_extreme_values_do_not_overflow():
    assert judged(1e-300, 1e300).verdict == "slower"
    assert np.isfinite(judged(1e-300, 1e300).interval).all()


MACHINES = {
    "heavy tails": lambda rng, n: 0.05 * rng.standard_cauchy(n).clip(-50, 50),
    "a drift": lambda rng, n: np.linspace(0, 2, n),
    "a wandering level": lambda rng, n: rng.normal(0, 0.1, n).cumsum(),
    "every second run is slow": lambda rng, n: 0.3 * (np.arange(n) % 2),
}


def taking_turns(machine, rng, count, factor=1.0):
    times, swapped = np.exp(machine(rng, 2 * count)).reshape(count, 2), rng.integers(0, 2, count)
    return list(times[np.arange(count), swapped]), list(factor * times[np.arange(count), 1 - swapped])


@pytest.mark.parametrize("name", MACHINES)
def test_whatever_the_machine_does_a_claim_is_wrong_no_more_often_than_the_error(name):
    rng, error = np.random.default_rng(1), 0.05
    trials = [Paired(*taking_turns(MACHINES[name], rng, 100, 1.1), "lower", 0.05, error) for _ in range(200)]
    # The interval holds all that any look along the way has claimed.
    ends = np.array([each.interval for each in trials], dtype=float)
    assert max((ends[:, 0] > 0.1 + 1e-5).mean(), (ends[:, 1] < 0.1 - 1e-5).mean()) <= error
    assert not np.isnan(ends).any()


def test_enough_pairs_decide_on_a_noisy_machine():
    rng = np.random.default_rng(2)

    def verdict(factor):
        sides = taking_turns(lambda rng, n: rng.normal(0, 0.08, n), rng, 500, factor)
        return Paired(*sides, "lower", 0.05, ERROR).verdict

    assert [verdict(factor) for factor in (1, 1.1, 0.9)] == ["same", "slower", "faster"]
