"""How much of a series' noise goes away on measuring again, and how much lasts the whole night.

Measuring again averages away only the fleeting share. That share is weighed, not assumed: the spread
within nights is set against the spread between them, and the suite's other series give the prior.
"""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nightbench.verdict.baseline import RECENT, Baseline, Nights
from nightbench.verdict.scale import LEAST_NOISE, Floats, finite
from nightbench.verdict.segments import MIN_SEGMENT

FLEETING_SHARES = np.array([1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.12, 0.05, 0.02])
_OPEN_MIND = np.array([0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.07, 0.06, 0.07])
_OPEN_MIND_WEIGHT = 10
"""In series: a suite needs many more than this to overrule the open mind."""
_MEDIAN_VARIANCE_PER_SQUARED_MAD = {3: 1.291, 4: 0.917, 5: 0.700, 6: 0.544, 7: 0.488, 8: 0.401}
"""For that many normal repeats, by simulation; about 3.3 / count beyond."""
_WILD = 4.5


@dataclass(frozen=True)
class SuiteNoise:
    """What a suite's series teach about each other's noise. The default knows nothing."""

    share_weights: tuple[float, ...] = tuple(_OPEN_MIND.tolist())
    """How common each of FLEETING_SHARES is."""
    wild_rate: float = 0.0
    """The share of nights that were far out, were not shown to be a one-off, and yet were no change."""
    wild_size: float = 0.0
    """How far out nine in ten of those were at most, in noise units."""


@dataclass(frozen=True)
class Explanations:
    """For each of FLEETING_SHARES: how likely it is, and the variance of a night if it is right."""

    weights: Floats
    variances: Floats
    freedom: Floats


def learn_suite_noise(series: Iterable[Nights]) -> SuiteNoise:
    """From the last 60 points of each series of one suite."""
    likelihoods, wild_sizes, wild_nights, total = [], [], set(), 0
    for nights in series:
        # The last nights may be the start of a real change.
        baseline = nights.baseline(len(nights) - MIN_SEGMENT)
        if baseline is None or baseline.noise <= 10 * LEAST_NOISE:
            continue
        likelihoods.append(_likelihoods(*fleeting_ratio(nights, baseline), baseline.freedom))
        sizes = np.abs(nights.lasting_residuals(baseline)) / baseline.noise
        total += len(sizes)
        for at in np.flatnonzero(sizes > _WILD).tolist():
            wild_sizes.append(sizes[at])
            wild_nights.add(nights.number(baseline.positions[at]))
    if not likelihoods:
        return SuiteNoise()
    weights = tuple(_commonness(np.array(likelihoods)).tolist())
    # One or two bad nights, however many series they hit, are an event and not a habit.
    if len(wild_nights) < 3:
        return SuiteNoise(weights)
    return SuiteNoise(weights, len(wild_sizes) / total, float(np.quantile(wild_sizes, 0.9)))


def explain_noise(nights: Nights, baseline: Baseline, suite: SuiteNoise) -> Explanations:
    ratio, freedom = fleeting_ratio(nights, baseline)
    weights = np.array(suite.share_weights) * _likelihoods(ratio, freedom, baseline.freedom)
    # A small share is known only to within a large factor, so it says nothing about the whole variance.
    telling = np.where(FLEETING_SHARES > 0.2, freedom, 0.0)
    pooled = (baseline.freedom + telling * ratio / FLEETING_SHARES) / (baseline.freedom + telling)
    return Explanations(weights / weights.sum(), baseline.noise**2 * pooled, baseline.freedom + telling)


def _commonness(likelihoods: Floats) -> Floats:
    """The mixture of shares that best explains all the series, by expectation-maximisation."""
    weights: Floats = _OPEN_MIND
    for _ in range(300):
        counts = weights * (likelihoods / (likelihoods @ weights)[:, None]).sum(axis=0)
        weights = (counts + _OPEN_MIND_WEIGHT * _OPEN_MIND) / (len(likelihoods) + _OPEN_MIND_WEIGHT)
    return weights


def _likelihoods(ratio: float, within: float, between: float) -> Floats:
    """The ratio of the two variances, divided by the true share, follows an F distribution."""
    odds = within * ratio / (between * FLEETING_SHARES)
    if not within:
        return np.ones(len(FLEETING_SHARES))
    logs = within / 2 * np.log(odds) - (within + between) / 2 * np.log1p(odds)
    return np.asarray(np.exp(logs - logs.max()))


def fleeting_ratio(nights: Nights, baseline: Baseline) -> tuple[float, float]:
    """The variance within nights over that between them, and the former's degrees of freedom."""
    squares = freedom = 0.0
    for position in range(max(len(nights) - RECENT, 0), len(nights)):
        if nights.number(position) in nights.history.disturbed:
            continue
        for variance, weight in _variances_within(nights, position):
            # One wild execution must not make all the noise look fleeting.
            squares += weight * min(variance / baseline.noise**2, 12)
            freedom += weight
    return (min(max(squares / freedom, FLEETING_SHARES[-1]), 2.0) if freedom else 1.0), freedom


def _variances_within(nights: Nights, position: int) -> Iterable[tuple[float, float]]:
    """Estimates of the fleeting variance of one execution's median, each with its degrees of freedom."""
    if len(repeats := finite(nights.history.repeats.get(nights.number(position), ()))) >= 3:
        # The median deviation, since a slow first repeat widens the spread but never moves the median.
        middle = statistics.median(repeats)
        deviation = statistics.median([abs(value - middle) for value in repeats])
        deviation /= nights.scale.unit or nights.scale.value(nights.firsts[position])
        factor = _MEDIAN_VARIANCE_PER_SQUARED_MAD.get(len(repeats), 3.3 / len(repeats))
        yield factor * deviation * deviation, 0.37 * (len(repeats) - 1)
    # The night's first execution is left out: it was measured again because it was extreme.
    if len(later := nights.measurements(position)[1:]) >= 2:
        yield float(np.var(later, ddof=1)), len(later) - 1
