import contextlib

import psycopg2
import pytest
import typer
from typer.testing import CliRunner

from nightbench.cli.commands import export, import_
from tests.rigs.postgres import empty_database


class Store:
    """The two commands, and the views, on one database."""

    def __init__(self, url, connection, monkeypatch):
        self._url, self.connection, self._monkeypatch = url, connection, monkeypatch
        self._application = typer.Typer()
        self._application.command("import")(import_.command)
        self._application.command("export")(export.command)

    def __call__(self, *arguments):
        self._monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", self._url)
        result = CliRunner().invoke(self._application, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def rows(self, query):
        with self.connection, self.connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    def views(self):
        """Every row but the ids, which each database gives for itself."""
        names = ("runs", "cases", "results", "points", "hardware", "telemetry_summaries")
        query = "SELECT (to_jsonb(v) - 'series_id' - 'execution_id')::text FROM nightbench.{} v ORDER BY 1"
        found = {name: self.rows(query.format(name)) for name in names}
        tables = "SELECT (to_jsonb(v) - 'id')::text FROM nightbench_data.{} v ORDER BY 1"
        return found | {f"_{name}": self.rows(tables.format(name)) for name in ("series", "executions")}


@pytest.fixture
def store(database_url, database, monkeypatch):
    return Store(database_url, database, monkeypatch)


@pytest.fixture
def other_store(postgres, monkeypatch):
    with empty_database(postgres) as url, contextlib.closing(psycopg2.connect(url)) as connection:
        yield Store(url, connection, monkeypatch)
