"""What a step needs from whoever runs it: Airflow, or the command line."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psycopg2.extensions import connection as Connection

# Gives a migrated database, or None where there is none to be had.
OptionalDatabase = Callable[[], AbstractContextManager["Connection | None"]]


@dataclass(frozen=True)
class Credentials:
    connect_ssh: Callable[[str], Awaitable[Any]]
    """An asyncssh connection for a connection id."""
    variable: Callable[[str], Awaitable[str | None]]
    """The value of an Airflow Variable."""
    kubernetes_client: Callable[[str | None], Any] | None = None
