"""One execution as its page reads it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from nightbench.run.executions import Status
from nightbench.store.pages_runs import RunRow, Scope
from nightbench.store.sql import statement


class CaseDetails(NamedTuple):
    id: int
    run_id: str
    target: str
    host: str
    benchmark: str
    case: str
    status: Status
    reason_code: str | None
    reason: str | None
    quarantined: bool
    duration_s: float | None
    attempt: int
    purpose: str
    standing: bool
    revision: str | None
    node: str | None
    started_at: datetime | None
    queued_s: float | None
    params: Mapping[str, str]
    inputs: Mapping[str, Any]
    details: Mapping[str, Any]
    folder: str | None
    facts: Mapping[str, Any] | None
    telemetry: Mapping[str, Any] | None
    differences: Sequence[Mapping[str, str]]
    """From the baseline: each has a `topic` and a `text`."""
    disturbed: bool


class Attempt(NamedTuple):
    id: int
    number: int
    purpose: str
    status: str
    revision: str | None


def case(scope: Scope, execution_id: int) -> CaseDetails | None:
    return next((CaseDetails(*row) for row in scope.rows("pages_cases.case", id=execution_id)), None)


def attempts(scope: Scope, of: CaseDetails) -> list[Attempt]:
    rows = scope.rows("pages_cases.attempts", run_id=of.run_id, target=of.target, host=of.host, case=of.case)
    return [Attempt(*row) for row in rows]


def last_good(scope: Scope, of: CaseDetails, run: RunRow, before: datetime) -> tuple[int, str] | None:
    """The id and build of the case's last passed execution."""
    place = {"target": of.target, "host": of.host, "case": of.case}
    rows = scope.rows("pages_cases.last_good", suite=run.suite, before=before, **place)
    return (rows[0][0], rows[0][1]) if rows else None


def buckets(scope: Scope, of: CaseDetails, node: str) -> dict[str, dict[str, Sequence[Any]]]:
    """Each device's columns of `nightbench.telemetry`, in order of time. GPUs come first."""
    with scope.connection.cursor() as cursor:
        cursor.execute(statement("pages_cases.buckets"), {"id": of.id, "node": node})
        names = [column.name for column in cursor.description or ()]
        devices: dict[str, list[tuple[Any, ...]]] = {}
        device = names.index("device")
        for row in cursor:
            devices.setdefault(row[device], []).append(row)
    return {name: dict(zip(names, zip(*rows, strict=True), strict=True)) for name, rows in devices.items()}
