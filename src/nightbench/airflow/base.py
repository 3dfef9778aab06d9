"""What nightbench's operators share: finding their run, and failing without a retry on bad input."""

import contextlib
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

from airflow.sdk import BaseOperator, Context, conf
from airflow.sdk._shared.secrets_masker import redact
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.run.gates import Terms
from nightbench.run.record import Run
from nightbench.steps.prepare import Request, dag_run_owner, find_run
from nightbench.suite.cases import Selection

NO_RUN = "no run was opened; see the log of prepare"
# The XCom in which a task that refused its input says why.
ERROR_KEY = "error"
# Every step can be repeated safely, and a retry is what carries a run over a killed worker.
RETRIES: dict[str, Any] = {"retries": 5, "retry_delay": timedelta(seconds=15)}


def run_of(context: Context, run_name: str) -> Run | None:
    """Derived from the DAG run and not passed by XCom, which clearing a task would erase."""
    dag_run = context["dag_run"]
    owner = dag_run_owner(dag_run.dag_id, dag_run.run_id, run_name)
    return find_run(RunFolder(locations.runs_url()), owner, dag_run.run_after)


def occasion_of(context: Context) -> str:
    """Clearing a task raises its max_tries, and a retry does not."""
    ti = context["ti"]
    return f"{ti.task_id} {ti.max_tries}"


def is_active(context: Context, dag_run_id: str) -> bool:
    """Whether that run of the task's DAG is still going."""
    ti = context["ti"]
    return bool(ti.get_dr_count(ti.dag_id, run_ids=[dag_run_id], states=["queued", "running"]))


def request_of(
    context: Context, suite_file: Path, run_name: str, selection: Selection, gate: Terms | None = None
) -> Request:
    dag_run, params = context["dag_run"], context["params"]
    base_url = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
    return Request(
        suite_file=suite_file,
        owner=dag_run_owner(dag_run.dag_id, dag_run.run_id, run_name),
        at=dag_run.run_after,
        trigger="gate" if gate else "scheduled" if dag_run.run_type == "scheduled" else "manual",
        selection=selection,
        build=params.get("build"),
        note=params.get("note"),
        dag_id=dag_run.dag_id,
        dag_run_id=dag_run.run_id,
        url=f"{base_url}/dags/{dag_run.dag_id}/runs/{quote(dag_run.run_id, safe='')}" if base_url else None,
        gate=gate,
        occasion=occasion_of(context),
    )


class StepOperator(BaseOperator):
    """`run_name` ties tasks to one `PrepareOperator`, in a DAG that has several."""

    def __init__(self, *, run_name: str = "", **kwargs: Any) -> None:
        super().__init__(**(RETRIES | kwargs))
        self.run_name = run_name

    def execute(self, context: Context) -> Any:
        try:
            run = run_of(context, self.run_name)
            return self.without_run(context) if run is None else self.step(run, context)
        except NightbenchError as error:
            with contextlib.suppress(Exception):  # The error itself matters more than showing it on a page.
                context["ti"].xcom_push(ERROR_KEY, redact(str(error)))
            raise AirflowFailException(str(error)) from None

    def step(self, run: Run, context: Context) -> Any:
        raise NotImplementedError

    def without_run(self, context: Context) -> Any:
        raise AirflowSkipException(NO_RUN)
