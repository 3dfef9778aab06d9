import contextlib
import logging
from typing import Annotated

import typer

from nightbench.cli.selection import suite_file
from nightbench.cli.summary import FAILED, print_verdict
from nightbench.errors import NightbenchError
from nightbench.run.executions import read_outcome
from nightbench.run.record import Run
from nightbench.suite.loader import load_suite

log = logging.getLogger(__name__)

_READING_KEYS = ("results", "metrics", "work")


def command(
    run: Annotated[str, typer.Argument(help="A run's id, or the path or URL of its folder.")],
    suite: Annotated[
        str | None, typer.Argument(help="The corrected suite. Default: the run's own file.")
    ] = None,
) -> None:
    """Read a run's raw output again with corrected results and metrics. Nothing is measured."""
    from nightbench.cli.database import database
    from nightbench.report.build import build_report
    from nightbench.steps.aggregate import read_again
    from nightbench.steps.judging.judge import judge
    from nightbench.steps.load import load

    found = Run.named(run)
    if read_outcome(found.folder) is None:
        raise NightbenchError(f"run {found.info.run_id} has no results yet; wait for its `aggregate` task")
    later = load_suite(suite_file(suite) if suite else found.info.origin, found.info.selection.variables)
    if found.info.suite not in (later.name, *later.settings.was):
        raise NightbenchError(
            f'the run is of the suite "{found.info.suite}", not "{later.name}"; name its file'
        )
    # The database first, so that the folder is not corrected without it.
    with contextlib.nullcontext() if found.info.trigger == "try" else database() as connection:
        found = found.correct(later, _READING_KEYS)
        outcome = read_again(found)
        if connection:
            load(found, outcome, connection)
            judge(found, outcome, connection)
            outcome = read_outcome(found.folder) or outcome
        for problem in build_report(found, outcome, connection).problems:
            log.warning("%s", problem)
    print_verdict(found.info.suite, found.folder, outcome)
    raise typer.Exit(0 if outcome.passed() else FAILED)
