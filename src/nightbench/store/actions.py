"""The record of who did what about a finding or a run, and when."""

from datetime import datetime
from typing import Literal, NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.run.executions import storable
from nightbench.store.sql import execute


class Action(NamedTuple):
    acted_by: str
    action: Literal["accept", "unaccept", "remeasure", "bisect", "assign", "rerun", "stop"]
    finding_id: int | None = None
    run_id: str | None = None
    detail: str | None = None
    dag_id: str | None = None
    dag_run_id: str | None = None
    """Of the DAG run that it started or stopped."""
    acted_at: datetime | None = None


def record(connection: Connection, action: Action) -> None:
    values = {
        key: storable(each) if isinstance(each, str) else each for key, each in action._asdict().items()
    }
    execute(connection, "actions.record", **values)


def on(connection: Connection, *, finding_id: int | None = None, run_id: str | None = None) -> list[Action]:
    """Newest first."""
    return [Action(*row) for row in execute(connection, "actions.on", finding_id=finding_id, run_id=run_id)]


def assign(
    connection: Connection, finding_id: int, owner: str | None, ticket: str | None
) -> tuple[str | None, str | None]:
    """None keeps a value, and empty text removes it. Returns both as they are now."""
    [(owner, ticket)] = execute(
        connection, "actions.assign", finding_id=finding_id, owner=owner, ticket=ticket
    )
    return owner, ticket
