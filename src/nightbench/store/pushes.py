"""Runs that were measured elsewhere: who sent them, and whether one was sent before."""

from datetime import datetime
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.run.series import Place
from nightbench.store.sql import execute


class Earlier(NamedTuple):
    run_id: str
    pushed_at: datetime


def dags_of(connection: Connection, suite: str) -> list[str]:
    """Those that have run it."""
    return [dag_id for (dag_id,) in execute(connection, "pushes.dags", suite=suite)]


def last_night(connection: Connection, suite: str) -> str | None:
    """The latest run that nightbench measured from the suite as it is written."""
    return next((run_id for (run_id,) in execute(connection, "pushes.last_night", suite=suite)), None)


def earlier(connection: Connection, fingerprint: str) -> Earlier | None:
    rows = execute(connection, "pushes.earlier", fingerprint=fingerprint)
    return Earlier(*rows[0]) if rows else None


def at_the_same_time(connection: Connection, suite: str, place: Place, at: datetime) -> str | None:
    names = dict(zip(("target", "host", "case"), place, strict=True))
    rows = execute(connection, "pushes.at_the_same_time", suite=suite, at=at, **names)
    return rows[0][0] if rows else None


def free_start(connection: Connection, suite: str, at: datetime) -> datetime:
    """`at`, or within a second after it, since judging tells a suite's runs apart by their starts."""
    start: datetime = execute(connection, "pushes.free_start", suite=suite, at=at)[0][0]
    return start


def record(
    connection: Connection,
    run_id: str,
    fingerprint: str,
    measured_at: datetime | None,
    by: str,
    now: datetime,
) -> None:
    known = {"fingerprint": fingerprint, "measured_at": measured_at, "by": by, "now": now}
    execute(connection, "pushes.record", run_id=run_id, **known)


def states(connection: Connection, run_id: str) -> dict[str, int]:
    """How many series have each verdict."""
    return dict(execute(connection, "pushes.states", run_id=run_id))
