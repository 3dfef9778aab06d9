"""Bulk inserts through pgcopy."""

import io
import json
from collections.abc import Iterable, Sequence

from pgcopy import CopyManager
from psycopg2.extensions import connection as Connection

from nightbench.store.sql import execute


def copy_rows(
    connection: Connection, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """pgcopy takes None but not pandas' missing values, times with a zone, and `jsonb(...)` for JSON."""
    CopyManager(connection, table, columns).copy(rows, io.BytesIO)


def jsonb(value: object) -> bytes:
    return json.dumps(value, allow_nan=False).encode()


def new_ids(connection: Connection, count: int) -> list[int]:
    return [number for (number,) in execute(connection, "runs.new_ids", count=count)] if count else []
