"""Finds the slow ones among hosts or GPUs of one kind that ran the same case."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from scipy.special import stdtrit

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

Peer = TypeVar("Peer", bound=Hashable)

MIN_PEERS = 3
DEFAULT_MIN_GAP = 0.03
_USUAL_SPREAD = 0.015
_USUAL_SPREAD_WEIGHT = 3
"""Two or three peers cannot tell their own spread, so the usual one counts as this many more of them."""
_CHANCE = 0.01
"""Of naming any peer of a healthy group."""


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
    usual = max(_USUAL_SPREAD * (1 if scale.unit is None else abs(centre)), LEAST_NOISE)
    # The spread comes from the majority alone, so that several slow peers cannot hide each other.
    distances = np.abs(levels - centre)
    in_line = distances <= 3.5 * max(MAD_TO_SD * median(distances), usual / 2)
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


def _jitter(repeats: Sequence[Floats]) -> float:
    """How far a typical peer's median moves from its repeats' noise alone."""
    variances = [
        float(values.var(ddof=1)) * median_variance(len(values)) for values in repeats if len(values) > 1
    ]
    return math.sqrt(median(np.array(variances))) if variances else 0.0


def _limit(others: Floats, usual: float, jitter: float, chance: float) -> float:
    freedom = len(others) - 1 + _USUAL_SPREAD_WEIGHT
    squares = float(others.var()) * len(others) + _USUAL_SPREAD_WEIGHT * (usual**2 + jitter**2)
    return float(stdtrit(freedom, 1 - chance)) * math.sqrt(squares / freedom * (1 + 1 / len(others)))
