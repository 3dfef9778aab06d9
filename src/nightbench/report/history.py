"""Gathers what the report shows of earlier runs, or does without them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import psycopg2
from psycopg2.extensions import TRANSACTION_STATUS_IDLE
from psycopg2.extensions import connection as Connection

from nightbench.presentation.wording import line
from nightbench.report.series import DRAWN_SERIES, ShownSeries, ranked, series_of_run, stored_series
from nightbench.run.executions import Execution
from nightbench.run.findings import Finding
from nightbench.run.record import RunInfo
from nightbench.store import trends
from nightbench.store.trends import Build

LISTED_SERIES = 300
_DRAWN_BUILDS = 1000
_LISTED_BUILDS = 20
# Allure copies a case's past into its page, so many cases get fewer builds.
_PAST_CASES = 10_000


@dataclass(frozen=True)
class History:
    builds: Sequence[Build]
    """Oldest first. The last is this run."""
    series: Sequence[ShownSeries]
    """Most important first."""
    recent: Sequence[Build] = ()
    """The earlier builds that `cases` covers."""
    cases: Sequence[Execution] = ()
    absent: str | None = None
    """Why the report shows this run alone."""
    fault: str | None = None
    """What went wrong with the database, if that is why."""

    @property
    def build(self) -> Build:
        return self.builds[-1]


def read_history(
    connection: Connection | None, info: RunInfo, standing: Sequence[Execution], findings: Sequence[Finding]
) -> History:
    build = Build(info.run_id, None, info.build or info.run_id, info.started_at, info.baseline)
    build = build._replace(revision=info.revision, revision_tag=info.revision_tag)
    absent, fault = "it was made without the results database", None
    if connection is not None:
        try:
            was_idle = connection.get_transaction_status() == TRANSACTION_STATUS_IDLE
            builds = trends.builds_up_to(connection, info.run_id, _DRAWN_BUILDS)
            build = builds[-1] if builds else build
            stored = (
                _stored(connection, builds, standing, findings)
                if build.loaded and not build.forgotten
                else None
            )
            if was_idle:
                connection.rollback()
            if stored:
                return stored
            absent = "it is forgotten" if build.forgotten else "its results are not in the database"
        except psycopg2.Error as error:
            with contextlib.suppress(psycopg2.Error):
                connection.rollback()
            absent = "the results database could not be read"
            said = line(str(error).strip().partition("\n")[0])
            fault = (
                f"The report has no history, since {absent}: {said}. "
                f"Once it can, run `nightbench report {info.run_id}`."
            )
    series = ranked(series_of_run(info.run_id, standing), findings)
    return History([build], series, absent=f"This report shows this run alone: {absent}.", fault=fault)


def _stored(
    connection: Connection,
    builds: Sequence[Build],
    standing: Sequence[Execution],
    findings: Sequence[Finding],
) -> History:
    run_id = builds[-1].run_id
    series = ranked(stored_series(run_id, standing, trends.latest_points(connection, run_id)), findings)
    depth = max(1, min(_LISTED_BUILDS, _PAST_CASES // max(len(standing), 1)))
    recent = builds[-depth - 1 : -1]
    ids = [one.series.id or 0 for one in series[:LISTED_SERIES]]
    points = trends.points_in(connection, ids[:DRAWN_SERIES], builds)
    points |= trends.points_in(connection, ids[DRAWN_SERIES:], builds[-depth - 1 :])
    series = [replace(one, points=points.get(one.series.id or 0, ())) for one in series]
    return History(builds, series, recent, trends.cases_of(connection, recent))
