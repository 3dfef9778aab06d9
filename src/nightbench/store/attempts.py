"""The attempts of a run that was measured again."""

from collections.abc import Sequence

from psycopg2.extensions import connection as Connection

from nightbench.store.sql import execute


def keep_findings(connection: Connection, run_id: str) -> None:
    """Those that the run raised keep their ids, messages and bisections while they have no series."""
    execute(connection, "attempts.keep_findings", run_id=run_id)


def stored_run(
    connection: Connection, ids: Sequence[str], dag_id: str | None, dag_run_id: str | None
) -> str | None:
    """The one of these ids under which that DAG run has cases."""
    rows = execute(connection, "attempts.stored_run", ids=ids, dag_id=dag_id, dag_run_id=dag_run_id)
    return rows[0][0] if rows else None
