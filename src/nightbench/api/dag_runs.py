"""Starts, clears and stops DAG runs through Airflow's own API, so that its rights and its audit log apply."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from fastapi import HTTPException
from pydantic import BaseModel

from nightbench.errors import NightbenchError
from nightbench.pages.live import live_view
from nightbench.pages.visit import Visit
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunRecord
from nightbench.run.stages import BEFORE_TEARDOWN
from nightbench.suite.identity import planned_case_of

_GOING = ("queued", "running")


class DagRun(BaseModel):
    dag_id: str
    dag_run_id: str

    @property
    def path(self) -> str:
        return f"dags/{self.dag_id}/dagRuns/{quote(self.dag_run_id, safe='')}"


def choice_of(series: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The narrowest params that choose all these series' cases."""
    cases = list({planned_case_of(each["case"]) or each["case"] for each in series})
    pattern = cases[0] if len(cases) == 1 else os.path.commonprefix(cases) + "*"  # noqa: RUF071
    named = {f"{key}s": sorted({each[key] for each in series}) for key in ("target", "benchmark")}
    return named | {"cases": pattern}


def trigger(visit: Visit, dag_id: str, conf: Mapping[str, Any]) -> DagRun:
    _require_active(visit, dag_id)
    body = {"logical_date": None, "conf": conf}
    return DagRun(**visit.viewer.ask_airflow("POST", f"dags/{dag_id}/dagRuns", body))


def clear(visit: Visit, run: RunRecord) -> DagRun:
    """All of the suite's tasks. In a DAG of the user's own, the others are left alone."""
    dag_run, ask = _dag_run_of(run), visit.viewer.ask_airflow
    if ask("GET", dag_run.path)["state"] in _GOING:
        raise HTTPException(409, "this run is still going; wait for its end, or stop it")
    _require_active(visit, dag_run.dag_id)
    group = json.loads(Run(RunFolder(visit.site.runs_url).child(run.run_id)).info.owner)[-1]
    body: dict[str, Any] = {
        "dag_run_id": run.dag_run_id,
        "dry_run": False,
        "only_failed": False,
        "run_on_latest_version": True,
    }
    if group:
        tasks = [task["task_id"] for task in ask("GET", f"dags/{dag_run.dag_id}/tasks")["tasks"]]
        body["task_ids"] = [task for task in tasks if task.startswith(f"{group}.")]
        if not body["task_ids"]:
            raise NightbenchError(
                f"the DAG {dag_run.dag_id} no longer has the group {group}; trigger a new run"
            )
    ask("POST", f"dags/{dag_run.dag_id}/clearTaskInstances", body)
    return dag_run


def stop(visit: Visit, run: RunRecord) -> DagRun:
    dag_run = _dag_run_of(run)
    if visit.viewer.ask_airflow("GET", dag_run.path)["state"] not in _GOING:
        raise HTTPException(409, "this run has ended; there is nothing to stop")
    live = live_view(visit, run)
    if live and live.stage in BEFORE_TEARDOWN:
        visit.viewer.ask_airflow("PATCH", dag_run.path, {"state": "failed"})
        return dag_run
    # Only a deferred task cancels its work when it is marked failed.
    if live and live.stage == "confirming":
        task = f"{dag_run.path}/taskInstances/{live.task}"
        if visit.viewer.ask_airflow("GET", task)["state"] == "deferred":
            visit.viewer.ask_airflow("PATCH", task, {"new_state": "failed"})
            return dag_run
    raise HTTPException(
        409, "this run is at its closing steps, which end by themselves; try again if it goes on measuring"
    )


def _dag_run_of(run: RunRecord) -> DagRun:
    if not run.dag_id or not run.dag_run_id:
        raise NightbenchError(f"the run {run.run_id} was not measured by a DAG, so Airflow cannot do this")
    return DagRun(dag_id=run.dag_id, dag_run_id=run.dag_run_id)


def _require_active(visit: Visit, dag_id: str) -> None:
    """A paused DAG takes the request and never starts it."""
    state = visit.site.dags.state(dag_id)
    if state == "paused":
        raise HTTPException(409, f"the DAG {dag_id} is paused, so Airflow would not start this; unpause it")
    if state == "gone":
        raise HTTPException(409, f"Airflow has no DAG {dag_id}; check its suite file and the import errors")
