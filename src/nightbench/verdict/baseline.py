"""A series' usable nights, and the baseline that they give at any point."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nightbench.verdict.nights import Band, Memory, Night
from nightbench.verdict.scale import LEAST_NOISE, Floats, Scale, finite, median
from nightbench.verdict.segments import MIN_SEGMENT, WINDOW, carry_over, fit_levels, spread

MIN_BASELINE = 5
RECENT = 60
"""The nights that set the level and the noise."""
OUT_OF_LINE = 2.5
"""In noise units. Low enough to catch a step of 5 on its first night; about 1 healthy night in 50."""
_SETTLED = 8
"""A level that nobody confirmed becomes the baseline after this many nights."""
_PRECEDENTS = 120


@dataclass(frozen=True)
class Baseline:
    level: float
    noise: float
    nights: int
    freedom: int
    residuals: Floats
    """Of the nights at `positions`, each against the level of its time."""
    positions: Sequence[int]

    def band(self, scale: Scale) -> Band:
        level, reach = scale.value(self.level), self.reach
        noise = self.noise * (scale.unit or level)
        return Band(
            level, scale.value(self.level - reach), scale.value(self.level + reach), noise, self.nights
        )

    @property
    def reach(self) -> float:
        return OUT_OF_LINE * self.noise * math.sqrt(1 + 1 / self.nights)

    @property
    def carry_over(self) -> float:
        return carry_over(self.residuals[-RECENT:])


class Nights:
    """The last 365 usable points on one scale, with the levels fitted to them."""

    def __init__(self, points: Sequence[Night], memory: Memory) -> None:
        self.points = _usable(points, memory)
        self.numbers = [point.number for point in self.points]
        values = [point.value for point in self.points]
        others = [value for point in self.points if point.remeasured for value in finite(point.remeasured)]
        if memory.open:
            others += [memory.open.change.before, memory.open.change.after]
        self.scale = Scale.of(np.array(values + others or [1.0], dtype=float))
        self.levels = self.scale.levels(np.array(values, dtype=float))
        self.fit = fit_levels(self.levels)
        self.floor = 0 if memory.baseline_from is None else self.position(memory.baseline_from)
        self._calm = np.flatnonzero([not point.disturbed for point in self.points])

    def __len__(self) -> int:
        return len(self.points)

    def position(self, number: int) -> int:
        return bisect_left(self.numbers, number)

    def measurements(self, position: int) -> list[float]:
        """The levels of one night's executions, in the order they ran."""
        later = finite(self.points[position].remeasured)
        return [float(self.levels[position]), *map(self.scale.level, later)]

    def night_level(self, position: int) -> float:
        if not self.points[position].remeasured:
            return float(self.levels[position])
        return median(np.array(self.measurements(position)))

    def baseline(self, end: int) -> Baseline | None:
        """From the undisturbed nights before position `end`; None when they are too few."""
        positions = self._calm[: self._calm.searchsorted(end)][-_PRECEDENTS:]
        first = int(positions.searchsorted(self._level_start(end)))
        if len(positions) < MIN_BASELINE or first == len(positions):
            return None
        levels = self.levels[positions]
        current = levels[first:][-RECENT:]
        level = median(current)
        residuals = levels - self.fit.levels[positions]
        residuals[first:] = levels[first:] - level
        reach = 3 * spread(residuals[-RECENT:])
        correction = float(np.minimum(np.maximum(current - level, -reach), reach).sum()) / len(current)
        residuals[first:] -= correction
        count = min(len(positions), RECENT)
        moves = sum(positions[-count] < move.start <= positions[first] for move in self.fit.moves)
        freedom = max(count - 1 - int(moves) - (0 < first < len(positions) and not moves), 1)
        noise = spread(residuals[-RECENT:]) * math.sqrt(count / freedom)
        noise = max(noise, _tick_noise(levels[-RECENT:]), LEAST_NOISE)
        return Baseline(level + correction, noise, len(current), freedom, residuals, positions.tolist())

    def lasting_residuals(self, baseline: Baseline) -> Floats:
        """The baseline's residuals, less whatever measuring again showed to be a one-off."""
        lasting = baseline.residuals.copy()
        for at, position in enumerate(baseline.positions):
            if self.points[position].remeasured:
                first, *later = self.measurements(position)
                again = lasting[at] + median(np.array(later or [first])) - first
                lasting[at] = min(lasting[at], again, key=abs)
        return lasting

    def _level_start(self, end: int) -> int:
        start = self.floor
        for move in self.fit.moves:
            if move.end <= end - _SETTLED:
                start = max(start, move.end)
            elif move.is_ramp and move.start < end:
                start = max(start, end - _SETTLED)
        return start


def _usable(points: Sequence[Night], memory: Memory) -> list[Night]:
    measured = [point for point in points if point.value is not None and math.isfinite(point.value)]
    for first, last in memory.set_aside:
        measured = [point for point in measured if not first <= point.number <= last]
    # Lasting throttling is a real regression, so the latest disturbed nights still count as evidence.
    evidence_from = measured[-MIN_SEGMENT:][0].number if measured else 0
    if memory.open:
        evidence_from = min(evidence_from, memory.open.change.index)
    return [point for point in measured if not point.disturbed or point.number >= evidence_from][-WINDOW:]


def _tick_noise(levels: Floats) -> float:
    """A coarse timer flickers between two readings, and one tick of it proves nothing."""
    jumps = np.abs(levels[1:] - levels[:-1])
    ticks = jumps[jumps > LEAST_NOISE]
    return 0.4 * float(ticks.min()) if 4 <= len(ticks) < len(jumps) else 0.0
