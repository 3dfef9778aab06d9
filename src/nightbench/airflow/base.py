"""What nightbench's operators share: finding their run, and failing without a retry on bad input."""

from datetime import timedelta
from typing import Any

from airflow.sdk import BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.steps.prepare import dag_run_owner, find_run

NO_RUN = "no run was opened; see the log of prepare"
# Every step can be repeated safely, and a retry is what carries a run over a killed worker.
RETRIES: dict[str, Any] = {"retries": 5, "retry_delay": timedelta(seconds=15)}


def run_of(context: Context, run_name: str) -> Run | None:
    """Derived from the DAG run and not passed by XCom, which clearing a task would erase."""
    dag_run = context["dag_run"]
    owner = dag_run_owner(dag_run.dag_id, dag_run.run_id, run_name)
    return find_run(RunFolder(locations.runs_url()), owner, dag_run.run_after)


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
            raise AirflowFailException(str(error)) from None

    def step(self, run: Run, context: Context) -> Any:
        raise NotImplementedError

    def without_run(self, context: Context) -> Any:
        raise AirflowSkipException(NO_RUN)
