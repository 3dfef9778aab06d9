"""A DAG run's tasks as Airflow's own database has them. Only the API server may read that."""

from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

from nightbench.run.stages import DagRunTasks, Stage, Task

# In their order, and by how the operator's name ends: in a DAG of one's own a task may have any id.
STAGES: dict[str, Stage] = {
    "PrepareOperator": "starting",
    "DetectHardwareOperator": "starting",
    "SubmitOperator": "starting",
    "TelemetrySensor": "measuring",
    "_Measure": "measuring",
    "AggregateOperator": "reading",
    "LoadOperator": "reading",
    "_Load": "reading",
    "JudgeOperator": "judging",
    "ConfirmOperator": "confirming",
    "ReportOperator": "reporting",
}


def tasks_of(dag_id: str, dag_run_id: str) -> DagRunTasks | None:
    with create_session(scoped=False) as session:
        dag_run = session.execute(
            select(DagRun.state, DagRun.queued_at, DagRun.run_after).filter_by(
                dag_id=dag_id, run_id=dag_run_id
            )
        ).first()
        ti = TaskInstance
        rows = session.execute(
            select(ti.task_id, ti.operator, ti.state, ti.start_date, ti.end_date)
            .filter_by(dag_id=dag_id, run_id=dag_run_id)
            .order_by(ti.task_id)
        ).all()
    if dag_run is None:
        return None
    tasks = [
        Task(row.task_id, stage, row.state, max(filter(None, [row.start_date, row.end_date]), default=None))
        for name, stage in STAGES.items()
        for row in rows
        if (row.operator or "").endswith(name)
    ]
    return DagRunTasks(tasks, dag_run.state in ("success", "failed"), dag_run.queued_at or dag_run.run_after)
