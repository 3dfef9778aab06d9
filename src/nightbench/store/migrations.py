"""Brings a database up to date with the numbered files in `include/sql/migrations/`."""

from pathlib import Path

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.locations import shipped
from nightbench.store.sql import execute


def migrate(connection: Connection) -> list[str]:
    """Commits, and returns what it applied. Of two callers at once, the second waits and finds nothing to do."""
    files = _files()
    with connection:
        if execute(connection, "migrations.started")[0][0] and _applied(connection) == set(files):
            return []
    with connection:
        execute(connection, "migrations.begin")
        due = due_migrations(connection)
        for name in due:
            with connection.cursor() as cursor:
                cursor.execute(files[name].read_text("utf-8"))
            execute(connection, "migrations.record", name=name)
    return due


def due_migrations(connection: Connection) -> list[str]:
    applied = _applied(connection) if execute(connection, "migrations.started")[0][0] else set()
    if unknown := applied - set(_files()):
        raise NightbenchError(
            f"the database has the migration {max(unknown)}, which a later nightbench made; upgrade this one"
        )
    return [name for name in _files() if name not in applied]


def _files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped() / "include/sql/migrations").glob("*.sql"))}


def _applied(connection: Connection) -> set[str]:
    return {name for (name,) in execute(connection, "migrations.applied")}
