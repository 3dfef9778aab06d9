"""Whether a run could store its results. Nothing is changed, so not even a migration is applied."""

from psycopg2.extensions import connection as Connection
from psycopg2.extensions import quote_ident

from nightbench.errors import NightbenchError
from nightbench.store.migrations import due_migrations
from nightbench.store.sql import named_rows

_OLDEST_VERSION = 14


def readiness(connection: Connection) -> str:
    """Raises `NightbenchError` with the remedy, if it is not ready."""
    (state,) = named_rows(connection, "readiness.state")
    user, name = (quote_ident(state[key], connection) for key in ("role", "name"))
    version = connection.server_version // 10000
    if version < _OLDEST_VERSION:
        raise NightbenchError(f"it is Postgres {version}; use {_OLDEST_VERSION} or later")
    if state["read_only"]:
        raise NightbenchError(
            "it is read-only; connect to the primary server, or as an administrator run "
            f"`ALTER ROLE {user} SET default_transaction_read_only = off`"
        )
    if state["foreign_owner"]:
        owner = quote_ident(state["foreign_owner"], connection)
        raise NightbenchError(
            f"nightbench's tables belong to {owner}; connect as that user, "
            f"or as an administrator run `GRANT {owner} TO {user}`"
        )
    due = due_migrations(connection)
    if due and not state["may_create"]:
        raise NightbenchError(
            f"{user} may not make nightbench's schemas; "
            f"as an administrator run `GRANT CREATE ON DATABASE {name} TO {user}`"
        )
    pending = f", and the first run applies {len(due)} migration{'s' * (len(due) > 1)}" if due else ""
    return f"{state['role']} may write to {state['name']} on Postgres {version}{pending}"
