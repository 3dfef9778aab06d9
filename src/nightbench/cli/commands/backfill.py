"""`nightbench backfill`: measures past commits, so that trends start full."""

import asyncio
import logging
import shlex
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import selection as options
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import counted, line

if TYPE_CHECKING:
    from nightbench.actions.backfilling import Backfill, Chosen, Ended

log = logging.getLogger(__name__)

_RESUME = "The same command goes on from there."


def command(
    suite: options.SuiteArgument,
    span: Annotated[
        str | None, typer.Argument(metavar="[A..B]", help="The commits after A, up to B or the suite's ref.")
    ] = None,
    last: Annotated[int | None, typer.Option(min=1, help="The last N commits of the suite's ref.")] = None,
    tags: Annotated[
        str | None, typer.Option(metavar="GLOB", help="The commits whose git tag matches, such as 'v*'.")
    ] = None,
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the commits.")] = False,
) -> None:
    """Measure past commits into the baseline, dated by commit. Stopped, it goes on where it was."""
    import psycopg2

    from nightbench.actions.backfilling import Backfill, Choice
    from nightbench.cli.credentials import OUTSIDE_AIRFLOW
    from nightbench.cli.database import database

    if sum(map(bool, (span, last, tags))) != 1:
        raise NightbenchError(
            "say which commits to measure, with one of --last N, a range A..B and --tags GLOB"
        )
    selection = options.selection_of(target, benchmark, tag, cases, repeats, None)
    choice = Choice(last, span, tags)
    with database() as connection:
        backfill = Backfill(options.suite_file(suite), selection, connection, OUTSIDE_AIRFLOW)
        if dry_run:
            _list(backfill, backfill.commits(choice))
            return
        try:
            backfill.claim()
            left = [each for each in asyncio.run(backfill.finish()) if each.state in ("passed", "failed")]
            for each in left:
                log.info("%s was measured before the last backfill ended, and is stored now.", _name(each))
            chosen = backfill.commits(choice)
            ended, code = _measure(backfill, chosen, suite)
        except (psycopg2.OperationalError, psycopg2.InterfaceError) as error:
            raise NightbenchError(f"the database was lost: {line(str(error))}. {_RESUME}") from None
    raise typer.Exit(code or FAILED * any(each.state == "failed" for each in (*left, *ended)))


def _list(backfill: "Backfill", chosen: Sequence["Chosen"]) -> None:
    for commit, subject in chosen:
        state = "due" if backfill.lacking(commit) else "measured"
        print(printable(f"{state:<10}{commit.dated:%Y-%m-%d %H:%M}  {commit.name}  {line(subject, 80)}"))


def _measure(backfill: "Backfill", chosen: Sequence["Chosen"], suite: str) -> tuple[list["Ended"], int]:
    """With the exit code of a backfill that was interrupted or has no commit to show."""
    from nightbench.cli.measuring import is_interrupted

    due = [(each, selection) for each in chosen if (selection := backfill.lacking(each.commit))]
    ended: list[Ended] = []
    interrupted = False
    for number, ((commit, subject), selection) in enumerate(due, 1):
        log.info("%s", printable(f"Commit {number} of {len(due)}: {commit.name} {line(subject, 80)}"))
        interrupted = is_interrupted(partial(backfill.measure, commit, selection))
        for each in asyncio.run(backfill.finish()):
            if each.state != "unfinished":
                word, text = ("skipped", "does not build ") if each.state == "unbuilt" else (each.state, "")
                print(printable(f"{word:<8}{_name(each)}: {text}{each.text}"), flush=True)
                ended.append(each)
            elif not interrupted:
                _sum_up(ended, len(chosen) - len(due), suite)
                raise NightbenchError(
                    printable(f"{_name(each)} could not be measured {each.text.rstrip('.')}. ")
                    + f"Mend that, or leave the target out with --target. {_RESUME}"
                )
        if interrupted:
            break
    _sum_up(ended, len(chosen) - len(due), suite)
    if interrupted:
        log.info("Stopped with %s to go. %s", counted(len(due) - len(ended), "commit"), _RESUME)
    is_empty = len(ended) == len(chosen) and all(each.state == "unbuilt" for each in ended)
    return ended, INTERRUPTED if interrupted else FAILED * is_empty


def _sum_up(ended: Sequence["Ended"], before: int, suite: str) -> None:
    unbuilt = [each for each in ended if each.state == "unbuilt"]
    print(
        f"Stored {counted(len(ended) - len(unbuilt), 'commit')}; {before:,} measured before, "
        f"{len(unbuilt):,} skipped."
    )
    if unbuilt:
        ref = unbuilt[0].info.revision
        log.info("For a build's whole log: nightbench try %s --ref %s --out DIR", shlex.quote(suite), ref)


def _name(each: "Ended") -> str:
    return printable(f"{each.info.build} of {each.info.started_at:%Y-%m-%d}")
