"""What each series can detect, found by trying steps on its own past nights."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from nightbench.verdict.baseline import Baseline, Nights
from nightbench.verdict.noise import fleeting_ratio
from nightbench.verdict.odds import PROOF, run_odds
from nightbench.verdict.scale import Floats
from nightbench.verdict.segments import MIN_SEGMENT
from nightbench.verdict.shared_shift import SharedShift

SIZES = (
    0.001,
    0.002,
    0.005,
    0.01,
    0.015,
    0.02,
    0.03,
    0.04,
    0.05,
    0.06,
    0.08,
    0.1,
    0.12,
    0.15,
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
)
TOO_NOISY = 0.2
"""A series that cannot show this much guards nothing."""
_CAUGHT = 0.9
"""Of the trials. These nights made the baseline, so the nights to come will do a little worse."""
_YOUNG = 25


@dataclass(frozen=True)
class Sensitivity:
    size: float | None = None
    """The smallest change for the worse that three nights would prove, with no sign; None beyond half."""
    advice: str | None = None
    """What would help, if it is too noisy to guard anything."""


def sensitivity(nights: Nights, worse: int, least: float, shared: SharedShift | None) -> Sensitivity:
    baseline = nights.baseline(len(nights))
    # A series at zero has no shares to speak in.
    if baseline is None or nights.scale.size(baseline.level, 0) is None:
        return Sensitivity()
    part = shared.part_in(nights, baseline, len(nights), worse) if shared else None
    trials = _in_threes(baseline.residuals)
    of_trials = None if part is None else (part[0], _in_threes(part[0]))
    # Its present level may be young, but will not be for long.
    settled = replace(baseline, nights=len(baseline.residuals))

    def is_caught(size: float, sign: int) -> bool:
        runs = trials + _shift(nights, baseline, sign * size)
        each, total = run_odds(runs, settled, sign, of_trials)
        is_large = sign * np.sort(runs)[:, 1] >= abs(_shift(nights, baseline, sign * least)) * (1 - 1e-9)
        return bool(((total > PROOF) & (each[:, 0] > 0) & (each[:, -1] > 0) & is_large).mean() >= _CAUGHT)

    sizes, signs = SIZES[bisect_left(SIZES, least) :], (worse,) if worse else (1, -1)
    at = bisect_left(sizes, True, key=lambda size: all(is_caught(size, sign) for sign in signs))
    size = sizes[at] if at < len(sizes) else None
    if (size or 1) <= max(TOO_NOISY, 2 * least):
        return Sensitivity(size)
    return Sensitivity(size, _advice(nights, baseline, part is not None))


def _in_threes(residuals: Floats) -> Floats:
    return residuals[len(residuals) % MIN_SEGMENT :].reshape(-1, MIN_SEGMENT)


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
