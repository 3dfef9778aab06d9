import math

import numpy as np
import pytest

from nightbench.errors import NightbenchError
from nightbench.verdict.changes import find_changes


def noisy(levels, noise=0.01, seed=0):
    return np.asarray(levels) * np.exp(noise * np.random.default_rng(seed).standard_normal(len(levels)))


def test_a_step_has_its_first_night_size_and_interval():
    [change] = find_changes(noisy([100] * 40 + [105] * 30))
    assert (change.index, change.kind) == (40, "step")
    assert 0.04 < change.size_low < 0.05 < change.size_high < 0.065
    assert change.before == pytest.approx(100, rel=0.005)


def test_the_interval_holds_the_true_size_about_95_times_in_100():
    found = [find_changes(noisy([100] * 30 + [105] * 15, seed=seed))[0] for seed in range(200)]
    assert sum(change.size_low < 0.05 < change.size_high for change in found) >= 180


def test_a_reverted_step_is_two_changes():
    assert [c.index for c in find_changes(noisy([100] * 40 + [110] * 3 + [100] * 40))] == [40, 43]


@pytest.mark.parametrize("nights", [[0], [20], [20, 21], [59]])
def test_a_bad_night_or_two_is_no_change(nights):
    values = noisy([100.0] * 60)
    values[nights] *= 3
    assert find_changes(values) == []


def test_hopping_between_two_modes_is_no_change():
    assert find_changes(noisy(np.random.default_rng(1).choice([100, 100, 110], 365))) == []


def test_a_drift_is_one_change_and_not_a_staircase():
    [change] = find_changes(noisy([100] * 100 + list(np.linspace(100, 120, 200))))
    assert change.kind == "drift"
    assert 90 <= change.index <= 125
    assert change.size == pytest.approx(0.2, abs=0.015)


def test_a_staircase_is_not_a_drift():
    found = find_changes(noisy([100] * 30 + [106] * 30 + [112] * 30 + [118] * 30))
    assert [(c.index, c.kind) for c in found] == [(30, "step"), (60, "step"), (90, "step")]


def test_missing_nights_keep_their_places():
    assert [c.index for c in find_changes([None, math.nan, *[1.0] * 8, math.inf, *[2.0] * 8])] == [11]


@pytest.mark.parametrize(
    ("before", "after", "size"),
    [(0, 5, None), (5, 0, -1), (-10, -12, -0.2), (-2, 2, 2), (1e-300, 2e-300, 1), (-1e308, 1e308, 2)],
)
def test_zeros_negatives_and_extremes_have_a_size_where_one_exists(before, after, size):
    [change] = find_changes([before] * 20 + [after] * 20)
    assert (change.index, change.size) == (20, size and pytest.approx(size))


@pytest.mark.parametrize("values", [[], [1.0], [1, 1, 2, 2], [0.0] * 50, [0.1] * 365, [5, 5, 5, 6, 5] * 30])
def test_short_constant_and_flickering_histories_have_no_change(values):
    assert find_changes(values) == []


def test_min_change_hides_only_smaller_changes():
    assert find_changes([100] * 20 + [100.5] * 20) == []
    assert len(find_changes([100] * 20 + [101] * 20)) == 1
    assert len(find_changes([100] * 20 + [100.5] * 20, min_change=0)) == 1
    with pytest.raises(NightbenchError, match="min_change"):
        find_changes([1, 2], min_change=-1)


@pytest.mark.parametrize("step", [100, 243, 303, 304, 305, 306, 365, 550, 990])
def test_a_long_history_reports_each_step_once(step):
    assert [c.index for c in find_changes(noisy([100] * step + [110] * (1000 - step)))] == [step]
