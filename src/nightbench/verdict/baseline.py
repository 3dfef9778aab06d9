"""A series' usable nights, and the baseline that they give at any point."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from nightbench.verdict.nights import Band, History, Memory
from nightbench.verdict.scale import LEAST_NOISE, MAD_TO_SD, Floats, Numbers, Scale, finite, median
from nightbench.verdict.segments import WINDOW, carry_over, spread

MIN_BASELINE = 5
LEVEL_NIGHTS = 15
"""Few enough to follow a level that wanders."""
RECENT = 60
"""The nights that set the noise, and the level too while it holds still."""
OUT_OF_LINE = 2.3
"""In noise units. Low enough to catch a step of 5 on its first night."""


@dataclass(frozen=True)
class Baseline:
    level: float
    nights: int
    """How many gave the level."""
    residuals: Floats
    """Of the nights at `positions`, each against the level of its time."""
    positions: Numbers
    tick: float
    """The noise of a coarse timer."""
    offsets: Floats | None = None
    """If one level holds for all those nights: each against it."""

    @cached_property
    def noise(self) -> float:
        """A standard deviation, which counts a second mode."""
        noise = spread(self.residuals)
        if self.offsets is not None and (steady := spread(self.offsets)) < 1.15 * noise:
            noise = steady
        noise *= math.sqrt(len(self.residuals) / self.freedom)
        return max(noise, self.tick, LEAST_NOISE)

    @cached_property
    def scatter(self) -> float:
        """That of an ordinary night, lately."""
        return max(MAD_TO_SD * median(np.abs(self.residuals[-RECENT // 2 :])), self.tick, LEAST_NOISE)

    @property
    def freedom(self) -> int:
        return len(self.residuals) - 1

    @property
    def reach(self) -> float:
        return _reach(self.noise, self.nights)

    @property
    def carry_over(self) -> float:
        return carry_over(self.residuals)

    def band(self, scale: Scale) -> Band:
        return band_of(scale, self.level, self.noise, self.nights)


def band_of(scale: Scale, level: float, noise: float, nights: int) -> Band:
    value, reach = scale.value(level), _reach(noise, nights)
    return Band(
        value, scale.value(level - reach), scale.value(level + reach), noise * (scale.unit or value), nights
    )


def _reach(noise: float, nights: int) -> float:
    return OUT_OF_LINE * noise * math.sqrt(1 + 1 / nights)


class Nights:
    """The last 365 usable points on one scale. The present level began at the position `floor`."""

    def __init__(self, history: History, memory: Memory, level_from: int | None = None) -> None:
        usable = np.isfinite(history.values)
        for first, last in memory.set_aside:
            usable &= (history.numbers < first) | (history.numbers > last)
        self.history = history
        self.numbers, values = history.numbers[usable][-WINDOW:], history.values[usable][-WINDOW:]
        again = {n: finite(later) for n, later in history.remeasured.items() if n in self.numbers}
        others = [value for later in again.values() for value in later]
        for each in (*memory.changes, *(each for _, each in memory.recovered)):
            others += [each.change.before, each.change.after]
        self.scale = Scale.of(np.concatenate((values, others)) if others else values)
        self.firsts = self.scale.levels(values)
        self._again = {self.position(n): self.scale.levels(later).tolist() for n, later in again.items()}
        self.levels = self.firsts.copy()
        """Of each night: the median of its executions."""
        for position in self._again:
            self.levels[position] = median(np.array(self.measurements(position)))
        self.floor = 0 if level_from is None else self.position(level_from)
        self.calm = np.arange(len(values))
        if history.disturbed:
            # Lasting throttling is a real regression, whose level is then the one to go by.
            starts = (each.change.index for each in memory.changes if each.listed_since is None)
            since = min(starts, default=self.numbers[-1] + 1)
            disturbed = [number for number in history.disturbed if number < since]
            self.calm = np.flatnonzero(~np.isin(self.numbers, disturbed))
        self._baselines: dict[int, Baseline | None] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    def position(self, number: int) -> int:
        return int(self.numbers.searchsorted(number))

    def number(self, position: int) -> int:
        return int(self.numbers[position])

    def age(self, number: int) -> int:
        """In nights, with that one and tonight, and those that were set aside."""
        return len(self.history.numbers) - int(self.history.numbers.searchsorted(number))

    def measurements(self, position: int) -> list[float]:
        """The levels of one night's executions, in the order they ran."""
        return [float(self.firsts[position]), *self._again.get(position, ())]

    def attempts(self) -> int:
        """Tonight's further executions. Also those that gave no value, or they would be asked for without end."""
        return len(self.history.remeasured.get(self.number(-1), ()))

    def baseline(self, end: int) -> Baseline | None:
        """From the undisturbed nights before position `end`; None when they are too few."""
        if end not in self._baselines:
            self._baselines[end] = self._baseline(self.calm[: self.calm.searchsorted(end)][-RECENT:])
        return self._baselines[end]

    def lasting_residuals(self, baseline: Baseline) -> Floats:
        """The baseline's residuals, less whatever measuring again showed to be a one-off."""
        lasting = baseline.residuals.copy()
        for at, position in enumerate(baseline.positions.tolist()):
            if later := self._again.get(position):
                again = lasting[at] + median(np.array(later)) - self.firsts[position]
                lasting[at] = min(lasting[at], again, key=abs)
        return lasting

    def _baseline(self, positions: Numbers) -> Baseline | None:
        present = self.levels[positions[positions.searchsorted(self.floor) :]]
        if len(positions) < MIN_BASELINE or not len(present):
            return None
        firsts = self.firsts[positions]
        residuals = residuals_of(firsts, len(present))
        level, nights = _steady_level(present, MAD_TO_SD * median(np.abs(residuals)))
        offsets = firsts - level if nights == len(firsts) else None
        return Baseline(level, nights, residuals, positions, _tick_noise(firsts), offsets)


def residuals_of(levels: Floats, present: int) -> Floats:
    """Each night against the median of the 15 around it. The last `present` follow a known step."""
    windows = levels[_windows(len(levels))]
    windows.sort(axis=1)
    width = windows.shape[1]
    residuals = levels - (windows[:, width // 2] + windows[:, (width - 1) // 2]) / 2
    if present < LEVEL_NIGHTS:
        residuals[-present:] = levels[-present:] - median(levels[-present:])
    return np.asarray(residuals)


@cache
def _windows(count: int) -> Numbers:
    width = min(count, LEVEL_NIGHTS)
    return np.clip(np.arange(count) - width // 2, 0, count - width)[:, None] + np.arange(width)


def _steady_level(present: Floats, scatter: float) -> tuple[float, int]:
    """The median of the last 15 nights, or the clipped mean of more where they agree with it."""
    level = median(present[-LEVEL_NIGHTS:])
    if len(present) <= LEVEL_NIGHTS:
        return level, len(present)
    offsets = np.minimum(np.maximum(present - level, -2.5 * scatter), 2.5 * scatter)
    for count in (len(present), RECENT // 2):
        nights = offsets[-count:]
        if abs(offset := float(nights.sum()) / len(nights)) <= 0.6 * scatter:
            return level + offset, len(nights)
    return level, LEVEL_NIGHTS


def _tick_noise(levels: Floats) -> float:
    """A coarse timer flickers between two readings, and one tick of it proves nothing."""
    jumps = np.abs(levels[1:] - levels[:-1])
    ticks = jumps[jumps > LEAST_NOISE]
    return 0.4 * float(ticks.min()) if max(4, len(jumps) / 7) <= len(ticks) < len(jumps) else 0.0
