"""A team's Airflow, in place of the embedded stack."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.errors import NightbenchError

if TYPE_CHECKING:
    from nightbench.stack.api import AirflowApi

TOKEN = "NIGHTBENCH_TOKEN"
Server = Annotated[
    str | None,
    typer.Option(
        "--server", metavar="URL", help=f"An Airflow with nightbench's plugin. Needs a token in {TOKEN}."
    ),
]


def server_at(url: str) -> "AirflowApi":
    from nightbench.stack.api import AirflowApi

    if not (token := os.environ.get(TOKEN, "").strip()):
        raise NightbenchError(f"--server needs a token in {TOKEN}; Airflow gives one at {url}/auth/token")
    return AirflowApi(url.rstrip("/"), token=token)
