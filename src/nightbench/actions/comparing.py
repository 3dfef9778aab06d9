"""Finds the runs that a comparison names, in folders, the database or the repository, and compares them."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from psycopg2.extensions import connection as Connection

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run, RunRecord
from nightbench.steps.source import Repository
from nightbench.store.exporting import Filter, bare_runs, latest_run, stored_run
from nightbench.verdict.cause import short
from nightbench.verdict.sides import COMMIT, SHORTEST_HASH, Compared, chosen_sides, compare_executions


def compare_runs(
    open_database: Callable[[], contextlib.AbstractContextManager[Connection]],
    base: str,
    candidate: str,
    *,
    by: str | None = None,
    run: str | None = None,
    suite: str | None = None,
    cases: str = "",
    confidence: float = 0.95,
) -> Compared:
    """Two runs' ids or folders; or with `by`, two commits of `suite`, or two values within `run` or its latest."""
    with contextlib.ExitStack() as stack:
        # A run folder is enough, so the database is opened only when it is needed.
        database = cache(lambda: stack.enter_context(open_database()))
        if by is None:
            runs = [_found(database, name) for name in (base, candidate)]
        elif by == COMMIT:
            runs = [_found(database, _run_of(database(), suite or "", ref)) for ref in (base, candidate)]
        else:
            runs = [_found(database, run or _latest(database(), suite or ""))] * 2
    old, new = chosen_sides([each.outcome.standing() for each in runs], by, (base, candidate), cases)
    return replace(compare_executions(old, new, confidence), different_runs=runs[0].run_id != runs[1].run_id)


def _latest(database: Connection, suite: str) -> str:
    if found := latest_run(database, suite):
        return found
    raise _no_results(suite)


def _no_results(suite: str) -> NightbenchError:
    return NightbenchError(f'the database has no results of a suite named "{suite}"; check its name')


def _run_of(database: Connection, suite: str, ref: str) -> str:
    """The start of a hash needs only the database. Anything else is looked up in the suite's repository."""
    runs = bare_runs(database, Filter(suites=(suite,)))[::-1]
    if not runs:
        raise _no_results(suite)

    def latest(commit: str) -> str | None:
        # A commit that breaks every case has no results, and is to be compared all the same.
        failed = (
            each.run_id
            for each in runs
            if (each.revision or "").startswith(commit)
            and each.status == "failed"
            and each.trigger != "gate"
            and not each.forgotten_at
            and not each.params.get("variables")
        )
        return latest_run(database, suite, commit) or next(failed, None)

    if len(ref) >= SHORTEST_HASH and (found := latest(ref)):
        return found
    measure = f"measure it with `nightbench run {suite} --ref {ref}`"
    try:
        commit = _repository(runs).resolve(ref)
    except NightbenchError as error:
        raise NightbenchError(
            f'{suite} has no run of a commit whose hash starts with "{ref}", and no such tag or branch was found '
            f"({error}). Give at least {SHORTEST_HASH} digits of a hash, or {measure}"
        ) from None
    # An imported run may have only the start of its hash.
    starts = (each.revision for each in runs if each.revision and commit.startswith(each.revision))
    for each in dict.fromkeys(start for start in starts if len(start) >= SHORTEST_HASH):
        if found := latest(each):
            return found
    raise NightbenchError(f"{suite} has no run of {ref}, which is the commit {short(commit)}; {measure}")


def _repository(runs: Sequence[RunRecord]) -> Repository:
    """As the first of them that still has its folder names it."""
    for each in (each for each in runs if each.folder):
        for folder in (RunFolder(locations.runs_url()).child(each.run_id), RunFolder(each.folder or "")):
            if folder.exists(RUN_FILE):
                return Repository.of(Run(folder))
    raise NightbenchError("only a run folder names the repository, and none is here; check NIGHTBENCH_RUNS")


def _found(database: Callable[[], Connection], name: str) -> RunRecord:
    is_folder = "/" in name or Path(name).is_dir()
    folder = RunFolder(name) if is_folder else RunFolder(locations.runs_url()).child(name)
    if is_folder or folder.exists(RUN_FILE):
        run = Run(folder)
        if outcome := read_outcome(folder):
            return run.record(outcome)
    if not is_folder and (stored := stored_run(database(), name)) and stored.outcome.executions:
        return stored
    raise NightbenchError(
        f'there is no run "{name}" with results; give the id or folder of one that has ended'
    )
