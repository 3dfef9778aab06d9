"""What a step needs from whoever runs it: Airflow, or the command line."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from nightbench.backends.connections import StoredConnection
from nightbench.backends.protocol import Access


@dataclass(frozen=True)
class Credentials:
    connect_ssh: Callable[[str], Awaitable[Any]]
    """An asyncssh connection for a connection id."""
    variable: Callable[[str], Awaitable[str | None]]
    """The value of an Airflow Variable."""
    kubernetes_client: Callable[[str | None], Any] | None = None
    connection: Callable[[str], StoredConnection] | None = None

    def access(self, agent: bytes) -> Access:
        return Access(agent, self.connect_ssh, self.kubernetes_client, self.connection)
