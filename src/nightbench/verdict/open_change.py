"""Follows a confirmed change from night to night, until it is undone."""

import math
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from nightbench.verdict.baseline import LEVEL_NIGHTS, RECENT, Nights
from nightbench.verdict.changes import Change
from nightbench.verdict.nights import OpenChange
from nightbench.verdict.scale import LEAST_NOISE, Floats, median, median_variance
from nightbench.verdict.segments import MIN_SEGMENT, Move

_LONGEST_WAIT = 12


@dataclass(frozen=True)
class Return:
    """The latest nights are at the level from before a change, or beyond it."""

    start: int
    needed: int
    """Nights."""
    is_proven: bool
    is_first: bool
    """The series has not been back before, so three executions are proof."""


def ends_of(nights: Nights, change: Change) -> tuple[float, float]:
    """Its levels before and after, on the scale of these nights."""
    return nights.scale.level(change.before), nights.scale.level(change.after)


def return_from(nights: Nights, opened: OpenChange, least: float) -> Return | None:
    """What is left of the change may be as large as `least`, if that is under half of it."""
    before, after = ends_of(nights, opened.change)
    shift = after - before
    if not shift or (nights.levels[-1] - before) / shift >= 0.5:
        return None
    first = max(nights.position(opened.level_since), len(nights) - RECENT)
    shares = (nights.levels[first:] - before) / shift
    spells = [len(list(same)) for is_back, same in groupby((shares < 0.5).tolist()) if is_back]
    if not spells:
        return None
    length = spells.pop()
    latest = shares[-min(length, _LONGEST_WAIT) :]
    left = median(latest) * abs(shift)
    noise, lately = _noise(nights, opened), nights.baseline(len(nights) - 1)
    is_noise = left < 2.5 * min(noise, 1.5 * lately.scatter if lately else noise) * math.sqrt(
        median_variance(len(latest))
    )
    if not is_noise and nights.scale.matters(before, math.copysign(left, shift), least):
        return None
    start, is_first = len(nights) - length, not (spells or opened.has_returned)
    if is_first:
        return Return(start, MIN_SEGMENT, _is_shown_back(nights, opened, start), True)
    # Good spells that came and went are a second mode, which a recovery must outlast.
    needed = (
        _LONGEST_WAIT if opened.has_returned else min(MIN_SEGMENT + max(spells) + len(spells), _LONGEST_WAIT)
    )
    return Return(start, needed, length >= needed, False)


def nights_back(nights: Nights, opened: OpenChange) -> int:
    """How many nights, up to tonight, are nearer the level from before the change than its own."""
    are_back = _are_back(nights, opened, nights.levels[nights.position(opened.level_since) :])
    return int(np.logical_and.accumulate(are_back[::-1]).sum())


def has_not_held(nights: Nights, opened: OpenChange) -> bool:
    """For a change that is no regression. Whatever is left of it must be proven anew."""
    count = nights_back(nights, opened)
    return _is_shown_back(nights, opened, len(nights) - count) or 2 * count >= nights.age(opened.level_since)


def level_reached(nights: Nights, opened: OpenChange) -> int:
    """The first night at the change's own level. Those that overshot it would make a false baseline."""
    since = nights.position(opened.level_since)
    return nights.number(since + int(_are_at_its_level(nights, opened, nights.levels[since:]).argmax()))


def brought_up_to_date(nights: Nights, opened: OpenChange, end: int) -> OpenChange:
    """The same change, with the size that the first 15 nights of its level show, up to position `end`."""
    since = nights.position(opened.level_since)
    if not MIN_SEGMENT <= end - since <= LEVEL_NIGHTS:
        return opened
    levels = nights.levels[since:end]
    # Nights that are on their way back, or on to a further step, say nothing about this one.
    levels = levels[_are_at_its_level(nights, opened, levels)]
    return resized(nights, opened, median(levels), len(levels)) if len(levels) >= MIN_SEGMENT else opened


def partly_mended(nights: Nights, opened: OpenChange, since: int, min_change: float) -> OpenChange:
    """At the smaller size that a better level leaves of it, from the night `since`."""
    before, then = ends_of(nights, opened.change)
    levels = nights.levels[nights.position(since) :][-LEVEL_NIGHTS:]
    # Nights at the old level are a second mode, and no measure of what is left.
    levels = levels[(levels - before) * math.copysign(1, then - before) > 2.5 * _noise(nights, opened)]
    if len(levels) < MIN_SEGMENT:
        return opened
    after = median(levels)
    if abs(after - before) >= abs(then - before) or not nights.scale.matters(then, after - then, min_change):
        return opened
    return replace(resized(nights, opened, after, len(levels)), level_since=since)


def resized(nights: Nights, opened: OpenChange, after: float, count: int) -> OpenChange:
    """To the level that `count` nights show."""
    error = _noise(nights, opened) * math.sqrt(median_variance(count) + 1 / opened.baseline.nights)
    before, freedom = nights.scale.level(opened.change.before), max(opened.baseline.nights + count - 2, 1)
    change = Change.of(Move(0, 0, before, after, error, freedom), opened.change.index, nights.scale)
    return replace(opened, change=replace(change, before=opened.change.before))


def is_same_step(nights: Nights, move: Move, change: Change) -> bool:
    before, after = ends_of(nights, change)
    return max(abs(move.before - before), abs(move.after - after)) < abs(after - before) / 2


def _are_back(nights: Nights, opened: OpenChange, levels: Floats) -> NDArray[np.bool_]:
    before, after = ends_of(nights, opened.change)
    return np.abs(levels - before) < np.abs(levels - after)


def _are_at_its_level(nights: Nights, opened: OpenChange, levels: Floats) -> NDArray[np.bool_]:
    before, after = ends_of(nights, opened.change)
    return np.abs(levels - after) < abs(after - before) / 2


def _is_shown_back(nights: Nights, opened: OpenChange, start: int) -> bool:
    """By three executions, in the nights from position `start`."""
    executions = [value for at in range(start, len(nights)) for value in nights.measurements(at)]
    return int(_are_back(nights, opened, np.array(executions)).sum()) >= MIN_SEGMENT


def _noise(nights: Nights, opened: OpenChange) -> float:
    return max(opened.baseline.noise / (nights.scale.unit or opened.baseline.level), LEAST_NOISE)
