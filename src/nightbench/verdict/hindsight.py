"""Drifts, and steps that only many nights show."""

from dataclasses import replace

from nightbench.verdict.baseline import LEVEL_NIGHTS, Baseline, Nights
from nightbench.verdict.scale import median
from nightbench.verdict.segments import MIN_RAMP, MIN_SEGMENT, Move, fit_levels

_OLDEST_STEP = 45


def latest_move(
    nights: Nights, baseline: Baseline, listed_until: int | None, min_change: float
) -> Move | None:
    """The last move since the present level began, if it matters and has not been listed. It may be long over."""
    since = nights.floor if listed_until is None else max(nights.floor, nights.position(listed_until))
    if not _may_have_moved(nights, baseline, since, min_change):
        return None
    positions = nights.calm[nights.calm.searchsorted(nights.floor) :]
    for move in fit_levels(nights.levels[positions]).moves[-1:]:
        start, end = int(positions[move.start]), int(positions[move.end])
        if end > since and nights.scale.matters(move.before, move.after - move.before, min_change):
            return replace(move, start=start, end=end)
    return None


def drift_so_far(nights: Nights, baseline: Baseline, since: int) -> Move | None:
    """None once its last third has gone no further, or another level has begun."""
    start = nights.position(since)
    if start < nights.floor or len(nights) - start < 2:
        return None
    lately = nights.levels[-max(2 * MIN_RAMP, (len(nights) - start) // 3) :]
    earlier, later = median(lately[: len(lately) // 2]), median(lately[len(lately) // 2 :])
    before = median(nights.levels[max(start - LEVEL_NIGHTS, nights.floor) : start + 1])
    if (later - earlier) * (later - before) <= 0 or abs(later - earlier) < baseline.scatter / len(
        lately
    ) ** 0.5:
        return None
    after, error = (
        median(nights.levels[-MIN_RAMP // 2 :]),
        baseline.noise * (2 / MIN_RAMP + 1 / LEVEL_NIGHTS) ** 0.5,
    )
    return Move(start, len(nights) - 1, before, after, error, baseline.freedom)


def is_current(nights: Nights, move: Move) -> bool:
    age = len(nights) - move.end
    return age <= (max(MIN_RAMP, (move.end - move.start) / 3) if move.is_ramp else _OLDEST_STEP)


def _may_have_moved(nights: Nights, baseline: Baseline, since: int, min_change: float) -> bool:
    """A fit costs as much as the rest of ten judgements, so it waits until two stretches differ."""
    levels = nights.levels[since:]
    for count in (MIN_SEGMENT, LEVEL_NIGHTS):
        if len(levels) >= 2 * count:
            first = median(levels[: min(len(levels) - count, 2 * LEVEL_NIGHTS)])
            shift = median(levels[-count:]) - first
            if abs(shift) > 6 * baseline.noise / count**0.5 and nights.scale.matters(
                first, shift, min_change
            ):
                return True
    return False
