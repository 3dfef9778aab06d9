"""A stored run's results, for setting beside another's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.store.sql import execute


class Row(NamedTuple):
    """The repeats of a judged series. A case that has none is one row with no metric."""

    target: str
    host: str
    benchmark: str
    case: str
    params: Mapping[str, str]
    status: str
    metric: str | None = None
    labels: str | None = None
    unit: str | None = None
    better: str | None = None
    min_change: float | None = None
    values: Sequence[float | None] = ()


def latest_run(connection: Connection, suite: str, revision: str | None = None) -> str | None:
    """With results and the suite's own variables. `revision` is the start of a commit's hash."""
    found = execute(connection, "comparing.latest_run", suite=suite, revision=revision)
    return str(found[0][0]) if found else None


def rows_of(connection: Connection, run_id: str) -> list[Row]:
    return [Row(*row) for row in execute(connection, "comparing.results", run_id=run_id)]
