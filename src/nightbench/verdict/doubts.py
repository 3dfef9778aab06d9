"""The nights that are out of line, and worth measuring again."""

import math
from dataclasses import replace

import numpy as np

from nightbench.verdict.baseline import Baseline, Nights, band_of
from nightbench.verdict.bisect import LEAST_SHARE
from nightbench.verdict.changes import Change
from nightbench.verdict.evidence import Evidence, weigh
from nightbench.verdict.nights import Band
from nightbench.verdict.noise import SuiteNoise
from nightbench.verdict.pairs import Paired
from nightbench.verdict.scale import LEAST_NOISE, median
from nightbench.verdict.segments import MIN_SEGMENT, Move

_MOST_OF_IT = 0.8
"""One night may fall short of the step that it begins."""
_RARE = 0.05


def doubts(nights: Nights, baseline: Baseline, least: float, noise: SuiteNoise) -> list[Evidence]:
    """For each of the last three nights on which a change that is still there may have begun, best first."""
    weighed = []
    for start in range(len(nights) - 1, len(nights) - 1 - MIN_SEGMENT, -1):
        if abs(nights.levels[start] - baseline.level) < baseline.scatter:
            break
        earlier = nights.baseline(start)
        if earlier and is_out(nights, float(nights.levels[start]), earlier, least):
            weighed.append(weigh(nights, start, earlier, noise))
    return sorted(
        (each for each in weighed if _still_shows(nights, each)), key=lambda each: each.misfit(nights)
    )


def early_step(nights: Nights, worse: int, proof: Paired | None) -> tuple[Move, Band] | None:
    """Tonight against fewer nights than a baseline needs, if it is worse than them all. Pairs give the noise."""
    last = len(nights) - 1
    earlier = nights.levels[nights.calm[(nights.calm >= nights.floor) & (nights.calm < last)]]
    if not len(earlier) or not (worse * (nights.levels[last] - earlier) > 0).all():
        return None
    level, after, scale = median(earlier), float(nights.levels[last]), nights.scale
    noise = max(float(earlier.std()), LEAST_NOISE)
    if proof and proof.head and (scale.unit or proof.head > 0):
        # Tonight against the pairs' head is the only sign of how much one run differs from another.
        noise = max(
            noise, proof.noise * (abs(level) if scale.unit else 1), abs(after - scale.level(proof.head))
        )
    move = Move(
        last, last, level, after, noise * math.sqrt(1 + 1 / len(earlier)), proof.pairs if proof else 1
    )
    return move, band_of(scale, level, noise, len(earlier))


def sized_by_pairs(change: Change, proof: Paired) -> Change:
    """They are more exact than one night is, unless the machine has its own part in the step."""
    size, (low, high) = proof.size, proof.interval
    if size is None or low is None or high is None or proof.base is None:
        return change
    if abs(proof.base - change.before) > LEAST_SHARE * abs(size * change.before):
        return change
    return replace(change, after=change.before * (1 + size), size=size, size_low=low, size_high=high)


def is_out(nights: Nights, level: float, baseline: Baseline, least: float) -> bool:
    """Outside the band, large enough to matter, and beyond all but a few earlier nights on that side."""
    shift = level - baseline.level
    if abs(shift) <= baseline.reach or not nights.scale.matters(baseline.level, shift, _MOST_OF_IT * least):
        return False
    return bool((nights.lasting_residuals(baseline) / shift > _MOST_OF_IT).mean() < _RARE)


def _still_shows(nights: Nights, evidence: Evidence) -> bool:
    level, shift = evidence.move.before, evidence.move.after - evidence.move.before
    first, *later = nights.measurements(len(nights) - 1)
    latest = median(np.array(later or [first])) - level
    return bool(shift) and latest / shift > 0.3 and abs(latest) > evidence.baseline.reach / 2
