"""Series, their points and the verdicts on them, as the pages read them."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from nightbench.run.executions import median
from nightbench.run.record import RunRecord
from nightbench.run.series import Sensitivity
from nightbench.store.pages_runs import Scope
from nightbench.tabular.units import in_unit

# Most important first.
STATES = (
    "regressed",
    "failed",
    "broken",
    "skipped",
    "suspect",
    "faint",
    "drifting",
    "changed",
    "improved",
    "accepted",
    "stable",
    "not judged",
    "ended",
)
LAPSES = ("failed", "broken", "skipped", "ended")
"""The states of a series that its suite has since run without."""
TOO_NOISY = "too noisy"
"""Chosen and counted like a state, though each such series has one of those too."""
SPARKLINE_POINTS = 40


class Band(NamedTuple):
    level: float
    low: float
    high: float


class Reading(NamedTuple):
    """A series, one of its points, and the verdict on that point."""

    id: int
    suite: str
    target: str
    host: str
    benchmark: str
    case: str
    metric: str
    labels: str
    kind: str
    params: Mapping[str, str]
    unit: str | None
    better: str | None
    judged: bool
    execution_id: int
    measured_at: datetime
    value: float
    low: float
    high: float
    repeats: int
    state: str
    reason: str | None
    band: Band | None
    change_at: datetime | None
    size: float | None
    """Of the change that the verdict names."""
    sensitivity: Sensitivity

    @property
    def offset(self) -> float | None:
        """This point against the baseline, as a share of it."""
        return (
            (self.value - self.band.level) / abs(self.band.level) if self.band and self.band.level else None
        )


class DatedPoint(NamedTuple):
    measured_at: datetime
    execution_id: int
    value: float
    low: float
    high: float
    baseline: bool
    build: str
    revision: str | None
    revision_tag: str | None


class VerdictRow(NamedTuple):
    state: str
    disturbed: bool
    confirmation: str | None
    band: Band | None


class Sibling(NamedTuple):
    id: int
    target: str
    host: str
    kind: str


def factor(unit: str | None, wanted: str | None) -> float:
    """Verdicts keep the unit of their night, while points follow the series."""
    return in_unit(1.0, unit, wanted) or 1.0


def _band(stored: Sequence[Any], wanted: str | None) -> Band | None:
    level, low, high, unit = stored
    if not all(value is not None and math.isfinite(value) for value in (level, low, high)):
        return None
    times = factor(unit, wanted)
    return Band(level * times, low * times, high * times)


def _reading(row: Sequence[Any]) -> Reading:
    return Reading._make((*row[:21], _band(row[21:25], row[10]), *row[25:27], Sensitivity(*row[27:30])))


def search(
    scope: Scope,
    *,
    text: str = "",
    suite: str | None = None,
    state: str | None = None,
    finding: int | None = None,
    ids: Sequence[int] | None = None,
    most: int | None = None,
    skip: int = 0,
) -> tuple[list[Reading], dict[str, int]]:
    """Series that hold every word of `text`, most important first, and how many there are in each state."""
    # Without what a page puts between the parts of a name, and where it shortens one.
    words = filter(None, (word.strip(":,()·") for word in text.replace("…", " ").split()))
    patterns = ["%" + re.sub(r"[\\%_]", r"\\\g<0>", word) + "%" for word in words]
    chosen = {"patterns": patterns, "suite": suite, "state": state, "finding": finding, "ids": ids}
    rows = scope.rows(
        "pages_series.search", states=list(STATES), noisy=TOO_NOISY, most=most, skip=skip, **chosen
    )
    return [_reading(row) for row in rows], rows[0][-1] if rows else {}


def of_run(scope: Scope, run: RunRecord) -> list[Reading]:
    """The judged series."""
    return [_reading(row) for row in scope.rows("pages_series.of_run", run_id=run.run_id)]


def of_case(scope: Scope, run: RunRecord, execution_id: int) -> list[Reading]:
    """Every metric, most important first."""
    chosen = {"id": execution_id, "run_id": run.run_id, "at": run.started_at}
    rows = scope.rows("pages_series.of_case", states=list(STATES), **chosen)
    return [_reading((*row[:15], median(row[15]), *row[16:])) for row in rows]


def judged_count(scope: Scope, runs: Sequence[RunRecord]) -> tuple[int, int]:
    """How many series that can fail a case these runs measured, and how many of those had a baseline."""
    (measured,), (judged,) = scope.rows("pages_series.judged_count", run_ids=[run.run_id for run in runs])
    return measured, judged


def recent(scope: Scope, ids: Sequence[int], until: datetime | None = None) -> dict[int, list[float]]:
    """The values for a sparkline, oldest first."""
    rows = scope.rows("pages_series.recent", ids=list(ids), until=until, most=SPARKLINE_POINTS)
    return {number: values[::-1] for number, values in rows}


def lapse(scope: Scope, series: Reading) -> int | None:
    """The id of the execution that last gave it no point, if none has since."""
    return next((number for (number,) in scope.rows("pages_series.lapse", id=series.id)), None)


def siblings(scope: Scope, series: Reading) -> list[Sibling]:
    return [Sibling(*row) for row in scope.rows("pages_series.siblings", id=series.id)]


def points(scope: Scope, ids: Sequence[int], most: int) -> dict[int, list[DatedPoint]]:
    """The latest `most` of each series, oldest first."""
    found: dict[int, list[DatedPoint]] = {number: [] for number in ids}
    for number, *point in scope.rows("pages_series.points", ids=list(ids), most=most):
        found[number].append(DatedPoint(*point))
    return found


def verdicts(scope: Scope, series: Reading, since: datetime) -> dict[datetime, VerdictRow]:
    """By the start of their runs, oldest first."""
    rows = scope.rows("pages_series.bands", id=series.id, since=since)
    return {row[0]: VerdictRow(row[1], row[2], row[3], _band(row[4:], series.unit)) for row in rows}


def set_ups(scope: Scope, execution_ids: Sequence[int]) -> list[tuple[int, Mapping[str, Any]]]:
    """The machine's facts at the first of these executions, and at each where they may have changed."""
    return [(number, facts) for number, facts in scope.rows("pages_series.set_ups", ids=list(execution_ids))]
