"""Makes one transaction of steps that each commit by themselves."""

from typing import Any, cast

from psycopg2.extensions import connection as Connection


def joined(connection: Connection) -> Connection:
    """The same connection, but its `with` commits nothing."""
    return cast(Connection, _Joined(connection))


class _Joined:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def __enter__(self) -> "_Joined":
        return self

    def __exit__(self, *_error: object) -> None:
        return None
