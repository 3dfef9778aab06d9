"""What `nightbench run` does with a suite's DAG, wherever that is: start a run, or clear the latest."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, Protocol

from nightbench.cli.following import ENDED, DagRun
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError
from nightbench.stack.api import AirflowApi, NoPlugin
from nightbench.suite.cases import Selection

log = logging.getLogger(__name__)


class Verdict(NamedTuple):
    passed: bool
    counts: Mapping[str, int]
    show: Callable[[], None]


class Results(Protocol):
    """Where what a DAG run measures can be read."""

    def count(self, dag_run: DagRun) -> tuple[int, int]: ...

    def verdict(self, dag_run: DagRun) -> Verdict | None: ...


def conf_of(selection: Selection, extra: Mapping[str, Any]) -> dict[str, Any]:
    chosen = {key: value for key, value in (vars(selection) | dict(extra)).items() if value}
    return chosen | {f"var_{name}": value for name, value in chosen.pop("variables", {}).items()}


def run_anew(api: AirflowApi, dag_id: str, conf: Mapping[str, Any], results: Results) -> int:
    """Returns the exit code."""
    dag_run = DagRun(api, dag_id)
    dag_run.follow(partial(dag_run.trigger, conf), results.count)
    return _conclude(dag_run, results)


def run_again(api: AirflowApi, dag_id: str, results: Results) -> int:
    """Airflow knows the latest run even if it failed before anything was stored. Returns the exit code."""
    listed = api.get(f"dags/{dag_id}/dagRuns", params={"order_by": ["-run_after", "-id"], "limit": 1})
    if not listed["dag_runs"]:
        raise NightbenchError(f"{dag_id} has no run in Airflow to run again; start one without --failed")
    dag_run = DagRun(api, dag_id, listed["dag_runs"][0])
    if dag_run.state not in ENDED:
        raise NightbenchError(
            f"the latest run of {dag_id} is still going; wait for its end, or stop it, at {dag_run.page}"
        )
    before = results.verdict(dag_run) if dag_run.state == "success" else None
    if before and before.passed and before.counts["passed"] == sum(before.counts.values()):
        log.info("Every case of the latest run of %s has passed; there is nothing to run again.", dag_id)
        before.show()
        return 0
    if conf := {key: value for key, value in (listed["dag_runs"][0]["conf"] or {}).items() if value}:
        kept = ", ".join(f"{key}={value}" for key, value in conf.items())
        log.info("The latest run keeps what it was started with: %s", printable(kept))
    dag_run.follow(partial(_clear, dag_run), results.count)
    return _conclude(dag_run, results)


def stored_id(dag_run: DagRun) -> str | None:
    """Of its run in nightbench's database."""
    asked = {"dag_id": dag_run.dag_id, "dag_run_id": dag_run.id, "limit": 1}
    return next(
        (each["run_id"] for each in dag_run.api.nightbench("GET", "runs", params=asked)["items"]), None
    )


def _clear(dag_run: DagRun) -> None:
    api = dag_run.api
    try:
        run_id = stored_id(dag_run)
    except NoPlugin:
        log.info("This project lacks nightbench's plugin, so only Airflow's audit log records who asked.")
        run_id = None
    if run_id:
        api.nightbench("POST", f"runs/{run_id}/rerun")
    else:
        api.post(f"{dag_run.path}/clear", json={"dry_run": False, "run_on_latest_version": True})
    log.info("Running again what has not passed: %s", dag_run.page)


def _conclude(dag_run: DagRun, results: Results) -> int:
    with dag_run.pointing_to_it():
        # After a failed `prepare`, any verdict is that of an earlier attempt.
        verdict = None if dag_run.has_failed("prepare") else results.verdict(dag_run)
    if verdict:
        verdict.show()
    if dag_run.interrupted:
        return INTERRUPTED
    if verdict and not verdict.passed:
        return FAILED
    if (trouble := dag_run.trouble()) or not verdict:
        raise NightbenchError(trouble or f"the DAG run has ended with no verdict; see {dag_run.page}")
    return 0
