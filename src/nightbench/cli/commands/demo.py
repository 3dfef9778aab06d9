import logging
from typing import Annotated

import typer

from nightbench.cli.selection import suite_file
from nightbench.suite.cases import Selection

log = logging.getLogger(__name__)


def command(
    regression: Annotated[
        bool,
        typer.Option(
            "--regression",
            help="Make a small repository, commit a slowdown, find it, and leave the stack up on that finding.",
        ),
    ] = False,
) -> None:
    """Run the demo suite over SSH on the embedded stack, and print the report's path."""
    if regression:
        from nightbench.cli.commands import backfill, bisect
        from nightbench.cli.regression_demo import show_regression

        show_regression(backfill.command, bisect.command)
        return
    from nightbench.cli.stack_runs import run_on_stack

    if code := run_on_stack(suite_file("demo"), Selection(), {}, None):
        raise typer.Exit(code)
    log.info("One run makes no trend. To see a slowdown found and explained: nightbench demo --regression")
