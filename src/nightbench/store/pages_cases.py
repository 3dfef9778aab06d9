"""One execution as its page reads it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from nightbench.run.executions import Execution
from nightbench.run.record import RunRecord
from nightbench.store.exporting import execution_of
from nightbench.store.pages_runs import Scope
from nightbench.store.sql import statement


class CaseDetails(NamedTuple):
    execution: Execution
    facts: Mapping[str, Any]
    differences: Sequence[Mapping[str, str]]
    """From the baseline: each has a `topic` and a `text`."""
    disturbed: bool


def case(scope: Scope, execution_id: int) -> CaseDetails | None:
    for row in scope.named_rows("pages_cases.case", id=execution_id):
        others = [row.pop(name) for name in CaseDetails._fields[1:]]
        return CaseDetails(execution_of(row), *others)
    return None


def attempts(scope: Scope, of: Execution) -> list[Execution]:
    place = {"target": of.target, "host": of.host, "case": of.case}
    return [Execution(**row) for row in scope.named_rows("pages_cases.attempts", run_id=of.run_id, **place)]


def has_regressed(scope: Scope, run: RunRecord, attempts: Sequence[Execution]) -> bool:
    """Whether the run found a series of this case regressed."""
    ids = [each.id for each in attempts]
    return bool(scope.rows("pages_cases.has_regressed", run_id=run.run_id, ids=ids)[0][0])


def last_good(scope: Scope, of: Execution, run: RunRecord, before: datetime) -> tuple[int, str] | None:
    """The id and build of the case's last passed execution."""
    place = {"target": of.target, "host": of.host, "case": of.case}
    rows = scope.rows("pages_cases.last_good", suite=run.suite, before=before, **place)
    return (rows[0][0], rows[0][1]) if rows else None


def buckets(scope: Scope, of: Execution, node: str) -> dict[str, dict[str, Sequence[Any]]]:
    """Each device's columns of `nightbench.telemetry`, in order of time. GPUs come first."""
    with scope.connection.cursor() as cursor:
        cursor.execute(statement("pages_cases.buckets"), {"id": of.id, "node": node})
        names = [column.name for column in cursor.description or ()]
        devices: dict[str, list[tuple[Any, ...]]] = {}
        device = names.index("device")
        for row in cursor:
            devices.setdefault(row[device], []).append(row)
    return {name: dict(zip(names, zip(*rows, strict=True), strict=True)) for name, rows in devices.items()}
