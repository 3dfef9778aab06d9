import logging
from typing import Annotated

import typer

from nightbench.cli.selection import suite_file
from nightbench.cli.summary import FAILED, print_verdict
from nightbench.run.record import Run

log = logging.getLogger(__name__)


def command(
    run: Annotated[str, typer.Argument(help="A run's id, or the path or URL of its folder.")],
    suite: Annotated[
        str | None, typer.Argument(help="The corrected suite. Default: the run's own file.")
    ] = None,
) -> None:
    """Read a run's raw output again with corrected results and metrics. Nothing is measured."""
    from nightbench.actions.rereading import reread
    from nightbench.cli.database import database

    found = Run.named(run)
    outcome, report = reread(database, found, suite_file(suite) if suite else None)
    for problem in report.problems:
        log.warning("%s", problem)
    print_verdict(found.info.suite, found.folder, outcome)
    raise typer.Exit(0 if outcome.passed() else FAILED)
