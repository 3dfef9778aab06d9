import asyncio
import logging
import signal
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from nightbench.backends.protocol import Progress
from nightbench.cli import selection as options
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.cli.summary import FAILED, INTERRUPTED, print_verdict, printable, progress_bar
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run
from nightbench.steps.detect import detect_hardware
from nightbench.steps.prepare import Request, prepare
from nightbench.steps.submit import submit
from nightbench.steps.watch import Tell, Watch, describe_activity, log_progress
from nightbench.suite.cases import select
from nightbench.suite.loader import load_suite

log = logging.getLogger(__name__)

# All that a run writes, and so all that trying again into the same folder may remove.
_OURS = (
    *(RUN_FILE, "snapshot", "rounds", "cases", "remarks", "report", "allure-results", "executions.json.gz"),
    *("results.csv", "cases.csv", "hardware.json", "trend.png", "sweeps.png", "summary.md", "junit.xml"),
)


def command(
    suite: options.SuiteArgument,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Filled as a run folder. An earlier try in it is replaced.")
    ],
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    var: options.Variables = None,
) -> None:
    """Run a suite with no Airflow and no database, for writing it."""
    selection, file = (
        options.selection_of(target, benchmark, tag, cases, repeats, var),
        options.suite_file(suite),
    )
    select(load_suite(file, selection.variables), selection)  # before an earlier try is removed
    request = Request(file, uuid.uuid4().hex, datetime.now(UTC), "try", selection)
    run = asyncio.run(prepare(request, _emptied(out), OUTSIDE_AIRFLOW, nested=False))
    interrupted = asyncio.run(_measure(run))

    # Imported late, so that measuring starts without waiting for pandas and matplotlib.
    from nightbench.report.build import build_report
    from nightbench.steps.aggregate import aggregate

    outcome = asyncio.run(aggregate(run, OUTSIDE_AIRFLOW))
    _install_allure()
    for problem in build_report(run, outcome, None).problems:
        log.warning("%s", problem)
    print_verdict(run.info.suite, run.folder, outcome)
    raise typer.Exit(INTERRUPTED if interrupted else 0 if outcome.passed() else FAILED)


def _emptied(out: Path) -> RunFolder:
    if out.exists() and not out.is_dir():
        raise NightbenchError(f"--out {out} is a file; name a folder")
    folder = RunFolder(out)
    taken = [name for name in _OURS if folder.exists(name)]
    if taken and not (RUN_FILE in taken and Run(folder).info.trigger == "try"):
        raise NightbenchError(
            f"--out {out} already holds {taken[0]}, not from an earlier try; name a new folder"
        )
    for name in reversed(taken):
        folder.remove(name)
    return folder


def _install_allure() -> None:
    from nightbench.tools import ensure_allure

    try:
        ensure_allure()
    except NightbenchError as error:
        log.warning("%s", error)


async def _measure(run: Run) -> bool:
    """True if it was interrupted. `aggregate` then stops the work, and keeps what finished."""
    with progress_bar() as bar:
        rows: dict[str, int] = {}

        def draw(name: str, progress: Progress) -> None:
            row = rows[name] = rows[name] if name in rows else bar.add_task(name, doing="")
            doing = "cases run" if progress.finished else printable(describe_activity(progress))
            bar.update(row, completed=progress.done, total=progress.total, doing=doing)  # type: ignore[arg-type]

        work = asyncio.gather(
            *(_on_target(run, name, draw if sys.stderr.isatty() else log_progress) for name in run.targets())
        )
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:
                asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        try:
            await work
        except asyncio.CancelledError:
            log.warning("Interrupted: stopping the work and keeping what finished.")
            return True
    return False


async def _on_target(run: Run, target: str, tell: Tell) -> None:
    await detect_hardware(run, target, OUTSIDE_AIRFLOW)
    round_ = await submit(run, target, OUTSIDE_AIRFLOW, "try")
    await Watch(run, round_, OUTSIDE_AIRFLOW, tell).until_ended()
