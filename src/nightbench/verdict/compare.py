"""Sets two sets of measurements side by side."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from nightbench.agent.reasons import Reason
from nightbench.errors import NightbenchError
from nightbench.run.executions import Execution
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE
from nightbench.tabular.units import Better
from nightbench.verdict.scale import LEAST_NOISE, Scale, check_min_change, finite, worse_sign
from nightbench.verdict.student import t_chance, t_quantile

Key = TypeVar("Key", bound=Hashable)
Outcome = Literal[
    "regressed", "improved", "changed", "same", "not judged", "only in base", "only in candidate"
]
"""Of these, "same" means that no difference was shown, and "changed" is one with no known direction."""


@dataclass(frozen=True)
class Sides:
    """The repeats of one series. Leave a side empty where the series is missing."""

    base: Sequence[float | None]
    candidate: Sequence[float | None]
    better: Better
    min_change: float = DEFAULT_MIN_CHANGE


@dataclass(frozen=True)
class Ratio:
    value: float
    low: float | None = None
    high: float | None = None
    """With `low`, the confidence interval; None where a single repeat leaves the noise unknown."""


@dataclass(frozen=True)
class Difference:
    outcome: Outcome
    base: float | None
    candidate: float | None
    """With `base`, the geometric mean of the repeats; the plain mean if any is zero or negative."""
    ratio: Ratio | None = None
    """Candidate over base; None unless every value is positive."""
    p_value: float | None = None
    """Two-sided, and already corrected for the number of series."""


@dataclass(frozen=True)
class Comparison(Generic[Key]):
    series: dict[Key, Difference]
    speedup: Ratio | None
    """The geometric mean of the ratios, each turned so that above 1 is better."""
    series_in_speedup: int
    """Those with a ratio and a known direction."""

    @property
    def regressed(self) -> bool:
        return any(difference.outcome == "regressed" for difference in self.series.values())


class _Sample(NamedTuple):
    """Summed without numpy, which is several times slower on a few repeats."""

    size: int
    mean: float
    squares: float
    """Of the distances from the mean."""

    @classmethod
    def of(cls, levels: Sequence[float]) -> "_Sample":
        mean = math.fsum(levels) / len(levels) if levels else math.nan
        return cls(len(levels), mean, math.fsum((level - mean) ** 2 for level in levels))


@dataclass(frozen=True)
class _Test:
    shift: float
    error: float
    freedom: float

    @cached_property
    def p_value(self) -> float:
        return 2 * float(t_chance(self.freedom, -abs(self.shift) / self.error))


def compare(series: Mapping[Key, Sides], *, confidence: float = 0.95) -> Comparison[Key]:
    """Compare every series. With no real difference, the chance that any is flagged is 1 - `confidence`."""
    if not 0 < confidence < 1:
        raise NightbenchError(f"confidence is {confidence}; give a share between 0 and 1, such as 0.95")
    differences: dict[Key, Difference] = {}
    tests: dict[Key, _Test] = {}
    for key, sides in series.items():
        differences[key], test = _compare_one(sides, confidence)
        if test:
            tests[key] = test
    corrected = 0.0
    # Holm's method, which holds however the series depend on each other.
    for rank, key in enumerate(sorted(tests, key=lambda key: tests[key].p_value)):
        corrected = min(max(corrected, (len(tests) - rank) * tests[key].p_value), 1.0)
        outcome = differences[key].outcome if corrected < 1 - confidence else "same"
        differences[key] = replace(differences[key], outcome=outcome, p_value=corrected)
    gains = [
        (-worse_sign(series[key].better) * math.log(difference.ratio.value), tests.get(key))
        for key, difference in differences.items()
        if difference.ratio and difference.ratio.value > 0 and series[key].better
    ]
    return Comparison(differences, _geometric_mean(gains, confidence), len(gains))


def newly_broken(base: Sequence[Execution], candidate: Sequence[Execution]) -> list[Execution]:
    """The candidate's cases that broke, or failed a check, where the base did not."""
    harms = {each.place: _harm(each) for each in base if each.status != "skipped"}
    # A pytest case that did not get to its tests stands for all of them.
    tests: dict[tuple[str, str, str], list[int]] = {}
    for each in (each for each in base if each.planned_case and each.place in harms):
        tests.setdefault(each.planned_place, []).append(harms[each.place])
    harms = {place: min(found) for place, found in tests.items()} | harms
    return [each for each in candidate if _harm(each) > harms.get(each.place, math.inf)]


def _harm(each: Execution) -> int:
    """1 outside a limit, and 2 with no numbers to trust. A regression is against history, and so none."""
    if each.status in ("passed", "skipped") or each.reason_code == Reason.REGRESSION:
        return 0
    return 1 if each.trended else 2


def _compare_one(sides: Sides, confidence: float) -> tuple[Difference, _Test | None]:
    """The outcome is the one that applies if the difference turns out to be significant."""
    check_min_change(sides.min_change)
    worse, base, candidate = worse_sign(sides.better), finite(sides.base), finite(sides.candidate)
    if not base and not candidate:
        return Difference("not judged", None, None), None
    scale = Scale.of(base + candidate)
    old, new = (_Sample.of([scale.level(value) for value in side]) for side in (base, candidate))
    means = [scale.value(side.mean) if side.size else None for side in (old, new)]
    if not base or not candidate:
        return Difference("only in base" if base else "only in candidate", means[0], means[1]), None
    shift, test = new.mean - old.mean, _t_test(old, new)
    ratio = _ratio(shift, test, confidence) if scale.unit is None else None
    outcome: Outcome = "regressed" if worse * shift > 0 else "improved" if worse else "changed"
    if not scale.matters(old.mean, shift, sides.min_change):
        outcome = "same"
    return Difference(outcome if test else "not judged", means[0], means[1], ratio), test


def _t_test(old: _Sample, new: _Sample) -> _Test | None:
    freedom: float = old.size + new.size - 2
    if freedom < 2:
        return None
    # With equal counts the pooled test tolerates unequal noise, and has more power than Welch's.
    if old.size == new.size or min(old.size, new.size) == 1:
        variance = (old.squares + new.squares) / freedom * (1 / old.size + 1 / new.size)
    else:
        parts = [
            (max(side.squares / (side.size - 1), LEAST_NOISE**2) / side.size, side.size - 1)
            for side in (old, new)
        ]
        variance, freedom = _sum_of_variances(parts)
    return _Test(new.mean - old.mean, max(math.sqrt(variance), LEAST_NOISE), freedom)


def _sum_of_variances(parts: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The sum, and its degrees of freedom by Welch and Satterthwaite."""
    total = sum(variance for variance, _ in parts)
    return total, total**2 / sum(variance**2 / freedom for variance, freedom in parts)


def _ratio(shift: float, test: _Test | None, confidence: float) -> Ratio:
    as_ratio = Scale(None).value
    if test is None:
        return Ratio(as_ratio(shift))
    margin = t_quantile(test.freedom, (1 + confidence) / 2) * test.error
    return Ratio(as_ratio(shift), as_ratio(shift - margin), as_ratio(shift + margin))


def _geometric_mean(gains: Sequence[tuple[float, _Test | None]], confidence: float) -> Ratio | None:
    if not gains:
        return None
    shift, tests = float(np.mean([gain for gain, _ in gains])), [test for _, test in gains if test]
    if len(tests) < len(gains):
        return _ratio(shift, None, confidence)
    variance, freedom = _sum_of_variances([(test.error**2, test.freedom) for test in tests])
    return _ratio(shift, _Test(shift, math.sqrt(variance) / len(tests), freedom), confidence)
