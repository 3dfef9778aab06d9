"""A team's Airflow, in place of the embedded stack."""

import logging
import os
import re
from collections.abc import Mapping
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


def refuse_options(beside: str, why: str, given: Mapping[str, object]) -> None:
    """`given` has each option's value by its name."""
    if names := [name for name, value in given.items() if value not in (None, "")]:
        raise NightbenchError(f"{', '.join(names)} cannot be used with {beside}: {why}")


def refuse_out(out: object) -> None:
    refuse_options(
        "--server", "the run's files stay on the server, where its page offers them", {"--out": out}
    )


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
