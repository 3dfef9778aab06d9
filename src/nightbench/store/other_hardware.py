"""Series that began because the kind of hardware changed, each beside the one that it took over from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.run.executions import median
from nightbench.store.sql import execute
from nightbench.tabular.units import converts, in_unit

_POINTS_OF_A_LEVEL = 7


class Levels(NamedTuple):
    """The medians of the last points on the old hardware, and of the first on the new."""

    series_id: int
    old_series_id: int
    case: str
    metric: str
    labels: str
    unit: str | None
    better: str | None
    min_change: float
    before: float
    after: float

    @property
    def size(self) -> float | None:
        return (self.after - self.before) / abs(self.before) if self.before else None

    @property
    def is_worse(self) -> bool:
        loss = {"higher": 1, "lower": -1}.get(self.better or "", 0) * (self.before - self.after)
        return loss > self.min_change * abs(self.before)


@dataclass(frozen=True)
class HardwareChange:
    suite: str
    target: str
    host: str
    old_kind: str
    kind: str
    at: datetime
    run_id: str
    """The first on the new hardware."""
    levels: Sequence[Levels]
    """The worst first."""

    @property
    def is_worse(self) -> bool:
        return self.levels[0].is_worse


def hardware_changes(
    connection: Connection,
    suites: Sequence[str],
    *,
    hidden: Sequence[str] = (),
    case: str | None = None,
    since: datetime | None = None,
    run_ids: Sequence[str] = (),
    until: datetime | None = None,
) -> list[HardwareChange]:
    """The latest change of each judged series, worst first. Those that came with `run_ids` may be before `since`."""
    chosen = {"suites": list(suites), "hidden": list(hidden), "case": case, "run_ids": list(run_ids)}
    found: dict[tuple[str, str, str, str, str, datetime, str], list[Levels]] = {}
    for row in execute(
        connection, "series.other_hardware", since=since, until=until, most=_POINTS_OF_A_LEVEL, **chosen
    ):
        unit, (old_unit, old, new) = row[12], row[15:]
        if converts(old_unit, unit):
            before = median(old) * (in_unit(1.0, old_unit, unit) or 1.0)
            found.setdefault(row[:7], []).append(Levels._make((*row[7:15], before, median(new))))
    changes = [
        HardwareChange(*key, sorted(levels, key=lambda each: (not each.is_worse, -abs(each.size or 0))))
        for key, levels in found.items()
    ]
    return sorted(changes, key=lambda change: not change.is_worse)
