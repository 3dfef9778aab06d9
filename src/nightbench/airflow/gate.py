"""The DAG that gates a change, apart from any suite's so that it does not queue behind a night."""

import asyncio
import contextlib
import json
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import DAG, Connection, Context
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException, AirflowSkipException
from airflow.sdk.log import mask_secret

from nightbench import locations
from nightbench.airflow.base import StepOperator, is_active, request_of
from nightbench.airflow.bisect import inline_patience_s, wait_for
from nightbench.airflow.credentials import INSIDE_AIRFLOW
from nightbench.airflow.params import gate_params, selection_from, versions_from
from nightbench.errors import NightbenchError
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.gates import GATE_DAG_ID, UNFINISHED, read_gate
from nightbench.run.record import Run
from nightbench.steps.prepare import prepare
from nightbench.suite.loader import load_suite
from nightbench.suite.values import suggestion

if TYPE_CHECKING:
    from nightbench.actions.posting import PullRequest

_FORGE_CONNECTION = "nightbench_forge"
_NO_VERDICT = "the gate has no verdict; see the log of measure"


def gate_dag(*suites: str | Path, **dag_arguments: Any) -> DAG:
    """For these suite files. `suite_dags` adds it, for all of its own, when one of them has a source."""
    return gate_dag_of({load_suite(file).name: str(Path(file).absolute()) for file in suites}, dag_arguments)


def gate_dag_of(files: Mapping[str, str], dag_arguments: Mapping[str, Any]) -> DAG:
    own: dict[str, Any] = {
        "description": "Measures two versions in turn, and says whether the second is slower",
        "schedule": None,
        "is_paused_upon_creation": False,
        "params": gate_params(list(files)),
        "tags": ["nightbench", *dag_arguments.get("tags", ())],
    }
    patient: dict[str, Any] = {"retries": 10, "retry_delay": timedelta(minutes=1)}
    with DAG(GATE_DAG_ID, **({**dag_arguments} | own)) as dag:
        # Side by side, so that neither Postgres nor the forge can cost the verdict.
        _Measure(task_id="measure", files=files) >> [
            _Load(task_id="load", **patient),
            # Marking a run failed skips every pending task that is not a teardown.
            _Post(task_id="post", **patient).as_teardown(on_failure_fail_dagrun=True),
            _Verdict(task_id="verdict").as_teardown(on_failure_fail_dagrun=True),
        ]
    return dag


class _Measure(StepOperator):
    def __init__(self, *, files: Mapping[str, str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.files = dict(files)

    def execute(self, context: Context, event: Any = None) -> Any:
        return super().execute(context)

    def without_run(self, context: Context) -> Any:
        from nightbench.actions import gating
        from nightbench.airflow.database import optional_database
        from nightbench.steps.opening import store_as_running

        params = dict(context["params"])
        name = params.get("suite") or ""
        if name not in self.files:
            raise NightbenchError(f'there is no valid suite "{name}"; {suggestion(name, self.files)}')
        selection = gating.for_pairs(selection_from(params))
        terms = gating.terms_of(
            *versions_from(params), params["margin"], params["budget"], params["strict"], params["secrets"]
        )
        pull = _pull_request(context)
        request = request_of(context, Path(self.files[name]), self.run_name, selection, terms)
        run = asyncio.run(prepare(request, RunFolder(locations.runs_url()), INSIDE_AIRFLOW))
        with optional_database() as connection:
            store_as_running(run, connection, partial(is_active, context))
        gating.mark_pending(run, pull)
        return self.step(run, context)

    def step(self, run: Run, context: Context) -> dict[str, Any]:
        from nightbench.actions.gating import Gating, keep_token_back

        if not (gate := read_gate(run.folder)):
            forge = _forge()
            asyncio.run(keep_token_back(run, INSIDE_AIRFLOW, forge.password if forge else None))
            work = Gating(run, INSIDE_AIRFLOW)
            wait_for(self, run, asyncio.run(work.measure(patience_s=inline_patience_s(run))))
            if self._was_marked_failed(context):
                raise NightbenchError("the gate was stopped, so it has no verdict; trigger a new one")
            gate = work.conclude()
        return {"run_id": gate.run_id, "folder": run.folder.url, "verdict": gate.verdict}

    def _was_marked_failed(self, context: Context) -> bool:
        """Such a task lives until its next heartbeat, and meanwhile sees `verdict` end its rounds."""
        ti = context["ti"]
        states = ti.get_task_states(ti.dag_id, task_ids=[self.task_id], run_ids=[ti.run_id])
        return bool(states.get(ti.run_id, {}).get(self.task_id) == "failed")


class _Load(StepOperator):
    def step(self, run: Run, context: Context) -> None:
        from nightbench.airflow.database import database
        from nightbench.steps.load import load_gate

        gate, outcome = read_gate(run.folder), read_outcome(run.folder)
        if not gate or not outcome:
            raise NightbenchError(_NO_VERDICT)
        with database() as connection:
            load_gate(run, outcome, gate, connection)


class _Post(StepOperator):
    def without_run(self, context: Context) -> None:
        self._pull(context).mark_error(context["params"].get("suite") or "gate", None, _NO_VERDICT, None)

    def step(self, run: Run, context: Context) -> None:
        if gate := read_gate(run.folder):
            self._pull(context).post(gate)
        else:
            self._pull(context).mark_error(run.info.suite, run.info.revision, _NO_VERDICT, run.info.url)

    def _pull(self, context: Context) -> "PullRequest":
        if pull := _pull_request(context):
            return pull
        raise AirflowSkipException("no pull request was given")


class _Verdict(StepOperator):
    def without_run(self, context: Context) -> None:
        raise NightbenchError(_NO_VERDICT)

    def step(self, run: Run, context: Context) -> str:
        from nightbench.actions.gating import Gating
        from nightbench.airflow.database import optional_database
        from nightbench.presentation import gates
        from nightbench.store.runs import give_up

        gate = read_gate(run.folder)
        if gate is None:
            with optional_database() as connection:
                if connection:
                    with connection:
                        give_up(connection, run.info.run_id)
            # Only a deferred `measure` cancels its own work.
            so_far = Gating(run, INSIDE_AIRFLOW).conclude(interrupted=True)
            context["ti"].xcom_push(UNFINISHED, json.loads(so_far.to_json()))
            raise NightbenchError(_NO_VERDICT)
        self.log.info("%s", gates.as_markdown(gate))
        if gate.exit_code:
            raise AirflowFailException(f"{gate.suite} {gates.headline(gate)}")
        return gate.verdict


def _forge() -> Connection | None:
    with contextlib.suppress(AirflowNotFoundException):
        forge: Connection = Connection.get(_FORGE_CONNECTION)
        mask_secret(forge.password or "")
        return forge
    return None


def _pull_request(context: Context) -> "PullRequest | None":
    from nightbench.actions.posting import PullRequest
    from nightbench.airflow.notifiers import address_of

    if not (url := context["params"].get("pull")):
        return None
    forge = _forge()
    if not forge or not forge.host:
        raise NightbenchError(
            f'there is no connection "{_FORGE_CONNECTION}"; add it under Admin > Connections, '
            "with the forge's address as its host and a token as its password"
        )
    return PullRequest(url, forge.password or "", forge_url=address_of(forge))
