"""The runs that a viewer may compare, and as much of each as a comparison needs."""

import json
from datetime import datetime
from functools import cache
from typing import Any

from nightbench.run.executions import Execution, Value
from nightbench.run.record import RunRecord
from nightbench.run.series import Identity, Series
from nightbench.store import pages_runs
from nightbench.store.pages_runs import Scope
from nightbench.suite.identity import planned_case_of
from nightbench.verdict.sides import SHORTEST_HASH


def runs(scope: Scope, suite: str, most: int, until: datetime | None = None) -> list[RunRecord]:
    """Those that have cases, newest first."""
    rows = scope.rows("pages_compare.runs", suite=suite, most=most, until=until)
    return pages_runs.runs(scope, ids=[run_id for (run_id,) in rows])


def run_of_commit(scope: Scope, suite: str, ref: str) -> RunRecord | None:
    """The latest with the suite's own variables. `ref` is the start of a hash, or a tag that a run recorded."""
    rows = scope.rows("pages_compare.of_commit", suite=suite, ref=ref, shortest=SHORTEST_HASH)
    return pages_runs.runs(scope, ids=[rows[0][0]])[0] if rows else None


def varied(scope: Scope, run: RunRecord) -> dict[str, list[str]]:
    """Its targets, its hosts and each parameter's values, where it has two to compare."""
    return dict(scope.rows("pages_compare.varied", run_id=run.run_id))


def standing(scope: Scope, run: RunRecord) -> list[Execution]:
    """With the values of their judged series alone."""
    measured: dict[int, list[tuple[Any, ...]]] = {}
    for row in scope.rows("pages_compare.values", run_id=run.run_id):
        measured.setdefault(row[0], []).append(row[1:])
    executions, parsed = [], cache(json.loads)
    for row in scope.rows("pages_compare.executions", run_id=run.run_id):
        number, target, host, benchmark, case, status, code, reason, trended, quarantined, params = row
        values: list[Value] = []
        for series_id, metric, labels, history, kind, unit, better, least, repeats in measured.get(
            number, ()
        ):
            identity = Identity(target, host, benchmark, case, metric, labels, history)
            series = Series(identity, kind, parsed(params), unit, better, True, least, series_id)
            values += (Value.of(series, *repeat) for repeat in enumerate(repeats, 1))
        executions.append(
            Execution(
                target, host, benchmark, case, status, reason_code=code, reason=reason, params=parsed(params),
                values=tuple(values), trended=trended, quarantined=quarantined, planned_case=planned_case_of(case),
                id=number,
            )
        )  # fmt: skip
    return executions
