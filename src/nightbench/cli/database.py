"""The results database outside Airflow: AIRFLOW_CONN_NIGHTBENCH_DB, or else the embedded stack's."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import psycopg2
from psycopg2.extensions import connection as Connection

from nightbench.cli.credentials import stored_connection
from nightbench.errors import NightbenchError
from nightbench.store.migrations import migrate

log = logging.getLogger(__name__)

_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options", "host")


def connect() -> Connection:
    stored = stored_connection("nightbench_db")
    settings: dict[str, Any] = {
        "host": stored.host,
        "port": stored.port,
        "user": stored.login,
        "password": stored.password,
        "dbname": stored.schema,
    }
    settings |= {key: stored.extra[key] for key in _LIBPQ_EXTRAS if key in stored.extra}
    try:
        return psycopg2.connect(psycopg2.extensions.make_dsn(connect_timeout=10, **settings))
    except psycopg2.OperationalError as error:
        said = str(error).strip().partition("\n")[0]
        raise NightbenchError(
            f"cannot reach the database: {said}; run `nightbench up`, "
            "or check AIRFLOW_CONN_NIGHTBENCH_DB in nightbench.env or the environment"
        ) from None


@contextlib.contextmanager
def database() -> Iterator[Connection]:
    """A migrated database. Raises `NightbenchError` if there is none."""
    with contextlib.closing(connect()) as connection:
        migrate(connection)
        yield connection


@contextlib.contextmanager
def optional_database() -> Iterator[Connection | None]:
    with contextlib.ExitStack() as stack:
        try:
            connection = stack.enter_context(database())
        except NightbenchError as error:
            log.warning("Going on without history: %s", error)
            connection = None
        yield connection
