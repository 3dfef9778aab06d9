"""Writes a run, its executions and their results. Writing one again replaces the same rows."""

import json
from dataclasses import asdict
from datetime import datetime

from psycopg2.extensions import connection as Connection

from nightbench.run.executions import Execution, Outcome, Value, median
from nightbench.run.record import RunInfo
from nightbench.store.copying import copy_rows, jsonb, new_ids
from nightbench.store.renames import Renames
from nightbench.store.series import Identity, Series, SuiteSeries
from nightbench.store.sql import execute
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.cases import Suite
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE, declaration

_COPIED = (
    "target", "host", "benchmark", "attempt", "purpose", "revision", "status", "reason_code", "reason",
    "started_at", "ended_at", "queued_s", "duration_s", "trended", "quarantined", "node", "folder",
)  # fmt: skip
_POINT_COLUMNS = (
    "series_id",
    "execution_id",
    "value",
    "low",
    "high",
    "repeats",
    "started_at",
    "baseline",
    "run_id",
)


def open_run(connection: Connection, info: RunInfo, suite: Suite | None, folder: str | None) -> None:
    """Gives the run its build number, and holds the suite's lock until the caller commits."""
    execute(connection, "runs.lock_suite", suite=info.suite)
    if suite and suite.settings.was:
        execute(connection, "runs.rename_suite", suite=info.suite, old=list(suite.settings.was))
    chosen = {key: value for key, value in asdict(info.selection).items() if value}
    execute(
        connection,
        "runs.open",
        **vars(info),
        params=json.dumps(chosen),
        whole_suite=info.selection.is_everything(),
        schedule=suite.settings.schedule if suite else None,
        timezone=suite.settings.timezone if suite else None,
        folder=folder,
    )


def close_run(connection: Connection, run_id: str, passed: bool, ended_at: datetime) -> None:
    execute(
        connection, "runs.close", run_id=run_id, status="passed" if passed else "failed", ended_at=ended_at
    )


def replace_outcome(
    connection: Connection, info: RunInfo, suite: Suite | None, outcome: Outcome
) -> list[int]:
    """After `open_run`, in the same transaction. Returns each execution's id, which a second load keeps."""
    ids = _execution_ids(connection, info.run_id, outcome)
    execute(connection, "runs.clear", run_id=info.run_id)
    catalogue = SuiteSeries(connection, info.suite)
    if suite:
        catalogue.rename(Renames(suite))
    specs = {case.benchmark: case.spec for case in suite.cases} if suite else {}
    standing = {id(each) for each in outcome.standing()}
    executions, results, points = [], [], []
    for number, each in zip(ids, outcome.executions, strict=True):
        stands = id(each) in standing
        described = (jsonb(each.params), jsonb(each.inputs), jsonb(each.details))
        executions.append(
            (
                number,
                info.run_id,
                each.case,
                stands,
                each.hardware,
                *described,
                *(getattr(each, name) for name in _COPIED),
            )
        )
        for values in each.by_series().values():
            series = catalogue.id_of(_series(each, values[0], specs.get(each.benchmark)))
            results += [(number, series, value.value, value.repeat) for value in values]
            if stands and each.trended:
                numbers = [value.value for value in values]
                spread = (median(values), min(numbers), max(numbers), len(numbers))
                points.append((series, number, *spread, info.started_at, info.baseline, info.run_id))
    catalogue.save()
    machines = [
        (info.run_id, key, m.target, m.host, m.node, jsonb(m.facts)) for key, m in outcome.hardware.items()
    ]
    copy_rows(
        connection, "nightbench_data.hardware", ("run_id", "key", "target", "host", "node", "facts"), machines
    )
    columns = ("id", "run_id", "case_id", "standing", "hardware_key", "params", "inputs", "details", *_COPIED)
    copy_rows(connection, "nightbench_data.executions", columns, executions)
    copy_rows(
        connection, "nightbench_data.results", ("execution_id", "series_id", "value", "repeat"), results
    )
    copy_rows(connection, "nightbench_data.points", _POINT_COLUMNS, points)
    return ids


def _execution_ids(connection: Connection, run_id: str, outcome: Outcome) -> list[int]:
    known = {row[:4]: row[4] for row in execute(connection, "runs.execution_ids", run_id=run_id)}
    keys = [(*each.place, each.attempt) for each in outcome.executions]
    missing = [key for key in keys if key not in known]
    known.update(zip(missing, new_ids(connection, len(missing)), strict=True))
    return [known[key] for key in keys]


def _series(each: Execution, value: Value, spec: Benchmark | None) -> Series:
    declared = declaration(spec.metrics, value.metric) if spec else None
    identity = Identity(
        each.target,
        each.host,
        each.benchmark,
        each.case,
        value.metric,
        value.labels,
        spec.history if spec else 1,
    )
    min_change = declared.min_change if declared else DEFAULT_MIN_CHANGE
    return Series(
        identity, each.kind or "", dict(each.params), value.unit, value.better, value.judged, min_change
    )
