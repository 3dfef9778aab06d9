"""A forest plot: each row's change and its interval, on an axis that the rows of a table share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nightbench.presentation.wording import share

_REACHES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5, 10)
# One vague interval must not squeeze all changes into the middle.
_MOST_BEYOND_CHANGES = 3
_ROOM_FOR_A_LABEL = 20


@dataclass(frozen=True)
class Row:
    verdict: str
    cells: Mapping[str, str]
    """By their titles."""
    size: float | None
    """With `interval`, as signed shares."""
    interval: tuple[float | None, float | None] | None
    """An end of None is unbounded."""
    better: str | None
    executions: Mapping[str, int | None] = field(default_factory=dict)
    """What the cells of these titles lead to."""
    note: str = ""


class Drawn(NamedTuple):
    """In percent of the plot's width. What lies beyond the axis is at 0 or 100."""

    point: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Forest:
    rows: Sequence[tuple[Row, Drawn]]
    zero: float
    ends: tuple[str, str]
    """The labels of the axis."""
    margin: tuple[float, float] | None


def forest(rows: Sequence[Row], margin: float | None = None) -> Forest:
    changes = [row.size for row in rows if row.size is not None]
    bounds = [end for row in rows for end in row.interval or () if end is not None]
    needed = max([1.5 * (margin or 0), *map(abs, changes)])
    wanted = min(max([needed, *map(abs, bounds)]), _MOST_BEYOND_CHANGES * max(needed, _REACHES[2]))
    right = next((reach for reach in _REACHES if reach > wanted), _REACHES[-1])
    left = min(right, 1)  # nothing falls by more than all of it

    def place(size: float | None, unbounded: float = 0) -> float:
        if size is None:
            return unbounded
        return round(min(max(100 * (size + left) / (left + right), 0), 100), 2)

    def drawn(row: Row) -> Drawn:
        interval = row.interval and (place(row.interval[0]), place(row.interval[1], 100))
        return Drawn(None if row.size is None else place(row.size), interval)

    ends = (f"-{share(left)}" if place(0) > _ROOM_FOR_A_LABEL else "", f"+{right:.0%}")
    band = (place(-margin), place(margin)) if margin else None
    return Forest([(row, drawn(row)) for row in rows], place(0), ends, band)
