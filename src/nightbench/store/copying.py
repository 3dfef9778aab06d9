"""Writing many rows at once."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from pgcopy import CopyManager
from psycopg2.extensions import connection as Connection
from pydantic_core import to_json

from nightbench.store.sql import execute


def copy_rows(
    connection: Connection, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """pgcopy takes None but not pandas' missing values, times with a zone, and `jsonb(...)` for JSON."""
    CopyManager(connection, table, columns).copy(rows, io.BytesIO)


def jsonb(value: object) -> bytes:
    return json.dumps(value, allow_nan=False).encode()


def write_rows(connection: Connection, name: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Hands them to a statement as JSON, by column name. For wide rows that is quicker than pgcopy."""
    if rows:
        execute(connection, name, rows=to_json(rows).decode())


def new_ids(connection: Connection) -> Iterator[int]:
    for turn in count():
        yield from (number for (number,) in execute(connection, "runs.new_ids", count=16 << min(turn, 10)))
