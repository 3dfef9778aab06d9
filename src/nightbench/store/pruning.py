"""Drops old telemetry buckets. No statement here touches a result or a summary."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from psycopg2.errors import LockNotAvailable, UndefinedTable
from psycopg2.extensions import AsIs
from psycopg2.extensions import connection as Connection

from nightbench.store.sql import execute

log = logging.getLogger(__name__)


def loaded_runs(connection: Connection, suites: Sequence[str]) -> dict[str, int]:
    """The finished runs, with the number of executions that the database has of each."""
    with connection:
        return dict(execute(connection, "pruning.loaded", suites=list(suites)))


def forget_folder(connection: Connection, run_id: str) -> None:
    with connection:
        execute(connection, "pruning.forget_folder", run_id=run_id)


def drop_buckets(
    connection: Connection, suites: Sequence[str], before: datetime, kept: Sequence[str], dry_run: bool
) -> tuple[int, list[str]]:
    """Returns the number of buckets, and the monthly partitions that they leave empty."""
    with connection:
        found = execute(
            connection, "pruning.old_buckets", suites=list(suites), before=before, kept=list(kept)
        )
        ids = [number for number, _ in found]
        if ids and not dry_run:
            execute(connection, "pruning.delete_buckets", ids=ids)
        old = execute(
            connection, "pruning.old_months", first_kept=f"telemetry_{before.astimezone(UTC):%Y_%m}"
        )
        empty = [month for (month,) in old if not _has_others(connection, month, ids)]
    return sum(count for _, count in found), [m for m in empty if dry_run or _drop_month(connection, m)]


def _has_others(connection: Connection, month: str, ids: list[int]) -> bool:
    return bool(execute(connection, "pruning.month_has_others", month=AsIs(month), ids=ids)[0][0])


def _drop_month(connection: Connection, month: str) -> bool:
    try:
        with connection:
            execute(connection, "pruning.lock_months")
            if _has_others(connection, month, []):
                return False
            execute(connection, "pruning.drop_month", month=AsIs(month))
    except (LockNotAvailable, UndefinedTable):
        log.info("%s is in use, and is left for the next time.", month)
        return False
    return True
