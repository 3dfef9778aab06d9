"""The DAG that finds the commit behind a regression, apart from any suite's so that it holds up no night."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from airflow.sdk import DAG, BaseOperator, Context, Param
from airflow.sdk.exceptions import AirflowFailException, DagRunTriggerException

from nightbench.airflow.base import RETRIES
from nightbench.airflow.credentials import INSIDE_AIRFLOW
from nightbench.errors import NightbenchError
from nightbench.run.record import Run
from nightbench.steps.prepare import dag_run_owner
from nightbench.suite.values import seconds
from nightbench.suite.verdicts import BISECT_DAG_ID

_AUTOMATIC = "automatic__"
# Deferring and resuming take longer than this, and a short case is measured many times over.
_INLINE_PATIENCE_S = 10.0


def bisect_dag(**dag_arguments: Any) -> DAG:
    """`suite_dags` adds it when a suite has a source. Call it yourself beside `suite_dag` or `SuiteTaskGroup`."""
    params = {
        "findings": Param(
            [],
            type="array",
            items={"type": ["integer", "string"], "pattern": "^[0-9]+$"},
            title="Findings",
            description="The ids of regressions, one a line.",
        ),
        "budget": Param(
            None,
            type=["null", "string"],
            title="Budget",
            description="For each, such as 1h. Empty means the suite's.",
        ),
    }
    own: dict[str, Any] = {
        "description": "Finds the first bad commit of a regression",
        "schedule": None,
        "is_paused_upon_creation": False,
        "params": params,
        "tags": ["nightbench", *dag_arguments.get("tags", ())],
    }
    with DAG(BISECT_DAG_ID, **(dag_arguments | own)) as dag:
        BisectOperator(task_id="bisect")
    return dag


class BisectOperator(BaseOperator):
    """Bisects the findings in the DAG run's params, one after another, and stores each answer with its finding."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**(RETRIES | kwargs))

    def execute(self, context: Context, event: Any = None) -> dict[str, str]:
        params, answers, refusals = context["params"], {}, []
        try:
            budget_s = seconds(params["budget"]) if params.get("budget") else None
        except ValueError as error:
            raise AirflowFailException(f"budget: {error}") from None
        for number in params.get("findings") or ():
            try:
                answers[str(number)] = self._bisect(context, int(number), budget_s)
            except NightbenchError as error:
                refusals.append(str(error))
        if refusals or not answers:
            raise AirflowFailException(
                "\n".join(refusals) or "no finding was given; `nightbench accept` lists them"
            )
        return answers

    def _bisect(self, context: Context, finding_id: int, budget_s: float | None) -> str:
        from nightbench.actions.bisecting import bisect, open_bisection, record_answer
        from nightbench.airflow.database import database

        dag_run = context["dag_run"]
        owner = dag_run_owner(dag_run.dag_id, dag_run.run_id, str(finding_id))
        with database() as connection:
            automatic = dag_run.run_id.startswith(_AUTOMATIC)
            run = open_bisection(connection, finding_id, owner, dag_run.run_after, budget_s, automatic)
        wait_for(self, run, asyncio.run(bisect(run, INSIDE_AIRFLOW, inline_patience_s(run))))
        with database() as connection:
            text = record_answer(run, connection).text
        self.log.info("Finding %d: %s", finding_id, text)
        return text


def start_bisecting(run: Run, findings: Sequence[int]) -> None:
    """Ends the calling task, as TriggerDagRunOperator does. A night starts one DAG run, however often it asks."""
    raise DagRunTriggerException(
        trigger_dag_id=BISECT_DAG_ID,
        dag_run_id=f"{_AUTOMATIC}{run.info.run_id}",
        conf={"findings": list(findings)},
        reset_dag_run=False,
        skip_when_already_exists=True,
        wait_for_completion=False,
        allowed_states=[],
        failed_states=[],
        poke_interval=0,
        deferrable=False,
    )


def inline_patience_s(run: Run) -> float:
    targets = run.suite.settings.targets
    return 0 if any(targets[name].caller_measures for name in run.targets()) else _INLINE_PATIENCE_S


def wait_for(task: BaseOperator, run: Run, rounds: Mapping[str, int]) -> None:
    """Defers the task, which then starts again from `execute`. Returns only if there are no rounds."""
    if rounds:
        from nightbench.airflow.trigger import RoundTrigger

        task.defer(trigger=RoundTrigger(run.folder.url, dict(rounds), resume=True), method_name="execute")
