"""The one writer of runs, with their executions, results and points, whether measured or imported."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from psycopg2.extensions import connection as Connection

from nightbench.run.executions import Execution, Value, median
from nightbench.run.record import RunRecord
from nightbench.store.copying import copy_rows, new_ids, write_rows
from nightbench.store.renames import Renames
from nightbench.store.series import SuiteSeries
from nightbench.store.sql import execute
from nightbench.suite.cases import Suite

Locate = Callable[[Execution, Value], tuple[int, float]]
"""The id of a value's series, and the value in that series' unit."""

# In the order that the foreign keys need.
_TABLES = ("runs", "hardware", "executions", "points")
# The fields of an execution that have a column of the same name.
_COLUMNS = (
    "target", "host", "benchmark", "attempt", "purpose", "revision", "status", "reason_code", "reason", "started_at",
    "ended_at", "queued_s", "duration_s", "trended", "quarantined", "params", "node", "inputs", "details", "folder",
)  # fmt: skip


def save_run(connection: Connection, run: RunRecord, suite: Suite | None = None) -> list[int]:
    """Replaces what is stored of a run that nightbench measured, and applies the renames of its `suite`.

    It holds the suite's lock until the caller commits. Returns each execution's id, which saving again keeps.
    """
    _lock(connection, run, suite)
    catalogue = SuiteSeries(connection, run.suite, Renames(suite))
    catalogue.rename()
    found: dict[tuple[object, ...], int] = {}

    def locate(execution: Execution, value: Value) -> tuple[int, float]:
        key = (execution.key, value.metric, value.labels)
        if key not in found:  # the first repeat describes the series
            found[key] = catalogue.id_of(execution.series_of(value))
        return found[key], value.value

    writer = RunWriter(connection, run.suite, locate)
    known = writer.clear(run.run_id)
    execute(connection, "runs.clear_executions", run_id=run.run_id)
    ids = writer.add(run, known)
    catalogue.save()  # first, since it rescales the results that a series has
    writer.flush()
    return ids


def open_run(connection: Connection, run: RunRecord, suite: Suite | None = None) -> None:
    """Gives a run that has no results yet its build number. One that is stored stays as it is."""
    _lock(connection, run, suite)
    write_rows(connection, "runs.put_runs", [_BuildNumbers(connection, run.suite).row_of(run)])


def lock_suite(connection: Connection, suite: str) -> None:
    """Until the caller commits."""
    execute(connection, "runs.lock_suite", suite=suite)


def _lock(connection: Connection, run: RunRecord, suite: Suite | None) -> None:
    lock_suite(connection, run.suite)
    if suite and suite.settings.was:
        execute(connection, "runs.rename_suite", suite=run.suite, old=list(suite.settings.was))


class RunWriter:
    """Gathers the rows of one suite's runs until `flush`. The caller holds the suite's lock."""

    def __init__(self, connection: Connection, suite: str, locate: Locate) -> None:
        self._connection, self._locate = connection, locate
        self._ids, self._builds = new_ids(connection), _BuildNumbers(connection, suite)
        self._rows: dict[str, list[Mapping[str, object]]] = {table: [] for table in _TABLES}
        self._results: list[tuple[int, int, float, int]] = []

    @property
    def waiting(self) -> int:
        return len(self._results) + len(self._rows["executions"])

    def clear(self, run_id: str) -> dict[tuple[Any, ...], int]:
        """Before a stored run is added again. Its executions stay, with their telemetry; returns their ids."""
        execute(self._connection, "runs.clear", run_id=run_id)
        return {row[:4]: row[4] for row in execute(self._connection, "runs.execution_ids", run_id=run_id)}

    def add(self, run: RunRecord, known: Mapping[tuple[Any, ...], int]) -> list[int]:
        """`known` is what `clear` gave, if the run was stored. Returns each execution's id."""
        self._rows["runs"].append(self._builds.row_of(run))
        for key, machine in run.outcome.hardware.items():
            self._rows["hardware"].append({"run_id": run.run_id, "key": key, **vars(machine)})
        standing = set(map(id, run.outcome.standing()))
        ids = [known.get(each.key) or next(self._ids) for each in run.outcome.executions]
        for number, each in zip(ids, run.outcome.executions, strict=True):
            self._add_execution(run, number, each, id(each) in standing)
        return ids

    def flush(self) -> None:
        for table, rows in self._rows.items():
            write_rows(self._connection, f"runs.put_{table}", rows)
            rows.clear()
        if self._results:
            columns = ("execution_id", "series_id", "value", "repeat")
            copy_rows(self._connection, "nightbench_data.results", columns, self._results)
            self._results.clear()

    def _add_execution(self, run: RunRecord, number: int, each: Execution, stands: bool) -> None:
        row = {name: value for name in _COLUMNS if (value := getattr(each, name)) is not None}
        row.update(
            id=number, run_id=run.run_id, standing=stands, case_id=each.case, hardware_key=each.hardware
        )
        self._rows["executions"].append(row)
        repeats = defaultdict[int, list[float]](list)
        for value in each.values:
            series, stored = self._locate(each, value)
            repeats[series].append(stored)
            self._results.append((number, series, stored, value.repeat))
        for series, values in repeats.items() if stands and each.trended else ():
            self._rows["points"].append(
                {
                    "series_id": series,
                    "execution_id": number,
                    "run_id": run.run_id,
                    "started_at": run.started_at,
                    "baseline": run.baseline,
                    "value": median(values),
                    "low": min(values),
                    "high": max(values),
                    "repeats": len(values),
                }
            )


class _BuildNumbers:
    def __init__(self, connection: Connection, suite: str) -> None:
        self._by_run: dict[str, int] = dict(execute(connection, "runs.build_numbers", suite=suite))
        self._taken = set(self._by_run.values())
        self._next = count(max(self._taken, default=0) + 1)

    def row_of(self, run: RunRecord) -> dict[str, object]:
        """A stored run keeps its number, and an exported one too if that is free."""
        number = self._by_run.get(run.run_id) or run.build_number
        while number is None or (number in self._taken and run.run_id not in self._by_run):
            number = next(self._next)
        self._by_run[run.run_id] = number
        self._taken.add(number)
        return vars(run) | {"outcome": None, "build_number": number, "build": run.build or str(number)}
