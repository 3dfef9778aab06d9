import math

import numpy as np
import pytest
from scipy import stats

from nightbench.verdict.compare import Sides, compare


def one(base, candidate, better="lower"):
    return compare({"a": Sides(base, candidate, better)}).series["a"]


@pytest.mark.parametrize("candidate", [[11.0, 11.3, 10.9], [11.0, 11.3, 10.9, 11.6]])
def test_the_interval_and_p_value_are_those_of_a_t_test_on_logarithms(candidate):
    base = [10.0, 10.2, 9.9]
    expected = stats.ttest_ind(np.log(candidate), np.log(base), equal_var=len(candidate) == 3)
    found = one(base, candidate)
    assert found.outcome == "regressed"
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.ratio.low, found.ratio.high) == pytest.approx(np.exp(expected.confidence_interval()))


def test_the_geometric_mean_is_turned_by_direction_and_keeps_one_sided_series():
    result = compare(
        {
            "time": Sides([2, 2.01], [1, 1.005], "lower"),
            "rate": Sides([1, 1.01], [8, 8.08], "higher"),
            "unknown": Sides([1, 1.01], [9, 9.1], None),
            "dropped": Sides([1], [], "lower"),
            "added": Sides([None], [1], "lower"),
        }
    )
    assert (result.speedup.value, result.series_in_speedup) == (pytest.approx(4), 2)
    assert result.speedup.low < 4 < result.speedup.high
    outcomes = [difference.outcome for difference in result.series.values()]
    assert outcomes == ["improved", "improved", "changed", "only in base", "only in candidate"]
    assert not result.regressed


def test_many_unchanged_series_seldom_raise_anything():
    draws = np.random.default_rng(0).normal(100, 5, (60, 40, 2, 3)).tolist()
    results = [compare({at: Sides(*sides, "lower") for at, sides in enumerate(run)}) for run in draws]
    assert sum(result.regressed for result in results) <= 4


def test_one_repeat_gives_a_ratio_but_no_verdict():
    found = one([1], [2])
    assert (found.outcome, found.ratio.value, found.ratio.low) == ("not judged", pytest.approx(2), None)
    assert one([1, 1.01, 0.99], [2]).outcome == "regressed"


@pytest.mark.parametrize(
    ("base", "candidate", "outcome"),
    [([0, 0], [0, 0], "same"), ([0, 0], [3, 3], "regressed"), ([-5, -5.1], [-9, -9.1], "improved")],
)
def test_zeros_and_negatives_are_judged_without_a_ratio(base, candidate, outcome):
    found = one(base, candidate)
    assert (found.outcome, found.ratio) == (outcome, None)


def test_a_certain_but_tiny_difference_is_the_same():
    assert one([100] * 3, [100.5] * 3).outcome == "same"


def test_nothing_to_compare_is_not_judged():
    assert one([math.nan], []).outcome == "not judged"
    assert compare({}).speedup is None
