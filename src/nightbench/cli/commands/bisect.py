"""`nightbench bisect`: triggers the DAG that finds a regression's first bad commit, and follows it."""

import contextlib
import logging
import signal
import time
import uuid
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightbench.cli.stack import embedded_stack, running
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError
from nightbench.suite.values import seconds
from nightbench.suite.verdicts import BISECT_DAG_ID

if TYPE_CHECKING:
    from nightbench.stack import AirflowApi

log = logging.getLogger(__name__)

_POLL_S = 1.0
_DAG_PATIENCE_S = 120


def command(
    finding: Annotated[int, typer.Argument(help="The regression's id; `nightbench accept` lists them.")],
    budget: Annotated[str | None, typer.Option(help="Such as 45m. Default: the suite's, or 2h.")] = None,
) -> None:
    """Find the first bad commit of a regression. Starts the embedded stack for it if that is down."""
    from nightbench.actions.bisecting import bisectable
    from nightbench.cli.database import database

    try:
        if budget is not None and not seconds(budget):
            raise ValueError("there is no time to measure in; give some, such as 45m")
    except ValueError as error:
        raise NightbenchError(f"--budget: {error}") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stack = embedded_stack()
    with running(stack):
        with database() as connection:
            bisectable(connection, finding)
        _trigger_and_follow(stack.api(), {"findings": [finding], "budget": budget})
        with database() as connection:
            bisection = bisectable(connection, finding).bisection or {}
    print(printable(bisection["text"]))
    for commit in bisection["commits"]:
        print(commit)
    raise typer.Exit(0 if bisection["commits"] else FAILED)


def _trigger_and_follow(api: "AirflowApi", conf: dict[str, Any]) -> None:
    from nightbench.stack import ApiError

    _await_dag(api)
    run_id = f"manual__{uuid.uuid4().hex[:12]}"
    path, page = f"dags/{BISECT_DAG_ID}/dagRuns/{run_id}", f"{api.url}/dags/{BISECT_DAG_ID}/runs/{run_id}"
    try:
        api.post(
            f"dags/{BISECT_DAG_ID}/dagRuns", json={"dag_run_id": run_id, "logical_date": None, "conf": conf}
        )
        log.info("Bisecting: %s", page)
        while (state := api.get(path)["state"]) not in ("success", "failed"):
            time.sleep(_POLL_S)
    except KeyboardInterrupt:
        with contextlib.suppress(ApiError):
            api.patch(path, json={"state": "failed"})
        raise typer.Exit(INTERRUPTED) from None
    if state == "failed":
        raise NightbenchError(f"bisecting failed; see its log at {page}")


def _await_dag(api: "AirflowApi") -> None:
    until = time.monotonic() + _DAG_PATIENCE_S
    while not (found := api.get("dags", params={"dag_id_pattern": BISECT_DAG_ID})["dags"]):
        if time.monotonic() > until:
            raise NightbenchError(
                f"Airflow has no DAG {BISECT_DAG_ID}; it comes with any suite that has a source, or from bisect_dag()"
            )
        time.sleep(_POLL_S)
    if any(dag["is_paused"] for dag in found if dag["dag_id"] == BISECT_DAG_ID):
        raise NightbenchError(f"the DAG {BISECT_DAG_ID} is paused; unpause it in Airflow")
