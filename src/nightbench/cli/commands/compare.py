"""`nightbench compare`: two runs, targets, hosts, commits or parameter values side by side."""

import contextlib
import enum
import fnmatch
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench import locations
from nightbench.cli.summary import FAILED
from nightbench.errors import NightbenchError
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run
from nightbench.store.comparing import Row, latest_run, rows_of

if TYPE_CHECKING:
    from psycopg2.extensions import connection as Connection


class Format(enum.StrEnum):
    table = "table"
    markdown = "markdown"
    json = "json"


def command(
    base: Annotated[str, typer.Argument(help="A run's id or folder; with --by, a value.")],
    candidate: Annotated[str, typer.Argument(help="The same, for the side that is judged.")],
    by: Annotated[
        str | None, typer.Option(metavar="KEY", help="commit, target, host, or the name of a parameter.")
    ] = None,
    run: Annotated[str | None, typer.Option(help="With --by: the run that has both sides.")] = None,
    suite: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --by: this suite's latest run, or each commit's.")
    ] = None,
    cases: Annotated[str, typer.Option(help="Only cases that match this pattern, with * and ?.")] = "*",
    confidence: Annotated[
        float, typer.Option(help="Of the intervals, and of the verdict as a whole.")
    ] = 0.95,
    form: Annotated[Format, typer.Option("--format")] = Format.table,
) -> None:
    """Compare two sets of results, and exit 1 if the candidate is significantly worse."""
    from nightbench.actions.comparing import compare_rows, side_of
    from nightbench.cli import comparison

    _check(by, run, suite)
    with contextlib.ExitStack() as stack:
        runs = _Runs(stack)
        if by is None:
            sides = [runs.rows(base), runs.rows(candidate)]
        elif by == "commit":
            sides = [runs.rows(runs.latest(suite or "", commit)) for commit in (base, candidate)]
        else:
            sides = [runs.rows(run or runs.latest(suite or ""))] * 2
    pattern = cases.replace("[", "[[]")
    sides = [
        [r for r in side if r.benchmark == cases or fnmatch.fnmatchcase(r.case, pattern)] for side in sides
    ]
    if not any(sides):
        raise NightbenchError(f'no case matches "{cases}"; see cases.csv in the run folder')
    if by not in (None, "commit"):
        sides = [side_of(side, by or "", value) for side, value in zip(sides, (base, candidate), strict=True)]
    compared = compare_rows(sides[0], sides[1], confidence)
    written = {
        Format.table: comparison.as_table,
        Format.markdown: comparison.as_markdown,
        Format.json: comparison.as_json,
    }
    print(written[form](compared, base, candidate))
    if not any(
        each.base is not None and each.candidate is not None for each in compared.comparison.series.values()
    ):
        raise NightbenchError(
            "the two sides have no series in common, so nothing was compared; check their names"
        )
    raise typer.Exit(FAILED if compared.comparison.regressed else 0)


def _check(by: str | None, run: str | None, suite: str | None) -> None:
    if by is None and (run or suite):
        raise NightbenchError("--run and --suite go with --by; to compare two runs, name just those")
    if by == "commit" and (run or not suite):
        raise NightbenchError("--by commit takes each commit's latest run; give --suite NAME, and no --run")
    if by and bool(run) == bool(suite):
        raise NightbenchError(f"--by {by} compares within one run; give either --run or --suite")


class _Runs:
    """A run folder is enough, so the database is opened only when it is needed."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack = stack

    @cached_property
    def _connection(self) -> "Connection":
        from nightbench.cli.database import database

        return self._stack.enter_context(database())

    def latest(self, suite: str, commit: str | None = None) -> str:
        if commit is not None and len(commit) < 4:
            raise NightbenchError(
                f'"{commit}" is too short for a commit; give at least four digits of its hash'
            )
        if found := latest_run(self._connection, suite, commit):
            return found
        if commit:
            raise NightbenchError(
                f"{suite} has no run of a commit whose hash starts with {commit}; "
                f"measure it with `nightbench run {suite} --ref {commit}`"
            )
        raise NightbenchError(f'the database has no results of a suite named "{suite}"; check its name')

    def rows(self, run: str) -> list[Row]:
        from nightbench.actions.comparing import rows_in

        is_folder = "/" in run or Path(run).is_dir()
        folder = RunFolder(run) if is_folder else RunFolder(locations.runs_url()).child(run)
        if is_folder or folder.exists(RUN_FILE):
            found = Run(folder)
            if outcome := read_outcome(folder):
                return list(rows_in(outcome, found.suite))
        if not is_folder and (rows := rows_of(self._connection, run)):
            return rows
        raise NightbenchError(
            f'there is no run "{run}" with results; give the id or folder of one that has ended'
        )
