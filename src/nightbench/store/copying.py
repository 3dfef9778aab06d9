"""Writing many rows at once."""

import io
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count

from pgcopy import CopyManager
from psycopg2.extensions import connection as Connection
from pydantic_core import to_json

from nightbench.store.sql import execute


def copy_rows(
    connection: Connection,
    table: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    varied: Collection[str] | None = None,
) -> None:
    """pgcopy takes None but not pandas' missing values, times with a zone, and `jsonb(...)` for JSON.

    If the `varied` columns are named, the others hold few values, and each of those is encoded only once.
    """
    copier = CopyManager(connection, table, columns)
    if varied is not None:
        pairs = zip(columns, copier.formatters, strict=True)
        copier.formatters = [encode if name in varied else cache(encode) for name, encode in pairs]
    copier.copy(rows, io.BytesIO)


def jsonb(value: object) -> bytes:
    return to_json(value)


def write_rows(connection: Connection, name: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Hands them to a statement as JSON. Unlike a COPY, that can deal with rows that are there already."""
    if rows:
        execute(connection, name, rows=jsonb(rows).decode())


def new_ids(connection: Connection) -> Iterator[int]:
    for turn in count():
        yield from (number for (number,) in execute(connection, "runs.new_ids", count=16 << min(turn, 10)))
