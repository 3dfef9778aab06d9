"""Reads a suite's past as it was at one run."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.run.executions import Execution
from nightbench.run.series import Identity, Series
from nightbench.store.sql import execute, named_rows

RECENT_POINTS = 7


class Build(NamedTuple):
    run_id: str
    number: int | None
    name: str
    started_at: datetime
    baseline: bool
    loaded: bool = False
    """Whether its executions are in the database."""
    revision: str | None = None
    revision_tag: str | None = None
    forgotten: bool = False


class Point(NamedTuple):
    """The median of a run's repeats, and their extremes."""

    run_id: str
    value: float
    low: float
    high: float


class Latest(NamedTuple):
    """A judged series, and its newest point up to the run."""

    series: Series
    usual: float | None
    """The median of the `RECENT_POINTS` before the run, experiments aside."""
    measured_at: datetime
    point: Point


def builds_up_to(connection: Connection, run_id: str, most: int) -> list[Build]:
    """Oldest first, ending with this run. Empty if the database does not know it."""
    return [Build(*row) for row in reversed(execute(connection, "trends.builds", run_id=run_id, most=most))]


def latest_points(connection: Connection, run_id: str) -> list[Latest]:
    rows = execute(connection, "trends.latest", run_id=run_id, recent=RECENT_POINTS)
    return [Latest(Series(Identity(*r[:7]), *r[7:14]), r[14], r[15], Point(*r[16:])) for r in rows]


def points_in(connection: Connection, ids: Sequence[int], builds: Sequence[Build]) -> dict[int, list[Point]]:
    """Oldest first, as `builds` are."""
    found: dict[int, list[Point]] = {number: [] for number in ids}
    wanted = {build.run_id for build in builds}
    first, last = builds[0].started_at, builds[-1].started_at
    for number, *point in execute(connection, "trends.points", ids=list(ids), first=first, last=last):
        if point[0] in wanted:
            found[number].append(Point(*point))
    return found


def cases_of(connection: Connection, builds: Sequence[Build]) -> list[Execution]:
    rows = named_rows(connection, "trends.cases", run_ids=[build.run_id for build in builds])
    return [Execution(**row) for row in rows]
