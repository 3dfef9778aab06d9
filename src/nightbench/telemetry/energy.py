"""A device's energy over the windows: from its counter where that holds up, else from its power readings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nightbench.telemetry.samples import Flags, Floats, Track
from nightbench.telemetry.windows import TINY_S, Steps, Windows

COUNTER, INTEGRATED = "counter", "integrated"
ROUGH_BELOW_S = 5.0
_DISAGREES_ABOVE = 0.10
_COMPLETE_FROM = 0.99
_IMPOSSIBLE_W = 10_000
_STUCK_AFTER_S = 2.0


@dataclass(frozen=True)
class Energy:
    joules: float | None = None
    method: str | None = None
    flags: tuple[str, ...] = ()
    integrated_j: float | None = None  # the cross-check of a counter


class _Total(NamedTuple):
    joules: float
    covered_s: float


def energy(track: Track, windows: Windows) -> Energy:
    if not windows.duration_s:
        return Energy()
    integrated = _integrated(track, windows)
    counted, is_sound = _counted(track, windows)
    flags = []
    if counted and integrated and integrated.joules and not counted.joules:
        is_sound = is_sound and counted.covered_s < _STUCK_AFTER_S
    if not is_sound:
        counted = None
        flags.append("counter_rejected")
    if counted and integrated and counted.covered_s < integrated.covered_s * _COMPLETE_FROM:
        counted = None
    total = counted or integrated
    if total is None:
        return Energy(flags=tuple(flags))
    if counted and integrated and _disagree(counted, integrated):
        flags.append("counter_disagrees")
    if total.covered_s < windows.duration_s * _COMPLETE_FROM:
        flags.append("incomplete")
    cross_check = round(integrated.joules, 3) if integrated else None
    return Energy(round(total.joules, 3), COUNTER if counted else INTEGRATED, tuple(flags), cross_check)


def _disagree(counted: _Total, integrated: _Total) -> bool:
    """Only over the same, long enough time: both readings lag by a tenth of a second."""
    return (
        integrated.covered_s >= max(ROUGH_BELOW_S, counted.covered_s * _COMPLETE_FROM)
        and abs(counted.joules - integrated.joules) > _DISAGREES_ABOVE * integrated.joules
    )


def _known(track: Track, name: str, windows: Windows) -> tuple[Floats, Steps] | None:
    values, time = track.column(name), track.time
    is_known = values >= 0
    if not is_known.any():
        return None
    return values[is_known], Steps(time[is_known], track.column("interval_s")[is_known], windows)


def _integrated(track: Track, windows: Windows) -> _Total | None:
    known = _known(track, "power_w", windows)
    if known is None:
        return None
    power_w, steps = known
    padded = np.concatenate((power_w[:1], power_w, power_w[-1:]))
    return _total((padded[1:] + padded[:-1]) / 2, steps, ~steps.is_gap, is_exact=False)


def _counted(track: Track, windows: Windows) -> tuple[_Total | None, bool]:
    """The total, and whether the counter only ever rose at a believable rate."""
    known = _known(track, "energy_j", windows)
    if known is None or len(known[0]) < 2:
        return None, True
    counter_j, steps = known
    rise_j, length_s = counter_j[1:] - counter_j[:-1], steps.length_s[1:-1]
    is_absurd = (rise_j < 0) | (rise_j > _IMPOSSIBLE_W * np.maximum(length_s, 1))
    if (is_absurd & (steps.inside_s[1:-1] > 0)).any():
        return None, False
    mean_w = np.where(is_absurd, 0, rise_j) / np.maximum(length_s, TINY_S)
    # The counter runs on through a gap, so only a gap across a window's edge is unknown.
    is_usable = ~steps.is_gap | (steps.inside_s >= steps.length_s - TINY_S)
    return _total(np.concatenate((mean_w[:1], mean_w, mean_w[-1:])), steps, is_usable, is_exact=True), True


def _total(mean_w: Floats, steps: Steps, is_usable: Flags, *, is_exact: bool) -> _Total | None:
    inside_s = steps.inside_s * is_usable
    if not inside_s.any():
        return None
    # Load usually starts and stops with the window, so the mean of a step across its edge would be too low.
    # The whole step beside it, inside the window, is the better guide.
    is_whole = (inside_s > 0) & (inside_s >= steps.length_s - TINY_S)
    guide_w = mean_w.copy()
    guide_w[:-1] = np.where(is_whole[1:] & ~is_whole[:-1], mean_w[1:], guide_w[:-1])
    guide_w[1:] = np.where(is_whole[:-1] & ~is_whole[1:], mean_w[:-1], guide_w[1:])
    joules = guide_w * inside_s
    if is_exact:
        joules = np.minimum(joules, mean_w * steps.length_s)
    return _Total(float(joules.sum()), float(inside_s.sum()))
