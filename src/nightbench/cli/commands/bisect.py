"""`nightbench bisect`: the first bad commit of a finding, or between two commits."""

import asyncio
import contextlib
import logging
import signal
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightbench.cli import selection as options
from nightbench.cli.stack import embedded_stack, running
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError
from nightbench.run.gates import DEFAULT_MARGIN
from nightbench.suite.cases import Selection
from nightbench.suite.verdicts import BISECT_DAG_ID

if TYPE_CHECKING:
    from nightbench.stack import AirflowApi

log = logging.getLogger(__name__)

_POLL_S = 1.0
_DAG_PATIENCE_S = 120


def command(
    finding: Annotated[
        str,
        typer.Argument(
            metavar="FINDING|SUITE",
            help="A regression's id, which `nightbench accept` lists; or with --good, a suite.",
        ),
    ],
    budget: Annotated[str | None, typer.Option(help="Such as 45m. Default: the suite's, or 2h.")] = None,
    good: Annotated[str | None, typer.Option(metavar="REF", help="A commit that was fast.")] = None,
    bad: Annotated[
        str | None, typer.Option(metavar="REF", help="A later one that is slow. Default: the suite's.")
    ] = None,
    margin: Annotated[
        str | None, typer.Option(help="With --good: the smallest slowdown to look for. Default: 5%.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --good: filled as a run folder.")
    ] = None,
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    var: options.Variables = None,
) -> None:
    """Find the first bad commit: of a finding, on the embedded stack; or between two commits, with no Airflow."""
    from nightbench.actions.gating import budget_of, for_pairs, margin_of

    budget_s = None if budget is None else budget_of(budget)
    selection = replace(options.selection_of(target, benchmark, tag, cases, repeats, var), ref=bad)
    if good:
        file, least = options.suite_file(finding), margin_of(margin) if margin else DEFAULT_MARGIN
        text, commits = _between(file, for_pairs(selection), good, least, budget_s, out)
    elif not finding.isdecimal() or selection != Selection() or margin or out:
        raise NightbenchError(
            "give a finding's id and at most --budget, or a suite with --good REF --bad REF"
        )
    else:
        text, commits = _of_finding(int(finding), budget)
    print("\n".join([printable(text), *commits]))
    raise typer.Exit(0 if commits else FAILED)


def _between(
    file: Path, selection: Selection, good: str, margin: float, budget_s: float | None, out: Path | None
) -> tuple[str, Sequence[str]]:
    from nightbench.actions import bisecting
    from nightbench.cli.credentials import OUTSIDE_AIRFLOW
    from nightbench.cli.measuring import is_interrupted, prepared
    from nightbench.steps.prepare import Request

    run = prepared(Request(file, uuid.uuid4().hex, datetime.now(UTC), "bisect", selection), out)
    bisecting.ask_between(run, good, margin, budget_s)
    if is_interrupted(partial(bisecting.bisect, run, OUTSIDE_AIRFLOW, None)):
        asyncio.run(bisecting.conclude(run, OUTSIDE_AIRFLOW))
        print(printable(bisecting.read_answer(run).text))
        raise typer.Exit(INTERRUPTED)
    answer = bisecting.read_answer(run)
    return answer.text, answer.commits


def _of_finding(finding: int, budget: str | None) -> tuple[str, Sequence[str]]:
    from nightbench.actions.bisecting import bisectable
    from nightbench.cli.database import database

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stack = embedded_stack()
    with running(stack):
        with database() as connection:
            bisectable(connection, finding)
        _trigger_and_follow(stack.api(), {"findings": [finding], "budget": budget})
        with database() as connection:
            bisection = bisectable(connection, finding).bisection or {}
    return bisection["text"], bisection["commits"]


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
