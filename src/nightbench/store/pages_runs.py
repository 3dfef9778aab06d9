"""Runs as the pages read them, and the scope that keeps a viewer to the DAGs they may see."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from psycopg2.extensions import connection as Connection
from pydantic import TypeAdapter

from nightbench.run.executions import Execution
from nightbench.run.gates import Gate
from nightbench.run.record import RunRecord
from nightbench.run.series import Place
from nightbench.store.sql import execute, named_rows


@dataclass(frozen=True)
class Scope:
    """The suites in which a viewer may see some run, and the runs in those that they may not see."""

    connection: Connection
    suites: list[str]
    hidden: list[str]

    def rows(self, name: str, /, **values: object) -> list[tuple[Any, ...]]:
        return execute(self.connection, name, suites=self.suites, hidden=self.hidden, **values)

    def named_rows(self, name: str, /, **values: object) -> list[dict[str, Any]]:
        return named_rows(self.connection, name, suites=self.suites, hidden=self.hidden, **values)


def open_scope(connection: Connection, readable: Callable[[Collection[str]], list[str]]) -> Scope:
    """Begins a read-only transaction. `readable` picks from DAG ids those that the viewer may see."""
    dags = readable([dag_id for (dag_id,) in execute(connection, "pages_runs.begin")])
    rows = execute(connection, "pages_runs.scope", dags=dags)
    return Scope(connection, [suite for suite, _ in rows], [run_id for _, ids in rows for run_id in ids])


def runs(
    scope: Scope,
    *,
    ids: Sequence[str] | None = None,
    suite: str | None = None,
    dag_run: tuple[str, str] | None = None,
    most: int | None = None,
    skip: int = 0,
) -> list[RunRecord]:
    """Newest first."""
    dag_id, dag_run_id = dag_run or (None, None)
    rows = scope.named_rows(
        "pages_runs.runs", ids=ids, suite=suite, dag_id=dag_id, dag_run_id=dag_run_id, most=most, skip=skip
    )
    return [RunRecord(**row) for row in rows]


def telling_runs(scope: Scope, most: int) -> list[RunRecord]:
    """The latest `most` of each suite, with the older ones that still say how it stands.

    Of forgotten runs only the latest scheduled one is among them.
    """
    return runs(scope, ids=[run_id for (run_id,) in scope.rows("pages_runs.telling", most=most)])


def of_dag_runs(scope: Scope, keys: Sequence[tuple[str, str]]) -> list[RunRecord]:
    """By the ids of a DAG and of its run. Forgotten runs are among them."""
    chosen = {"dag_ids": [key[0] for key in keys], "dag_run_ids": [key[1] for key in keys]}
    return runs(scope, ids=[run_id for (run_id,) in scope.rows("pages_runs.of_dag_runs", **chosen)])


def unjudged(scope: Scope, of: Sequence[RunRecord]) -> dict[str, str | None]:
    """Those with results and no verdict, and the task that owes it. One that was loaded late awaits none."""
    return dict(scope.rows("pages_runs.unjudged", ids=[run.run_id for run in of]))


def latest_counts(scope: Scope, newest_first: Sequence[RunRecord]) -> dict[str, int]:
    """The cases of one suite, by the status that they had when these runs last tried them."""
    return dict(scope.rows("pages_runs.latest_counts", ids=[run.run_id for run in newest_first]))


def no_longer_measured(scope: Scope, of: Sequence[RunRecord]) -> list[Execution]:
    """The cases that these runs skipped, and that have been measured before but not since."""
    chosen = {"ids": [run.run_id for run in of], "skipping": list({run.suite for run in of})}
    return [Execution(**row) for row in scope.named_rows("pages_runs.no_longer_measured", **chosen)]


def neighbours(scope: Scope, run: RunRecord) -> tuple[str | None, str | None]:
    """The suite's runs before and after it."""
    earlier, later = scope.rows("pages_runs.neighbours", suite=run.suite, at=run.started_at)[0]
    return earlier, later


def counts(scope: Scope, of: Sequence[RunRecord]) -> dict[str, dict[str, int]]:
    """Cases, by run id and status."""
    found: dict[str, dict[str, int]] = {run.run_id: {} for run in of}
    for run_id, status, count in scope.rows("pages_runs.counts", ids=list(found)):
        found[run_id][status] = count
    return found


def gate(scope: Scope, run: RunRecord) -> Gate | None:
    """None for any other run, and until the gate has ended."""
    rows = scope.rows("pages_runs.gate", run_id=run.run_id)
    return TypeAdapter(Gate).validate_python(rows[0][0]) if rows else None


def gate_cases(scope: Scope, run: RunRecord) -> dict[Place, int]:
    """The id of one execution of each case."""
    return {row[:3]: row[3] for row in scope.rows("pages_runs.gate_cases", run_id=run.run_id)}


def cases(scope: Scope, run: RunRecord) -> list[Execution]:
    return [Execution(**row) for row in scope.named_rows("pages_runs.cases", run_id=run.run_id)]


def problems(scope: Scope, newest_first: Sequence[RunRecord]) -> list[Execution]:
    """The cases of one suite that were failed or broken when these runs last tried them."""
    ids = [run.run_id for run in newest_first]
    return [Execution(**row) for row in scope.named_rows("pages_runs.problems", ids=ids)]
