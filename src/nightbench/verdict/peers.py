"""Finds the slow ones among hosts or GPUs of one kind that ran the same case."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from nightbench.tabular.units import Better
from nightbench.verdict.scale import (
    LEAST_NOISE,
    MAD_TO_SD,
    Floats,
    Scale,
    check_min_change,
    finite,
    median,
    median_variance,
    worse_sign,
)
from nightbench.verdict.student import t_quantile

Peer = TypeVar("Peer", bound=Hashable)

MIN_PEERS = 3
DEFAULT_MIN_GAP = 0.03
_USUAL_SPREAD = 0.015
_USUAL_SPREAD_WEIGHT = 3
"""Two or three peers cannot tell their own spread, so the usual one counts as this many more of them."""
_CHANCE = 0.01
"""Of naming any peer of a healthy group."""
_MOST_WIDENINGS = 20
_FEW = 16
"""Among no more node pairs than this, two or three slow nodes can spoil the majority."""
_LEAST_WITHOUT_DIRECTION = 5


@dataclass(frozen=True)
class Outlier(Generic[Peer]):
    peer: Peer
    value: float
    typical: float
    """The median of the peers that are in line."""
    size: float | None
    """The signed gap as a share of `typical`: -0.2 is 20% below. None when `typical` is zero."""


def find_outliers(
    peers: Mapping[Peer, Sequence[float | None]], *, better: Better, min_gap: float = DEFAULT_MIN_GAP
) -> list[Outlier[Peer]]:
    """The peers whose repeats are clearly worse than the majority's, worst first.

    With no known direction, outliers on both sides are named. Peers with no finite value are ignored,
    and fewer than three have no majority, so none is named.
    """
    check_min_change(min_gap)
    worse = worse_sign(better)
    measured = {peer: values for peer, repeats in peers.items() if (values := finite(repeats))}
    if len(measured) < MIN_PEERS:
        return []
    scale = Scale.of([value for values in measured.values() for value in values])
    repeats = [scale.levels(values) for values in measured.values()]
    levels = np.array([median(values) for values in repeats])
    centre = median(levels)
    usual, distances = _usual(scale, centre), np.abs(levels - centre)
    in_line = _majority(distances, usual)
    typical, jitter = median(levels[in_line]), _jitter(repeats)
    outliers = []
    for at in sorted(range(len(levels)), key=lambda at: -distances[at]):
        gap = float(levels[at]) - typical
        if worse * gap < 0 or not scale.matters(typical, gap, min_gap):
            continue
        others = levels[in_line & (np.arange(len(levels)) != at)]
        if abs(gap) > _limit(others, usual, jitter, _CHANCE / len(levels) / (1 if worse else 2)):
            peer = list(measured)[at]
            outliers.append(
                Outlier(peer, scale.value(levels[at]), scale.value(typical), scale.size(typical, gap))
            )
    return outliers


@dataclass(frozen=True)
class Norm:
    """What healthy peers give, and how far from that one of them may lie."""

    scale: Scale
    level: float
    limit: float
    worse: int
    min_gap: float

    @property
    def typical(self) -> float:
        return self.scale.value(self.level)

    def excess(self, value: float) -> float:
        """How much worse a value is, where more than 1 is out of line."""
        gap = self.scale.level(value) - self.level
        size = self.scale.size(self.level, gap)
        shares = [abs(gap) / self.limit, *([abs(size) / self.min_gap] if size is not None else [])]
        return min(shares) if self.worse * gap >= 0 else 0.0

    def is_outdone_by(self, value: float) -> bool:
        return bool(self.worse) and replace(self, worse=-self.worse).excess(value) > 1


def norm_of_pairs(
    peers: Sequence[Sequence[float]], scale: Scale, *, better: Better, min_gap: float, looks: int
) -> Norm | None:
    """From the repeats of each node pair. None for too few. `looks` counts all values that a run holds against norms.

    One slow node spoils two of three pairs, so the better ones are taken to be the healthy ones, if they are a third.
    """
    worse = worse_sign(better)
    if len(peers) < (MIN_PEERS if worse else _LEAST_WITHOUT_DIRECTION):
        return None
    repeats = [scale.levels(values) for values in peers]
    levels = np.array([median(values) for values in repeats])
    centre, jitter, chance = median(levels), _jitter(repeats), _CHANCE / looks / (1 if worse else 2)
    usual = _usual(scale, centre)
    if worse and len(levels) <= _FEW:
        ranked, count = levels[np.argsort(worse * levels)], (len(levels) + 2) // 3
        while count < len(ranked) and abs(ranked[count] - median(ranked[:count])) <= _limit(
            ranked[:count], usual, jitter, _CHANCE / len(levels)
        ):
            count += 1
        healthy = ranked[:count]
    else:
        in_line = _better_group(worse * levels, usual) if worse else None
        healthy = levels[_majority(np.abs(levels - centre), usual) if in_line is None else in_line]
    return Norm(scale, median(healthy), _limit(healthy, usual, jitter, chance), worse, min_gap)


def _better_group(badness: Floats, usual: float) -> NDArray[np.bool_] | None:
    """Those that go with the best third, found by widening that until it rests. None if they are under a third."""
    group = badness <= np.quantile(badness, 1 / 3)
    for _ in range(_MOST_WIDENINGS):
        distances = np.abs(badness - median(badness[group]))
        group, before = distances <= 3.5 * max(MAD_TO_SD * median(distances[group]), usual / 2), group
        if (group == before).all():
            break
    return group if 3 * group.sum() >= len(group) else None


def _usual(scale: Scale, centre: float) -> float:
    return max(_USUAL_SPREAD * (1 if scale.unit is None else abs(centre)), LEAST_NOISE)


def _majority(distances: Floats, usual: float) -> NDArray[np.bool_]:
    """The spread comes from these alone, so that several slow peers cannot hide each other."""
    return distances <= 3.5 * max(MAD_TO_SD * median(distances), usual / 2)


def _jitter(repeats: Sequence[Floats]) -> float:
    """How far a typical peer's median moves from its repeats' noise alone."""
    variances = [
        float(values.var(ddof=1)) * median_variance(len(values)) for values in repeats if len(values) > 1
    ]
    return math.sqrt(median(np.array(variances))) if variances else 0.0


def _limit(others: Floats, usual: float, jitter: float, chance: float) -> float:
    freedom = len(others) - 1 + _USUAL_SPREAD_WEIGHT
    squares = float(others.var()) * len(others) + _USUAL_SPREAD_WEIGHT * (usual**2 + jitter**2)
    return t_quantile(freedom, 1 - chance) * math.sqrt(squares / freedom * (1 + 1 / len(others)))
