"""What a backfill needs to know of the runs in the baseline. `suites` are a suite's name and its earlier ones."""

from collections.abc import Sequence
from datetime import datetime

from psycopg2.extensions import connection as Connection

from nightbench.run.series import Place
from nightbench.store.sql import execute
from nightbench.suite.identity import planned_case_of


def claim(connection: Connection, suite: str) -> bool:
    """False if another connection is backfilling it. The claim ends with the connection."""
    with connection:
        return bool(execute(connection, "backfill.claim", suite=suite)[0][0])


def starts(connection: Connection, suites: Sequence[str]) -> list[tuple[str | None, datetime]]:
    """Each run's revision and start."""
    with connection:
        return execute(connection, "backfill.starts", suites=list(suites))


def finished(connection: Connection, suites: Sequence[str], revision: str) -> set[Place]:
    """The planned cases that need no measuring at this commit."""
    with connection:
        rows = execute(connection, "backfill.finished", suites=list(suites), revision=revision)
    return {(target, host, planned_case_of(case) or case) for target, host, case in rows}
