"""What each series can detect, found by trying steps on its own past nights."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nightbench.run.series import Sensitivity
from nightbench.verdict.baseline import Baseline, Nights
from nightbench.verdict.noise import fleeting_ratio
from nightbench.verdict.odds import LONGEST_RUN, margins
from nightbench.verdict.scale import Floats
from nightbench.verdict.segments import MIN_SEGMENT
from nightbench.verdict.shared_shift import SharedShift

_SIZES = np.array([0.1, 0.2, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50]) / 100
_TOO_NOISY = 0.2
"""A series that cannot show this much in ten nights guards nothing."""
_CAUGHT = 0.9
"""Of the trials."""
_SPARE = 1.2
"""The trials' own nights made the baseline, so the nights to come need a step this much larger."""
_YOUNG = 25


def sensitivity(nights: Nights, worse: int, least: float, shared: SharedShift | None) -> Sensitivity:
    baseline = nights.baseline(len(nights))
    # A series at zero has no shares to speak in.
    if baseline is None or nights.scale.size(baseline.level, 0) is None:
        return Sensitivity()
    part = shared.part_in(nights, baseline, len(nights), worse) if shared else None
    # Its present level may be young, but will not be for long.
    settled, signs = replace(baseline, nights=len(baseline.residuals)), (worse,) if worse else (1, -1)
    # A step of just `least` falls short of it on half of the nights.
    large = [size for size in (1.2 * least, 1.5 * least) if least > _TOO_NOISY and (size < 1 or worse > 0)]
    sizes = large or [size for size in _SIZES.tolist() if size > least]

    def is_caught(size: float, sign: int, lengths: Sequence[int]) -> bool:
        trials, shift = _trials(baseline.residuals, lengths[-1]), _shift(nights, baseline, sign * size)
        smallest = abs(_shift(nights, baseline, sign * least)) * (1 - 1e-9)
        caught = np.zeros(len(trials), bool)
        for length in lengths:
            of_runs = None if part is None else (part[0], _trials(part[0], lengths[-1])[:, :length])
            runs = trials[:, :length]
            is_large = sign * np.median(runs + shift, axis=1) >= smallest
            caught |= is_large & (margins(runs + shift / _SPARE, settled, sign, of_runs) > 0)
        return bool(caught.mean() >= _CAUGHT)

    def least_caught(sizes: Sequence[float], *lengths: int) -> float | None:
        at = bisect_left(sizes, True, key=lambda size: all(is_caught(size, sign, lengths) for sign in signs))
        return sizes[at] if at < len(sizes) else None

    useful = max(_TOO_NOISY, 2 * least)
    if size := least_caught([size for size in sizes if size <= useful], MIN_SEGMENT):
        return Sensitivity(size, MIN_SEGMENT)
    size = least_caught(sizes, 5, 7, LONGEST_RUN) if len(baseline.residuals) >= LONGEST_RUN else None
    is_useful = not sizes or (size and size <= useful)
    return Sensitivity(
        size,
        LONGEST_RUN if size else None,
        None if is_useful else _advice(nights, baseline, part is not None),
    )


def _trials(residuals: Floats, length: int) -> Floats:
    """Runs of nights, one beginning on every third."""
    return sliding_window_view(residuals, length)[::-MIN_SEGMENT]


def _shift(nights: Nights, baseline: Baseline, size: float) -> float:
    return math.log1p(size) if nights.scale.unit is None else size * abs(baseline.level)


def _advice(nights: Nights, baseline: Baseline, is_shared: bool) -> str:
    if len(baseline.residuals) < _YOUNG:
        return f"more nights: it has only {len(baseline.residuals)}"
    if is_shared:
        return "a quieter machine, or always the same one: its noise is shared with the host's other series"
    ratio, freedom = fleeting_ratio(nights, baseline)
    if not freedom:
        return "more repeats, or a quieter machine: three or more repeats would tell which"
    if ratio >= 0.5:
        return "more repeats: most of its noise lies between the repeats of one night"
    return "a quieter machine: its repeats agree, and the noise lasts the whole night"
