"""A team's Airflow, in place of the embedded stack."""

import logging
import os
import re
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.errors import NightbenchError

if TYPE_CHECKING:
    from nightbench.stack.api import AirflowApi

log = logging.getLogger(__name__)

TOKEN = "NIGHTBENCH_TOKEN"
Server = Annotated[
    str | None,
    typer.Option(
        "--server", metavar="URL", help=f"An Airflow with nightbench's plugin. Needs a token in {TOKEN}."
    ),
]


def server_at(url: str) -> "AirflowApi":
    from nightbench.forges.addresses import origin_and_path
    from nightbench.stack.api import AirflowApi, is_this_machine

    url = "".join(origin_and_path(url, "--server"))
    if not (token := os.environ.get(TOKEN, "").strip()):
        raise NightbenchError(f"--server needs a token in {TOKEN}; Airflow gives one at {url}/auth/token")
    if not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):
        raise NightbenchError(
            f'{TOKEN} does not hold a token; give it only the value of "access_token" from {url}/auth/token'
        )
    if url.startswith("http:") and not is_this_machine(url):
        log.warning("Warning: %s is not https, so anyone on the way can read the token.", url)
    return AirflowApi(url, token=token)
