"""The results database, through the Airflow connection `nightbench_db`."""

import contextlib
import logging
from collections.abc import Iterator
from typing import cast

import psycopg2
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk.exceptions import AirflowNotFoundException
from psycopg2.extensions import connection as Connection
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import NullPool

from nightbench.errors import NightbenchError
from nightbench.store.migrations import migrate

log = logging.getLogger(__name__)

CONNECTION_ID = "nightbench_db"


@contextlib.contextmanager
def database() -> Iterator[Connection]:
    """Migrated. Raises `NightbenchError` if it is not set up, and `ConnectionError` if it is down."""
    try:
        # The hook's own connection is psycopg 3, on which pgcopy does not work.
        hook = PostgresHook(CONNECTION_ID, sqlalchemy_scheme="postgresql+psycopg2")
        engine = hook.get_sqlalchemy_engine(
            {"poolclass": NullPool, "connect_args": {"connect_timeout": 10, "keepalives_idle": 30}}
        )
        pooled = engine.raw_connection()
    except AirflowNotFoundException:
        raise NightbenchError(
            f'there is no connection "{CONNECTION_ID}"; add it under Admin > Connections, with the type postgres'
        ) from None
    except (psycopg2.OperationalError, DBAPIError) as error:
        raise ConnectionError(
            f"cannot reach the results database: {str(error).strip().splitlines()[0]}"
        ) from None
    with contextlib.closing(pooled):
        connection = cast(Connection, pooled.driver_connection)
        migrate(connection)
        yield connection


@contextlib.contextmanager
def optional_database() -> Iterator[Connection | None]:
    """None when it cannot be had: measuring and reporting go on without it."""
    with contextlib.ExitStack() as stack:
        try:
            connection = stack.enter_context(database())
        except (NightbenchError, ConnectionError, psycopg2.Error) as error:
            log.warning("Going on without the database: %s", error)
            connection = None
        yield connection
