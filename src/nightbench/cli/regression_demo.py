"""`demo --regression`: a history, a slow commit and a night, through the commands that a user would type."""

import contextlib
import itertools
import logging
import os
import shlex
import shutil
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import typer

from nightbench.cli.demo_project import PAST_COMMITS, DemoProject
from nightbench.cli.reading import gathered, reader_of
from nightbench.cli.stack import embedded_stack
from nightbench.cli.stack_runs import run_on_stack
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError, SuiteError
from nightbench.stack import Stack
from nightbench.store.filters import FindingFilter, Paged
from nightbench.store.items import FindingItem
from nightbench.suite.cases import Selection
from nightbench.suite.loader import load_suite, suite_files

_NAME = "demo-regression"

Command = Callable[..., None]


def show_regression(backfill: Command, bisect: Command) -> None:
    """Leaves the stack up if there is a finding to look at, and otherwise as it was found."""
    if not shutil.which("git"):
        raise NightbenchError("demo --regression makes a git repository, and git is not on PATH; install it")
    if os.environ.get("AIRFLOW_CONN_NIGHTBENCH_DB"):
        raise NightbenchError(
            "demo --regression would store its regression in the database that AIRFLOW_CONN_NIGHTBENCH_DB "
            "names; unset that to use the embedded one"
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stack = embedded_stack()
    _announce("1. Starting Postgres and Airflow.", "up")
    started = stack.up()
    try:
        project = DemoProject(_new_folder(stack))
        project.create()
        finding = _find_regression(project, backfill, bisect)
    except BaseException:
        stack.down(started)
        raise
    user, password = stack.login
    print(f"\n{printable(finding.title)}")
    for cause in finding.causes:
        print(f"  {printable(cause['text'])}")
    print(f"\n`nightbench forget --suite {project.name} --trigger manual` takes it off the overview.")
    print("The stack is still up; `nightbench down` stops it.")
    print(f"User:     {user}\nPassword: {password}")
    print(f"Finding:  {stack.url}/nightbench/findings/{finding.finding_id}")


def _find_regression(project: DemoProject, backfill: Command, bisect: Command) -> FindingItem:
    file = os.path.relpath(project.suite_file)
    _announce(
        f"\n2. Measuring the past commits of a small program, in {os.path.relpath(project.repository)}.",
        *("backfill", file, "--last", str(PAST_COMMITS)),
    )
    logging.getLogger("nightbench.steps").setLevel(logging.WARNING)  # They have five lines for each commit.
    with _going_on_after(0):
        backfill(file, last=PAST_COMMITS)

    commits = "".join(f"\n     {line}" for line in project.commit_todays_work())
    _announce(f"\n3. Running the night, after three more commits. One of them is slow.{commits}", "run", file)
    if run_on_stack(project.suite_file, Selection(), {}, None) == INTERRUPTED:
        raise typer.Exit(INTERRUPTED)

    number = str(_regression_of(project).finding_id)
    _announce("\n4. The night failed, as it should. Looking for the commit.", "bisect", number)
    with _going_on_after(0, FAILED):  # The finding says so if no commit was named.
        bisect(number)
    return _regression_of(project)


@contextlib.contextmanager
def _going_on_after(*exit_codes: int) -> Iterator[None]:
    try:
        yield
    except typer.Exit as ended:
        if ended.exit_code not in exit_codes:
            raise


def _announce(step: str, *command: str) -> None:
    print(f"{step}\n$ nightbench {shlex.join(command)}", flush=True)


def _new_folder(stack: Stack) -> Path:
    """Named like its suite, whose name no run, suite file or earlier demo has."""
    with reader_of(None) as reader:
        taken = {each.suite for each in gathered(reader.suites, Paged(), None)[0]}
    for file in (*suite_files(stack.dags_folder.parent / "include/suites"), *suite_files(stack.suites)):
        taken.add(file.stem)
        with contextlib.suppress(SuiteError):
            taken.add(load_suite(file).name)
    names = itertools.chain([_NAME], (f"{_NAME}-{number}" for number in itertools.count(2)))
    folders = (stack.home / "demos" / name for name in names if name not in taken)
    return next(folder for folder in folders if not folder.exists())


def _regression_of(project: DemoProject) -> FindingItem:
    with reader_of(None) as reader:
        found = reader.findings(FindingFilter(suite=project.name, kind="regression")).items
    if not found:
        raise NightbenchError(
            "the night proved no regression; its verdict above says why. If the machine was busy, try again"
        )
    return found[0]
