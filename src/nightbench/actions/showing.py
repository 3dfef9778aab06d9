"""One run with all that it found, from the database or from its folder."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields

from nightbench.run.executions import Execution, Value, median, read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.folder import RunFolder
from nightbench.run.gates import Gate, read_gate
from nightbench.run.record import Run, RunRecord
from nightbench.run.remarks import read_remarks
from nightbench.store import listings, pages_findings, pages_runs
from nightbench.store.items import FindingItem, Item, RunItem
from nightbench.store.pages_runs import Scope

_MOST_NUMBERS = 3


class Number(Item):
    metric: str
    labels: dict[str, str]
    value: float | None
    """The median of the repeats."""
    unit: str | None


class Attempt(Item):
    target: str
    host: str
    case: str
    attempt: int
    purpose: str
    side: str | None
    status: str
    reason_code: str | None
    reason: str | None
    duration_s: float | None
    quarantined: bool


class ShownCase(Attempt):
    numbers: list[Number]
    """The first few of those that can fail it."""
    more_numbers: int


class ShownRun(RunItem):
    counts: dict[str, int]
    """Of `cases`, by status."""
    cases: list[ShownCase]
    """The attempt of each that counts. A gate has none."""
    findings: list[FindingItem]
    """Those that it raised or that were open then, as they are now."""
    remarks: list[str] | None
    """Null for a viewer who may not read the DAG's logs, which they may quote."""
    gate: Gate | None
    """As in gate.json, once a gate has ended."""


def stored_run(scope: Scope, run: RunItem, folder: RunFolder | None) -> ShownRun:
    """`folder` is None for a viewer who may not read it."""
    (record,) = pages_runs.runs(scope, ids=[run.run_id])
    numbers = listings.numbers(scope, run)
    standing = [each for each in listings.executions(scope, run) if not each.superseded]
    found = [] if run.forgotten_at else pages_findings.of_run(scope, record)
    return _shown(
        run,
        [_case(each, numbers.get(each.id, [])) for each in standing],
        listings.findings_by_id(scope, [each.id for each in found]),
        _remarks(folder, with_findings=not run.baseline) if folder else None,
        pages_runs.gate(scope, record),
    )


def run_in_folder(run: Run) -> ShownRun:
    outcome, gate = read_outcome(run.folder), read_gate(run.folder)
    cases = [
        _case(each, [values[0]._replace(value=median(values)) for values in each.judged_series().values()])
        for each in (outcome.standing() if outcome else ())
    ]
    remarks = _remarks(run.folder, with_findings=True)
    return _shown(_item(run.record(outcome), gate), cases, [], remarks, gate)


def attempt_of(each: Execution) -> dict[str, object]:
    return {name: getattr(each, name) for name in Attempt.model_fields}


def _case(each: Execution, medians: Sequence[Value]) -> dict[str, object]:
    numbers = [
        {"metric": one.metric, "labels": json.loads(one.labels), "value": one.value, "unit": one.unit}
        for one in medians[:_MOST_NUMBERS]
    ]
    return attempt_of(each) | {"numbers": numbers, "more_numbers": len(medians) - len(numbers)}


def _shown(
    run: RunItem,
    cases: Sequence[dict[str, object]],
    findings: Sequence[FindingItem],
    remarks: list[str] | None,
    gate: Gate | None,
) -> ShownRun:
    counts = Counter(each["status"] for each in cases)
    parts = {"counts": counts, "cases": cases, "findings": findings, "remarks": remarks, "gate": gate}
    return ShownRun.model_validate(dict(run) | parts)


def _remarks(folder: RunFolder, with_findings: bool) -> list[str]:
    """An experiment's findings are only in its folder."""
    found = read_findings(folder) if with_findings else []
    return [*(": ".join((each.title, *each.causes[:1])) for each in found), *read_remarks(folder)]


def _item(run: RunRecord, gate: Gate | None) -> RunItem:
    row = {each.name: getattr(run, each.name) for each in fields(run) if each.name in RunItem.model_fields}
    row["duration_s"] = (run.ended_at - run.started_at).total_seconds() if run.ended_at else None
    if run.trigger == "gate":
        row["status"] = "running" if gate is None else "failed" if gate.exit_code else "passed"
    return RunItem(**row)
