"""`nightbench forget`: takes mistaken runs out of trends and verdicts."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nightbench.cli.days import Since, Until, span_of
from nightbench.cli.selection import suite_name
from nightbench.cli.summary import printable
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import counted

if TYPE_CHECKING:
    from nightbench.actions.forgetting import Forgotten
    from nightbench.run.record import RunRecord

log = logging.getLogger(__name__)

_MOST_LISTED = 20


def command(
    runs: Annotated[
        list[str] | None,
        typer.Argument(help="Ids of runs. With no choice at all, the forgotten ones are listed."),
    ] = None,
    whole_import: Annotated[
        bool, typer.Option("--whole-import", help="Also every run that was imported with them.")
    ] = False,
    suite: Annotated[
        str | None, typer.Option(help="In place of ids: this suite's runs, by --trigger, --since or --until.")
    ] = None,
    trigger: Annotated[
        Literal["import", "backfill", "manual", "scheduled"] | None,
        typer.Option(help="How they were started."),
    ] = None,
    since: Since = None,
    until: Until = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
) -> None:
    """Take mistaken runs out of trends and verdicts. Nothing is deleted, and --undo brings them back."""
    from nightbench.actions.forgetting import forget, named_runs
    from nightbench.cli.database import database
    from nightbench.store.exporting import Filter, bare_runs

    is_filtered = bool(trigger or since or until)
    if runs and (suite or is_filtered):
        raise NightbenchError("runs are chosen by their ids or by --suite, not both; leave one out")
    if bool(suite) != is_filtered and not (suite and undo):
        raise NightbenchError("--suite goes with --trigger, --since or --until; give one of each")
    if not runs and (whole_import or (undo and not suite)):
        raise NightbenchError("no run was given; `nightbench forget` alone lists the forgotten ones")
    wanted = Filter((suite_name(suite),) if suite else (), (), *span_of(since, until))
    with database() as connection:
        if runs:
            chosen = named_runs(connection, runs, whole_import)
        else:
            with connection:
                chosen = [run for run in bare_runs(connection, wanted) if trigger in (None, run.trigger)]
        if not runs and not suite:
            _list([run for run in chosen if run.forgotten_at])
        elif not chosen:
            raise NightbenchError("no stored run matches; check the suite's name, the trigger and the dates")
        else:
            _report(forget(connection, chosen, undo=undo, dry_run=dry_run), len(chosen), undo, dry_run)


def _list(runs: Sequence["RunRecord"]) -> None:
    for run in runs:
        print(printable(f"{run.run_id}  {run.suite}, build {run.build} ({run.trigger})"))
    if not runs:
        log.info("No run is forgotten.")


def _report(done: "Forgotten", chosen: int, undo: bool, dry_run: bool) -> None:
    if done.runs:
        _list(done.runs[:_MOST_LISTED])
        if done.runs[_MOST_LISTED:]:
            print(f"... and {len(done.runs) - _MOST_LISTED:,} more")
        verbs = (("Forgot", "Brought back"), ("Would forget", "Would bring back"))[dry_run]
        days = dict.fromkeys(f"{run.started_at:%Y-%m-%d}" for run in (done.runs[0], done.runs[-1]))
        again = f", and {'judge' if dry_run else 'judged'} {counted(done.rejudged, 'run')} again"
        print(
            f"{verbs[undo]} {counted(len(done.runs), 'run')} of {' to '.join(days)}{again * bool(done.rejudged)}."
        )
    if left := chosen - len(done.runs):
        print(f"{counted(left, 'run')} stayed as before: {'not' if undo else 'already'} forgotten.")
    for heading, found in (("No longer open", done.gone), ("Now open", done.opened)):
        for each in found:
            print(printable(f"{heading}: {each.id}  {each.suite}: {each.title}"))
