"""`nightbench report`: makes a run's report again."""

import logging
from typing import Annotated

import typer

from nightbench.errors import NightbenchError

log = logging.getLogger(__name__)


def command(
    run: Annotated[str, typer.Argument(help="A run's id, or the path or URL of its folder.")],
    install: Annotated[
        bool, typer.Option("--install", help="First fetch Node.js and Allure, if they are missing.")
    ] = False,
) -> None:
    """Make a run's report, charts and summary again, and print the report's path."""
    # matplotlib takes a second to load, which `nightbench --help` should not wait for.
    from nightbench import tools
    from nightbench.cli.database import optional_database
    from nightbench.report.build import build_report
    from nightbench.run.executions import read_outcome
    from nightbench.run.record import Run

    found = Run.named(run)
    outcome = read_outcome(found.folder)
    if outcome is None:
        raise NightbenchError(
            f"run {found.info.run_id} has no results yet; wait for its `aggregate` task, or clear that task"
        )
    if install:
        tools.ensure_allure()
    with optional_database() as connection:
        report = build_report(found, outcome, connection)
    for problem in report.problems:
        log.warning("%s", problem)
    print(report.address)
