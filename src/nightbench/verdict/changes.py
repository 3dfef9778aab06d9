"""Finds the steps and drifts in a whole history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nightbench.suite.metrics import DEFAULT_MIN_CHANGE
from nightbench.verdict.scale import Floats, Scale, check_min_change
from nightbench.verdict.segments import WINDOW, Move, fit_levels
from nightbench.verdict.student import t_quantile

_OVERLAP = 60


@dataclass(frozen=True)
class Change:
    """A lasting change of level. Sizes are signed shares of `before` (0.05 is +5%), or None from zero."""

    index: int
    """The first point at the new level; for a drift, roughly where it first shows."""
    kind: Literal["step", "drift"]
    before: float
    after: float
    size: float | None
    size_low: float | None
    size_high: float | None
    """With `size_low`, the 95% interval of the size."""

    @classmethod
    def of(cls, move: Move, index: int, scale: Scale) -> "Change":
        shift = move.after - move.before
        margin = t_quantile(move.freedom, 0.975) * move.error
        return cls(
            index,
            "drift" if move.is_ramp else "step",
            scale.value(move.before),
            scale.value(move.after),
            *(scale.size(move.before, shift + side) for side in (0, -margin, margin)),
        )

    def describe(self) -> str:
        """For example "+5.1% (+4.2% to +6.0%)"."""
        if self.size is None:
            return f"from 0 to {self.after:.6g}"
        return f"{self.size:+.1%} ({self.size_low:+.1%} to {self.size_high:+.1%})"


def find_changes(
    values: Sequence[float | None] | Floats, *, min_change: float = DEFAULT_MIN_CHANGE
) -> list[Change]:
    """The changes in `values`, oldest first; each `index` is a position in `values`.

    None, NaN and infinite values are missing nights. A level must last three points to count.
    A history of over 365 points is read in overlapping windows, so time grows in step with its length.
    """
    check_min_change(min_change)
    numbers = np.asarray(values, dtype=float)
    positions = np.flatnonzero(np.isfinite(numbers))
    changes: list[Change] = []
    start = done = 0
    while done < len(positions):
        window = positions[start : start + WINDOW]
        scale = Scale.of(numbers[window])
        moves = fit_levels(scale.levels(numbers[window])).moves
        # The next window sees the end of this one with more nights after it.
        trusted = len(window) if start + WINDOW >= len(positions) else WINDOW - _OVERLAP
        while any(abs(move.start - trusted) <= 3 for move in moves) and trusted < len(window):
            trusted += 1
        for move in moves:
            is_new = done <= start + move.start < start + trusted
            if is_new and scale.matters(move.before, move.after - move.before, min_change):
                changes.append(Change.of(move, int(window[move.start]), scale))
        done = start + trusted
        start = done - _OVERLAP
    return changes
