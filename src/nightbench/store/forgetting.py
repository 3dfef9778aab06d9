"""Takes runs out of the history or puts them back, and rewinds what was concluded with them.

The caller holds the suite's lock.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.store import findings
from nightbench.store.sql import execute


class JudgedAt(NamedTuple):
    run_id: str
    at: datetime


def same_import(connection: Connection, run_id: str) -> list[str]:
    """The runs that one command stored. Empty if that was not recorded."""
    return [other for (other,) in execute(connection, "forgetting.same_import", run_id=run_id)]


def set_forgotten(connection: Connection, run_ids: Sequence[str], forgotten: bool) -> None:
    execute(connection, "forgetting.forget" if forgotten else "forgetting.bring_back", run_ids=list(run_ids))
    execute(connection, "runs.hide_forgotten_points")


def affected(connection: Connection, suite: str, run_ids: Sequence[str]) -> list[JudgedAt]:
    """The runs whose verdicts depend on these, with those of them that were judged. Oldest first."""
    rows = execute(connection, "forgetting.affected", suite=suite, run_ids=list(run_ids))
    return [JudgedAt(*row) for row in rows]


def judged_since(connection: Connection, suite: str, at: datetime) -> list[JudgedAt]:
    """The runs whose verdicts may depend on what was decided then. Oldest first."""
    return [JudgedAt(*row) for row in execute(connection, "forgetting.judged_since", suite=suite, at=at)]


def rewind(connection: Connection, suite: str, oldest_first: Sequence[str]) -> None:
    """Back to before these runs were judged. Findings keep their ids for when they are raised again."""
    execute(connection, "forgetting.rewind", suite=suite, run_ids=list(oldest_first))
    for run_id in reversed(oldest_first):
        findings.undo(connection, run_id)


def accept_again(connection: Connection, suite: str, until: datetime | None, without_finding: bool) -> bool:
    """Restores the acceptances that `rewind` suspended, up to a time. False if one still lacks its finding."""
    waiting = execute(connection, "forgetting.accept_again", suite=suite, until=until, all=without_finding)
    return not waiting


def mark_rejudged(connection: Connection, run: JudgedAt) -> None:
    """It keeps the time of its own judging, which places it among the acceptances."""
    execute(connection, "forgetting.rejudged", run_id=run.run_id, judged_at=run.at)
