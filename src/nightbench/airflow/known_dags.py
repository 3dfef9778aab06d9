"""Airflow's DAGs as its own database has them. Only the API server may read that."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow._shared.timezones.timezone import coerce_datetime
from airflow.models.dag import DagModel, DagTag
from airflow.models.dagrun import DagRun as DagRunModel
from airflow.models.errors import ParseImportError
from airflow.models.serialized_dag import SerializedDagModel
from airflow.models.taskinstance import TaskInstance
from airflow.models.xcom import XComModel
from airflow.serialization.decoders import decode_timetable
from airflow.timetables.base import TimeRestriction
from airflow.utils.session import create_session
from sqlalchemy import func, or_, select, tuple_
from sqlalchemy.orm import Session

from nightbench.airflow.base import ERROR_KEY
from nightbench.airflow.stages import tasks_of
from nightbench.pages.dags import Dag, DagRun, DagRunKey, DagState, Start
from nightbench.run.stages import ENDED, DagRunTasks

_RUNS_KEPT = 10
_PREPARE = "PrepareOperator"
# A task that comes before one of these and is cleared takes it along.
_STEPS = (_PREPARE, "LoadOperator", "JudgeOperator", "ConfirmOperator")
_ONE_PARSE = timedelta(minutes=1)
_SHIPPED_FILE = "benchmarks.py"


class KnownDags:
    def state(self, dag_id: str) -> DagState:
        dag = DagModel.get_dagmodel(dag_id)
        return "gone" if dag is None or dag.is_stale else "paused" if dag.is_paused else "active"

    def of_suites(self, also: Collection[str]) -> Sequence[Dag]:
        with create_session(scoped=False) as session:
            tagged = select(DagTag.dag_id).where(DagTag.name == "nightbench")
            ours = or_(DagModel.dag_id.in_(tagged), DagModel.dag_id.in_(list(also)))
            errors = _ImportErrors(session)
            models = [
                m for m in session.scalars(select(DagModel).where(ours)) if not m.is_stale or errors.of(m)
            ]
            ids = [model.dag_id for model in models]
            stored = SerializedDagModel.get_latest_serialized_dags(dag_ids=ids, session=session)
            parsed = {each.dag_id: each for each in stored}
            runs, scheduled = _runs(session, _latest(ids)), _last_scheduled(session, ids)
            dags = []
            for model in models:
                if model.dag_id in parsed and (model.dag_id in also or _prepares(parsed[model.dag_id])):
                    own = [run for (dag_id, _), run in runs.items() if dag_id == model.dag_id]
                    dags.append(_dag(model, parsed[model.dag_id], own, scheduled.get(model.dag_id), errors))
            return [*dags, *errors.without_dags()]

    def runs(self, keys: Collection[DagRunKey]) -> Mapping[DagRunKey, DagRun]:
        if not keys:
            return {}
        with create_session(scoped=False) as session:
            return _runs(session, tuple_(DagRunModel.dag_id, DagRunModel.run_id).in_(list(keys)))

    def tasks(self, dag_id: str, dag_run_id: str) -> DagRunTasks | None:
        return tasks_of(dag_id, dag_run_id)


class _ImportErrors:
    def __init__(self, session: Session) -> None:
        rows = session.scalars(select(ParseImportError))
        self._texts = {(row.bundle_name, row.filename): row.stacktrace or "" for row in rows}
        self._dags: dict[object, dict[str, datetime]] = {}
        file = (DagModel.bundle_name, DagModel.relative_fileloc)
        query = select(*file, DagModel.dag_id, DagModel.last_parsed_time).filter_by(has_import_errors=True)
        for bundle, name, dag_id, parsed_at in session.execute(query) if self._texts else ():
            self._dags.setdefault((bundle, name), {})[dag_id] = parsed_at or datetime.now(UTC)

    def same_file(self, model: DagModel) -> list[str]:
        """Without those that had left the file before it broke."""
        dags = self._dags.get((model.bundle_name, model.relative_fileloc), {})
        return [dag_id for dag_id, at in dags.items() if max(dags.values()) - at < _ONE_PARSE]

    def of(self, model: DagModel) -> str | None:
        is_affected = model.dag_id in self.same_file(model)
        return self._texts.get((model.bundle_name, model.relative_fileloc)) if is_affected else None

    def without_dags(self) -> list[Dag]:
        """Files that never gave a DAG, and look like ours."""
        return [
            Dag(name, "gone", import_error=text)
            for (bundle, name), text in self._texts.items()
            if name and (bundle, name) not in self._dags and (name == _SHIPPED_FILE or "nightbench" in text)
        ]


def _prepares(parsed: SerializedDagModel) -> list[Mapping[str, Any]]:
    tasks = (task["__var"] for task in (parsed.data or {})["dag"]["tasks"])
    return [task for task in tasks if task.get("task_type") == _PREPARE]


def _dag(
    model: DagModel,
    parsed: SerializedDagModel,
    runs: Sequence[DagRun],
    last_scheduled_at: datetime | None,
    errors: _ImportErrors,
) -> Dag:
    suite_error = None
    if any(tag.name == "invalid" for tag in model.tags):
        # Airflow stores a changed DAG's tasks up to half a minute after its tags and description.
        said = [task["doc_md"].strip() for task in _prepares(parsed) if task.get("doc_md")]
        suite_error = "\n".join(said) or model.description or "The log of the task prepare has the error."
    since = last_scheduled_at + timedelta(seconds=1) if last_scheduled_at else parsed.created_at
    due_at = _first_start(parsed, since) if model.timetable_periodic else None
    return Dag(
        model.dag_id,
        "gone" if model.is_stale else "paused" if model.is_paused else "active",
        model.timetable_summary if model.timetable_periodic else None,
        due_at,
        last_scheduled_at,
        suite_error,
        errors.of(model),
        errors.same_file(model),
        runs,
    )


def _first_start(parsed: SerializedDagModel, since: datetime) -> datetime | None:
    """Airflow's own next start moves on with the clock while the DAG is paused or the scheduler is down."""
    dag = (parsed.data or {})["dag"]
    start, end = (
        dag.get(key) and datetime.fromtimestamp(dag[key], UTC) for key in ("start_date", "end_date")
    )
    restriction = TimeRestriction(coerce_datetime(max(since, start or since)), coerce_datetime(end), True)
    timetable = decode_timetable(dag["timetable"])
    info = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=restriction)
    return datetime.fromtimestamp(info.run_after.timestamp(), UTC) if info else None


