"""What happened in a period, and which weeks' digests have been sent."""

from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.run.findings import SeriesChange
from nightbench.store.pages_runs import Scope
from nightbench.store.sql import execute


class Event(NamedTuple):
    """What became of some series of a finding."""

    kind: Literal["recovered", "accepted", "ended", "improved"]
    finding_id: int
    suite: str
    at: datetime
    series: int
    accepted_by: str | None
    note: str | None
    largest: SeriesChange


class Sending(NamedTuple):
    suite: str
    channel: str
    week: date


def run_counts(scope: Scope, since: datetime) -> dict[str, dict[str, int]]:
    """By suite and status."""
    found: dict[str, dict[str, int]] = {suite: {} for suite in scope.suites}
    for suite, status, count in scope.rows("digests.runs", since=since):
        found[suite][status] = count
    return found


def events(scope: Scope, since: datetime) -> list[Event]:
    """The largest first."""
    rows = scope.rows("digests.events", since=since)
    return [Event._make((*row[:7], SeriesChange(*row[7:]))) for row in rows]


def claim(connection: Connection, sending: Sending, now: datetime) -> datetime | None:
    """Where its period begins: a week ago, or at the last one if that is earlier. None if the week has had it."""
    week_ago = now - timedelta(days=7)
    rows = execute(connection, "digests.claim", now=now, **sending._asdict())
    return min(rows[0][0] or week_ago, week_ago) if rows else None


def release(connection: Connection, sending: Sending) -> None:
    execute(connection, "digests.release", **sending._asdict())
