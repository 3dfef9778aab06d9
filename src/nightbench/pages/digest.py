"""The overview and the last days as one page of Markdown, for people who do not open Airflow."""

import contextlib
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.pages import findings
from nightbench.pages.dags import UnknownDags
from nightbench.pages.morning import morning_of
from nightbench.pages.rendering import moment
from nightbench.pages.visit import Site, Visit
from nightbench.presentation.findings import measures_of
from nightbench.report.rendering import render
from nightbench.store import digests, pages_findings, pages_runs
from nightbench.suite.values import seconds
from nightbench.tabular.dates import read_dates

_MOST_LISTED = 10


def start_of(since: str, now: datetime) -> datetime:
    """`since` is an age with its unit, or a day or time."""
    with contextlib.suppress(NightbenchError, ValueError, OverflowError):
        if since.rstrip().endswith(("d", "h", "m")):
            start: datetime | None = now - timedelta(seconds=seconds(since))
        else:  # A bare number would be read as a spreadsheet's day.
            start = None if since.strip().isdigit() else read_dates([since], str, trusted=True)[0]
        if start and start < now and start.year >= 1970:
            return start
    raise NightbenchError(
        f'--since "{since}" names no time in the past; write one such as 7d, 36h or 2026-03-01'
    )


def digest_of(visit: Visit, since: datetime) -> str:
    """What is open is told however old it is. `since` bounds only what is over."""
    scope, morning = visit.scope, morning_of(visit)
    opened = [each for each in morning.findings if each.state == "open"]
    # A quarantined regression alerts nobody, but it is still slower.
    slower = [each for each in opened if findings.kind_of(each)[1] == "bad"]
    doubts = [each for each in opened if findings.kind_of(each)[1] == "warn"]
    return render(
        "digest.md",
        morning=morning,
        since=since,
        now=visit.now,
        slower=slower,
        doubts=doubts,
        changes=pages_findings.changes(scope, [*slower[:_MOST_LISTED], *doubts[:_MOST_LISTED]], 1),
        events=digests.events(scope, since),
        runs=digests.run_counts(scope, since),
        most=_MOST_LISTED,
        moment=moment,
        day=lambda at: at.astimezone(UTC).date().isoformat(),
        measures_of=measures_of,
        kind_of=findings.kind_of,
    ).rstrip()


class _DatabaseReader:
    """Whoever has the database's password needs no rights in Airflow."""

    name = ""

    def readable(self, dag_ids: Collection[str]) -> list[str]:
        return list(dag_ids)

    def may_read_logs(self, dag_id: str) -> bool:
        return False

    def may_edit(self, dag_id: str) -> bool:
        return False

    def ask_airflow(self, method: str, path: str, body: object = None) -> Any:
        raise NightbenchError("there is no Airflow to ask; give --server")


def stored_digest(connection: Connection, since: datetime, now: datetime, suite: str | None = None) -> str:
    """From the results alone, for a caller who cannot ask Airflow about its DAGs. It says so."""
    viewer = _DatabaseReader()
    site = Site("", "", "", lambda: contextlib.nullcontext(connection), UnknownDags())
    with connection:
        scope = pages_runs.open_scope(connection, viewer.readable)
        scope = replace(scope, suites=[each for each in scope.suites if suite in (None, each)])
        return digest_of(Visit(site, viewer, scope, now), since)
