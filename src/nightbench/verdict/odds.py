"""Whether a run of nights is a new level, going by the scatter that the series itself has shown.

No shape of noise is assumed. The earlier nights, smoothed, say how likely any value is; moved by the step,
they say how likely it is at the new level. So a second mode or a habit of slow nights asks for more proof,
and only on its own side.
"""

import math
from dataclasses import dataclass

import numpy as np

from nightbench.verdict.baseline import LEVEL_NIGHTS, RECENT, Baseline, Nights
from nightbench.verdict.scale import MAD_TO_SD, Floats, median, median_variance
from nightbench.verdict.segments import MIN_SEGMENT, Move
from nightbench.verdict.shared_shift import SharedShift

LONGEST_RUN = 10
_PROOF = 13.4
"""The log odds that three nights must reach."""
_MORE_EACH_NIGHT = 0.85
"""Real levels wander, which a longer run would take for a step."""
_HALF_LIFE = 20
"""In nights, of the weight of a precedent."""
_WEIGHTS = 0.5 ** (np.arange(RECENT)[::-1] / _HALF_LIFE)
_UNSEEN = 18.0
"""A night unlike any before has this weight, over the square of the number that were seen."""
_ENORMOUS = 15.0
"""In ordinary nights' scatter. Beyond it, a night unlike any before gets rarer with its size."""
_DOUBT = 2.5
"""Two standard errors of a median, for a level that rests on a few nights."""
_SHARED_WEIGHT = 0.6
_SUITE_PROOF = 5.0
"""The further log odds that a step needs when the whole suite took it."""


@dataclass(frozen=True)
class Step:
    move: Move
    baseline: Baseline
    margin: float
    """Log odds beyond those that it needs."""


def proven_step(nights: Nights, least: float, worse: int, shared: SharedShift | None) -> Step | None:
    """The likeliest step of `least` or more that the last 3 to 10 nights prove."""
    latest, steps = nights.baseline(len(nights) - 1), []
    levels = nights.levels[nights.floor :][-LONGEST_RUN - LEVEL_NIGHTS :].tolist()
    for length in range(MIN_SEGMENT, min(LONGEST_RUN + 1, len(levels))):
        # Most runs are plainly no step, and need no baseline worked out.
        before = median(levels[-length - LEVEL_NIGHTS : -length])
        rough = median(levels[-length:]) - before
        is_large = latest and abs(rough) > latest.scatter and nights.scale.matters(before, 1.2 * rough, least)
        if is_large or nights.history.disturbed:
            steps.append(_step(nights, len(nights) - length, least, worse, shared))
    return max(filter(None, steps), key=lambda step: step.margin, default=None)


def _step(nights: Nights, start: int, least: float, worse: int, shared: SharedShift | None) -> Step | None:
    baseline = nights.baseline(start)
    if baseline is None:
        return None
    run = nights.levels[start:] - baseline.level
    size = median(run)
    if not nights.scale.matters(baseline.level, size, least):
        return None
    part = shared.part_in(nights, baseline, start, worse) if shared else None
    # Other series that have really moved the other way say nothing about this one.
    if part and median(part[1]) / size < -0.5:
        part = None
    margin = float(margins(run, baseline, math.copysign(1, size), part))
    if margin <= 0:
        return None
    start = _first_night(nights, start, baseline, size)
    baseline = nights.baseline(start) or baseline
    run = nights.levels[start:]
    noise = max(min(baseline.noise, 2 * baseline.scatter), MAD_TO_SD * median(np.abs(run - median(run))))
    error = noise * math.sqrt(median_variance(len(run)) + 1 / baseline.nights)
    return Step(Move(start, start, baseline.level, median(run), error, baseline.freedom), baseline, margin)


def margins(runs: Floats, baseline: Baseline, sign: float, part: tuple[Floats, Floats] | None) -> Floats:
    """The log odds of each run, along the last axis, beyond those it needs. `part` is that of the shared shift."""
    doubt = _DOUBT * baseline.noise * max(baseline.nights**-0.5 - LEVEL_NIGHTS**-0.5, 0)
    odds = _night_odds(sign * runs - doubt, sign * baseline.residuals, baseline.tick)
    total = odds.sum(axis=-1)
    if part is not None:
        own = _night_odds(
            sign * (runs - part[1]) - doubt, sign * (baseline.residuals - part[0]), baseline.tick
        )
        both = _SHARED_WEIGHT * own.sum(axis=-1) + (1 - _SHARED_WEIGHT) * total
        odds, total = odds + own, np.maximum(both, total - _SUITE_PROOF)
    needed = _PROOF + _MORE_EACH_NIGHT * (runs.shape[-1] - MIN_SEGMENT)
    # A run begins and ends at the new level.
    return np.where((odds[..., 0] > 0) & (odds[..., -1] > 0), total - needed, 0.0)


def _night_odds(runs: Floats, residuals: Floats, tick: float) -> Floats:
    """For a rise, of each run's own median."""
    ordered, count = np.sort(runs, axis=-1), runs.shape[-1]
    sizes = (ordered[..., count // 2, None] + ordered[..., (count - 1) // 2, None]) / 2
    rises, sizes = sizes > 0, np.maximum(sizes, 1e-12)
    scatter = max(MAD_TO_SD * median(np.abs(residuals[-RECENT // 2 :])), tick)
    widths = np.maximum(scatter / 2, sizes / 10)
    weights = _WEIGHTS[-len(residuals) :] / _WEIGHTS[-len(residuals) :].sum()
    enormity = np.minimum(np.maximum(_ENORMOUS * scatter / sizes, 0.1), 1.0) ** 2
    unseen = _UNSEEN / len(residuals) ** 2 * enormity / sizes

    def density(values: Floats) -> Floats:
        # Student's t with four degrees of freedom.
        spread = 1 + ((values[..., None] - residuals) / widths[..., None]) ** 2 / 4
        return np.asarray(0.375 / (spread * spread * np.sqrt(spread)) @ weights / widths + unseen)

    return np.asarray(np.log(density(runs - sizes) / density(runs)) * rises)


def _first_night(nights: Nights, start: int, baseline: Baseline, size: float) -> int:
    """The run that proves a step may be shorter than the step."""
    earlier = (
        nights.levels[max(start - LEVEL_NIGHTS, nights.floor + 1) : start][::-1] - baseline.level
    ) / size
    gains = np.concatenate(([0.0], (np.clip(earlier, 0, 1) - 0.7).cumsum()))
    return start - int(gains.argmax())
