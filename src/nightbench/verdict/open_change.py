"""Follows a confirmed change from night to night, until it is undone."""

import math
from dataclasses import replace

import numpy as np

from nightbench.verdict.baseline import MIN_BASELINE, Nights
from nightbench.verdict.changes import Change
from nightbench.verdict.nights import OpenChange
from nightbench.verdict.scale import LEAST_NOISE, median, median_variance
from nightbench.verdict.segments import MIN_RAMP, MIN_SEGMENT, Move, spread

_NIGHTS_IN_SIZE = 30
_LONGEST_RETURN = 15


def undone_from(nights: Nights, opened: OpenChange, min_change: float) -> int | None:
    """The position from which the series is back at its old level, or beyond it; None if it is not."""
    first = nights.position(opened.change.index)
    before, after = nights.scale.level(opened.change.before), nights.scale.level(opened.change.after)
    sign, noise = math.copysign(1, after - before), _noise(nights, opened)
    latest = range(max(first, len(nights) - _LONGEST_RETURN), len(nights))
    shifts = np.array([nights.night_level(position) for position in latest]) - before
    for length in range(1, len(shifts) + 1):
        left = sign * median(shifts[-length:])
        error = noise * math.sqrt(median_variance(length))
        is_back = left < 2.5 * error or not nights.scale.matters(before, sign * left, min_change)
        # A change seen on only a night or two is let go more easily than one that has lasted.
        needed = 4.0 if len(nights) - length - first >= MIN_SEGMENT else 2.0
        has_left = abs(after - before) - left > max(needed * error, abs(after - before) / 2)
        if is_back and has_left and sign * shifts[-1] < abs(after - before) / 2:
            return len(nights) - length
    # A slow return drags the change's size along with it, so no night ever stands out.
    left = sign * median(shifts) if len(shifts) == _LONGEST_RETURN else math.inf
    has_faded = left < math.inf and (
        left <= 0 or not nights.scale.matters(before, 2 * sign * left, min_change)
    )
    return latest.start if has_faded else None


def brought_up_to_date(nights: Nights, opened: OpenChange) -> OpenChange:
    """The same change with the size and kind that its nights now show."""
    first = nights.position(opened.change.index)
    since, kind = max(first, nights.position(opened.level_since)), opened.change.kind
    for move in nights.fit.moves:
        if move.end >= first:
            since = max(since, min(move.end, len(nights) - MIN_RAMP // 2) if move.is_ramp else move.start)
        if move.start <= first + MIN_RAMP and move.end >= first:
            kind = "drift" if move.is_ramp else "step"
    levels = np.array([nights.night_level(at) for at in range(since, len(nights))[-_NIGHTS_IN_SIZE:]])
    if len(levels) < MIN_SEGMENT:
        return opened
    before, after = nights.scale.level(opened.change.before), median(levels)
    if (after > before) != (opened.change.after > opened.change.before):
        return opened
    error = _noise(nights, opened) * math.sqrt(median_variance(len(levels)) + 1 / opened.baseline.nights)
    move = Move(since, since, before, after, error, opened.baseline.nights + len(levels) - 2)
    change = replace(
        Change.of(move, opened.change.index, nights.scale), kind=kind, before=opened.change.before
    )
    return OpenChange(change, opened.baseline, nights.numbers[since])


def _noise(nights: Nights, opened: OpenChange) -> float:
    """The baseline's noise, or the new level's if that is rougher."""
    noise = opened.baseline.noise / (nights.scale.unit or opened.baseline.level)
    earlier = nights.levels[nights.position(opened.change.index) : -1][-_NIGHTS_IN_SIZE:]
    if len(earlier) >= MIN_BASELINE:
        noise = max(noise, spread(np.diff(earlier)) / math.sqrt(2))
    return max(noise, LEAST_NOISE)
