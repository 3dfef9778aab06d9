"""`nightbench accept`: makes a regression's level the baseline."""

import getpass
import logging
from typing import Annotated

import typer

from nightbench.cli.summary import printable

log = logging.getLogger(__name__)


def command(
    finding: Annotated[
        int | None, typer.Argument(help="The regression's id. Without one, the open regressions are listed.")
    ] = None,
    note: Annotated[str, typer.Option(help="Why the new level is right. Required.", show_default=False)] = "",
    cases: Annotated[
        str,
        typer.Option(
            help="Only the finding's cases that match this pattern, with * and ?.", show_default=False
        ),
    ] = "",
) -> None:
    """Accept a regression: its level is the baseline from the next run on."""
    from nightbench.actions.accepting import accept
    from nightbench.cli.database import database
    from nightbench.errors import NightbenchError
    from nightbench.presentation.findings import measures_of, series_of
    from nightbench.store.findings import open_regressions

    if finding is None and (note or cases):
        raise NightbenchError("no finding was given; `nightbench accept` alone lists their ids")
    with database() as connection:
        if finding is not None:
            for part in accept(connection, finding, note, _user(), cases):
                print(printable(f"Accepted {series_of(part)}: {measures_of(part)}"))
            return
        found = open_regressions(connection)
    for each in found:
        print(printable(f"{each.id}  {each.suite}: {each.title}"))
    if not found:
        log.info("No regression is open.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
