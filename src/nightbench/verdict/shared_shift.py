"""How far all series of one host move together from night to night, as on a pool of unequal runners."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nightbench.verdict.baseline import LEVEL_NIGHTS, RECENT, Baseline, Nights, residuals_of
from nightbench.verdict.nights import History
from nightbench.verdict.scale import Floats, Numbers, median

_LEAST_SERIES = 8
_RUNS = RECENT + 2 * LEVEL_NIGHTS
_SERIES_AT_ONCE = 500
_LEAST_EXPLAINED = 0.2
"""Of a series' variance. A median of series that share nothing explains under half as much."""


@dataclass(frozen=True)
class SharedShift:
    numbers: Numbers
    levels: Floats
    """In logarithms, and more is worse."""

    def part_in(
        self, nights: Nights, baseline: Baseline, start: int, worse: int
    ) -> tuple[Floats, Floats] | None:
        """Its part in the baseline's residuals and in the nights from `start`; None if the series has little."""
        if not worse or nights.scale.unit is not None:
            return None
        at = np.minimum(self.numbers.searchsorted(nights.numbers), len(self.numbers) - 1)
        levels = worse * self.levels[at]
        before, present = levels[baseline.positions], int((baseline.positions >= nights.floor).sum())
        shared, own = residuals_of(before, present), baseline.residuals
        together, alone = float(shared @ own), float(shared @ shared)
        if together <= 0 or together**2 < _LEAST_EXPLAINED * alone * float(own @ own):
            return None
        share = min(together / alone, 3.0)
        return share * shared, share * (levels[start:] - median(before[-min(present, LEVEL_NIGHTS) :]))


def shared_shift(series: Sequence[tuple[History, int]]) -> SharedShift | None:
    """Of the series that one host measured tonight, each with its `worse_sign`."""
    series = [(history, worse) for history, worse in series if worse]
    if len(series) < _LEAST_SERIES:
        return None
    numbers = np.unique(np.concatenate([history.numbers[-_RUNS:] for history, _ in series]))[-_RUNS:]
    some = (series[at : at + _SERIES_AT_ONCE] for at in range(0, len(series), _SERIES_AT_ONCE))
    surprises = np.concatenate([_surprises(each, numbers) for each in some])
    enough = (~np.isnan(surprises)).sum(axis=0) >= _LEAST_SERIES
    levels = [0.0]
    for surprise in np.where(enough, _medians(surprises.T), 0.0)[1:].tolist():
        levels.append(statistics.median(levels[-LEVEL_NIGHTS:]) + surprise)
    return SharedShift(numbers, np.array(levels))


def _surprises(series: Sequence[tuple[History, int]], numbers: Numbers) -> Floats:
    """By series and run: how much worse it was than in the 15 runs before."""
    grid = np.full((len(series), LEVEL_NIGHTS + len(numbers)), np.nan)
    for row, (history, _) in enumerate(series):
        first = history.numbers.searchsorted(numbers[0])
        grid[row, LEVEL_NIGHTS + numbers.searchsorted(history.numbers[first:])] = history.values[first:]
    grid = np.log(np.where((grid > 0) & (grid < np.inf), grid, np.nan))
    grid *= np.array([worse for _, worse in series])[:, None]
    usual = _medians(sliding_window_view(grid[:, :-1], LEVEL_NIGHTS, axis=1))
    return np.asarray(grid[:, LEVEL_NIGHTS:] - usual)


def _medians(values: Floats) -> Floats:
    """Along the last axis, leaving out NaN. Many times quicker than `nanmedian`."""
    ordered = np.sort(values, axis=-1)
    counts = (~np.isnan(ordered)).sum(axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, -1) for at in (np.maximum(counts - 1, 0) // 2, counts // 2))
    return np.asarray((low + high)[..., 0] / 2)