def _last_scheduled(session: Session, ids: Sequence[str]) -> dict[str, datetime]:
    query = select(DagRunModel.dag_id, func.max(DagRunModel.run_after)).group_by(DagRunModel.dag_id)
    rows = session.execute(query.where(DagRunModel.dag_id.in_(ids), DagRunModel.run_type == "scheduled"))
    return dict(rows.tuples().all())


def _latest(ids: Sequence[str]) -> Any:
    run = DagRunModel
    place = func.row_number().over(partition_by=run.dag_id, order_by=run.run_after.desc()).label("place")
    ranked = select(run.id, run.state.label("state"), place).where(run.dag_id.in_(ids)).subquery()
    is_wanted = or_(ranked.c.place <= _RUNS_KEPT, ranked.c.state.in_(("queued", "running")))
    return run.id.in_(select(ranked.c.id).where(is_wanted))


def _runs(session: Session, chosen: Any) -> dict[DagRunKey, DagRun]:
    """Newest first."""
    run, task = DagRunModel, TaskInstance
    error = select(XComModel.value).where(
        XComModel.dag_run_id == run.id,
        XComModel.task_id == task.task_id,
        XComModel.map_index == task.map_index,
        XComModel.key == ERROR_KEY,
    )
    of_run = (task.dag_id == run.dag_id) & (task.run_id == run.run_id) & task.operator.in_(_STEPS)
    query = (
        select(run.dag_id, run.run_id, run.run_after, run.state, run.run_type == "scheduled", run.end_date)
        .add_columns(task.operator, task.task_id, task.state, error.scalar_subquery())
        .outerjoin(task, of_run)
        .where(chosen)
        .order_by(run.run_after.desc(), run.id.desc(), task.task_id)
    )
    tasks: dict[tuple[Any, ...], list[tuple[str | None, Start]]] = {}
    for *head, operator, task_id, state, text in session.execute(query):
        tasks.setdefault(tuple(head), []).append((operator, Start(task_id, state, text and str(text))))
    return {
        (dag_id, run_id): DagRun(
            run_id,
            at,
            str(state),
            bool(is_scheduled),
            ended_at,
            [each for operator, each in own if operator == _PREPARE],
            any(operator and each.state not in ENDED for operator, each in own),
        )
        for (dag_id, run_id, at, state, is_scheduled, ended_at), own in tasks.items()
    }
