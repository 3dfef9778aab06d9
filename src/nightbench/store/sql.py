"""Reads statements from `include/sql/`, the only copy of any SQL."""

import re
from functools import cache
from typing import Any

from psycopg2.extensions import connection as Connection

from nightbench.locations import shipped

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


def named_rows(connection: Connection, name: str, /, **values: object) -> list[dict[str, Any]]:
    with connection.cursor() as cursor:
        cursor.execute(statement(name), values)
        names = [column.name for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor]
