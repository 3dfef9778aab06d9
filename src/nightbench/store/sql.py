"""Reads statements from `include/sql/`, the only copy of any SQL."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from psycopg2.extensions import connection as Connection

from nightbench.locations import shipped

if TYPE_CHECKING:
    import pandas as pd

_NAME_LINE = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)


@cache
def _statements(file: str) -> dict[str, str]:
    _, *parts = _NAME_LINE.split((shipped() / "include/sql/queries" / f"{file}.sql").read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def statement(name: str) -> str:
    """`runs.open` is what follows `-- name: open` in `queries/runs.sql`."""
    file, _, key = name.partition(".")
    return _statements(file)[key]


def execute(connection: Connection, name: str, /, **values: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement(name), values)
        return cursor.fetchall() if cursor.description else []


def frame(connection: Connection, name: str, /, **values: object) -> "pd.DataFrame":
    import pandas as pd  # most tasks need no frame, and it takes half a second to import

    with connection.cursor() as cursor:
        cursor.execute(statement(name), values)
        return pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description or ()])
