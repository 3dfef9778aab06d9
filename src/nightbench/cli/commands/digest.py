"""`nightbench digest`: a page of Markdown for people who do not open Airflow."""

import os
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli.server import Server, server_at
from nightbench.cli.stack import embedded_stack
from nightbench.presentation.wording import printable

if TYPE_CHECKING:
    from nightbench.stack.api import AirflowApi


def command(
    since: Annotated[str, typer.Option(help="An age such as 7d or 36h, or a day or time in UTC.")] = "7d",
    server: Server = None,
) -> None:
    """Print how the suites stand, what got slower and why, what recovered, and what is broken, as Markdown."""
    if api := _embedded_api() if server is None else server_at(server):
        print(printable(api.nightbench("GET", "digest", params={"since": since})).rstrip())
    else:
        print(_from_the_database(since))


def _embedded_api() -> "AirflowApi | None":
    """Where it has the same database, since it also knows how the DAGs stand."""
    stack = embedded_stack()
    serves = not os.environ.get("AIRFLOW_CONN_NIGHTBENCH_DB") and stack.status().url
    return stack.api() if serves else None


def _from_the_database(since: str) -> str:
    from nightbench.cli.database import database
    from nightbench.pages.digest import start_of, stored_digest

    now = datetime.now(UTC)
    start = start_of(since, now)
    with database() as connection:
        return stored_digest(connection, start, now)
