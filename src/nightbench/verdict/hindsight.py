"""Drifts, and steps that only many nights show."""

from nightbench.verdict.baseline import LEVEL_NIGHTS, Baseline, Nights
from nightbench.verdict.nights import Memory
from nightbench.verdict.scale import median
from nightbench.verdict.segments import MIN_RAMP, MIN_SEGMENT, Move, fit_levels

_OLDEST_STEP = 45


def latest_move(nights: Nights, baseline: Baseline, memory: Memory, min_change: float) -> Move | None:
    """The last move since the present level began, if it matters and has not been listed. It may be long over."""
    since = (
        nights.floor
        if memory.listed_until is None
        else max(nights.floor, nights.position(memory.listed_until))
    )
    if memory.drift_since is None and not _may_have_moved(nights, baseline, since, min_change):
        return None
    positions = nights.calm[nights.calm.searchsorted(nights.floor) :]
    for move in fit_levels(nights.levels[positions]).moves[-1:]:
        start, end = int(positions[move.start]), int(positions[move.end])
        is_new = end > since or (move.is_ramp and memory.drift_since is not None)
        if is_new and nights.scale.matters(move.before, move.after - move.before, min_change):
            return Move(start, end, move.before, move.after, move.error, move.freedom)
    return None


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
