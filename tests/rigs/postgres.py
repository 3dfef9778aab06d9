"""One real Postgres server, and an empty database on it for each test."""

import contextlib
import uuid

import psycopg2
import pytest

from nightbench.stack import Postgres


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    server = Postgres(tmp_path_factory.mktemp("postgres"), durable=False)
    server.start()
    yield server
    server.stop()


@contextlib.contextmanager
def empty_database(server):
    """Gives its URL. For fixtures of a wider scope than one test."""
    name = f"test_{uuid.uuid4().hex}"
    _administer(server, f"CREATE DATABASE {name}")
    try:
        yield server.url_of(name)
    finally:
        _administer(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database_url(postgres):
    with empty_database(postgres) as url:
        yield url


@pytest.fixture
def database(database_url):
    """A psycopg2 connection to `database_url`."""
    with contextlib.closing(psycopg2.connect(database_url)) as connection:
        yield connection


def _administer(server, statement):
    with contextlib.closing(psycopg2.connect(server.url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)
