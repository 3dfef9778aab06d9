"""Brings past results into the database, and writes stored runs out again."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TextIO

import psycopg2
from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.importing.own_csv import write_csv
from nightbench.importing.own_json import write_json
from nightbench.run.record import RunRecord
from nightbench.store.exporting import Filter, bare_runs, stored_runs
from nightbench.store.importing import Tally, add_runs
from nightbench.suite.cases import Suite


def import_runs(
    connection: Connection,
    runs: Sequence[RunRecord],
    suite: Suite | None = None,
    *,
    dry_run: bool = False,
    corrected: bool = False,
) -> Tally:
    """All of them or none. `importing.files.read_history` gives the runs of files and folders."""
    try:
        with connection:
            tally = add_runs(connection, _beside_forgotten(connection, runs) if corrected else runs, suite)
            if dry_run:
                connection.rollback()
    except (psycopg2.Error, ValueError) as error:
        said = " ".join(str(error).split())[:300]
        raise NightbenchError(f"nothing was imported, since the database said: {said}") from None
    return tally


def _beside_forgotten(connection: Connection, runs: Sequence[RunRecord]) -> list[RunRecord]:
    """A run whose id is that of a forgotten one gets another, and the same each time."""
    stored = bare_runs(connection, Filter(suites=tuple({run.suite for run in runs})))
    forgotten = {run.run_id for run in stored if run.forgotten_at}

    def free(run_id: str) -> str:
        ids = itertools.chain([run_id], (f"{run_id}-{number}" for number in itertools.count(2)))
        return next(each for each in ids if each not in forgotten)

    return [replace(run, run_id=free(run.run_id), forgotten_at=None) for run in runs]


def export_runs(
    connection: Connection,
    wanted: Filter,
    form: Literal["csv", "json"],
    open_output: Callable[[], contextlib.AbstractContextManager[TextIO]],
) -> None:
    """The output is opened only once there is something to write."""
    with contextlib.closing(stored_runs(connection, wanted)) as found:
        first = next(found, None)
        if first is None:
            raise NightbenchError("no stored run matches; check the names and dates, or leave out a filter")
        with open_output() as output:
            (write_json if form == "json" else write_csv)(itertools.chain([first], found), output)
