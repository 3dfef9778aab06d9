"""What judging reads of a suite's past, and the verdicts that it leaves."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from psycopg2.extensions import connection as Connection

from nightbench.run.executions import median
from nightbench.run.record import RunRecord
from nightbench.run.series import Place
from nightbench.store.copying import copy_rows
from nightbench.store.sql import execute
from nightbench.tabular.units import Better
from nightbench.verdict.scale import Floats, Numbers

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # Postgres's own
_MICROSECOND = timedelta(microseconds=1)
_PACKED = np.dtype([("night", ">i8"), ("value", ">f8")])


def night_of(started_at: datetime) -> int:
    """A run's place among its suite's runs. Unlike a build number, it holds for runs that are imported later."""
    return (started_at - _EPOCH) // _MICROSECOND


def start_of(night: int) -> datetime:
    return _EPOCH + night * _MICROSECOND


class Standing(NamedTuple):
    loaded: bool = False
    """And not forgotten."""
    superseded: bool = False
    """A later run has been judged."""


class Measured(NamedTuple):
    """A judged series' point in one run."""

    id: int
    execution_id: int
    target: str
    host: str
    benchmark: str
    case: str
    metric: str
    labels: str
    kind: str
    unit: str | None
    better: Better
    min_change: float
    value: float

    @property
    def place(self) -> Place:
        return self.target, self.host, self.case


class Past(NamedTuple):
    nights: Numbers
    values: Floats
    disturbed: set[int]
    memory: str | None
    """JSON, from the last earlier verdict, in `memory_unit`."""
    memory_unit: str | None
    accepted_from: int | None


class Verdict(NamedTuple):
    """The columns of the table `verdicts`, which describes them."""

    series_id: int
    execution_id: int
    value: float
    unit: str | None
    state: str
    reason: str
    disturbed: bool
    confirmation: str | None = None
    remeasure: bool = False
    recovered: bool = False
    level: float | None = None
    low: float | None = None
    high: float | None = None
    noise: float | None = None
    change_at: datetime | None = None
    before: float | None = None
    after: float | None = None
    size: float | None = None
    size_low: float | None = None
    size_high: float | None = None
    sensitivity: float | None = None
    sensitivity_nights: int | None = None
    advice: str | None = None
    memory: bytes | None = None


def standing(connection: Connection, run_id: str) -> Standing:
    return next(map(Standing._make, execute(connection, "verdicts.standing", run_id=run_id)), Standing())


def measured(connection: Connection, run_id: str) -> list[Measured]:
    return [Measured(*row) for row in execute(connection, "verdicts.measured", run_id=run_id)]


def histories(connection: Connection, ids: Sequence[int], before: datetime, most: int) -> dict[int, Past]:
    found = {}
    for series, packed, memory, unit, since, accepted_at, disturbed in execute(
        connection, "verdicts.histories", ids=list(ids), before=before, most=most
    ):
        points = np.frombuffer(packed or b"", _PACKED)
        # Imported runs may share a time, and then only one of them counts.
        nights, firsts = np.unique(points["night"].astype(np.int64), return_index=True)
        # Whoever accepts a level also accepts the conditions that it was measured under.
        unusual = {night_of(at) for at in disturbed if not (since and since <= at <= accepted_at)}
        values = points["value"][firsts].astype(float)
        found[series] = Past(nights, values, unusual, memory, unit, since and night_of(since))
    return found


def remeasurements(
    connection: Connection, run: RunRecord, ids: Sequence[int], most_runs: int
) -> dict[int, dict[int, list[float]]]:
    """By series and earlier night: the median of each `confirm` execution, in their order."""
    found: dict[int, dict[int, list[float]]] = {}
    chosen = {"suite": run.suite, "before": run.started_at, "ids": list(ids), "most": most_runs}
    for series, at, repeats in execute(connection, "verdicts.remeasured", **chosen):
        found.setdefault(series, {}).setdefault(night_of(at), []).append(median(repeats))
    return found


def repeats(
    connection: Connection, ids: Sequence[int], before: datetime, most: int
) -> dict[int, dict[int, list[float]]]:
    """By series and earlier night, where there were three or more."""
    found: dict[int, dict[int, list[float]]] = {}
    for series, at, values in execute(
        connection, "verdicts.repeats", ids=list(ids), before=before, most=most
    ):
        found.setdefault(series, {})[night_of(at)] = values
    return found


def runs_until(connection: Connection, run: RunRecord) -> dict[int, str]:
    """The ids of the suite's runs that count, and of this one, by night and in order."""
    rows = execute(connection, "verdicts.runs", suite=run.suite, run_id=run.run_id, at=run.started_at)
    return {night_of(at): run_id for at, run_id in rows}


def replace_verdicts(connection: Connection, run: RunRecord, verdicts: Iterable[Verdict]) -> None:
    execute(connection, "verdicts.clear", run_id=run.run_id)
    copy_rows(
        connection,
        "nightbench_data.verdicts",
        ("run_id", "started_at", "baseline", *Verdict._fields),
        [(run.run_id, run.started_at, run.baseline, *verdict) for verdict in verdicts],
    )


def fail_cases(connection: Connection, run_id: str, reasons: Mapping[int, str], status: str) -> None:
    """Makes these executions the only ones of the run that a regression fails. A running run awaits `confirm`."""
    ids, texts = list(reasons), list(reasons.values())
    execute(connection, "verdicts.fail_cases", run_id=run_id, ids=ids, reasons=texts, status=status)
