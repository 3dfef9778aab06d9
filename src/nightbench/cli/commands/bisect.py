"""`nightbench bisect`: the first bad commit of a finding, or between two commits."""

import asyncio
import logging
import signal
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightbench.cli import selection as options
from nightbench.cli.server import Server, refuse_options, refuse_out, server_at
from nightbench.cli.stack import embedded_stack, running
from nightbench.cli.summary import FAILED, INTERRUPTED, printable
from nightbench.errors import NightbenchError
from nightbench.run.gates import DEFAULT_MARGIN
from nightbench.suite.cases import Selection
from nightbench.suite.verdicts import BISECT_DAG_ID

if TYPE_CHECKING:
    from nightbench.cli.following import DagRun
    from nightbench.stack import AirflowApi

log = logging.getLogger(__name__)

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
    server: Server = None,
) -> None:
    """Find the first bad commit: of a finding, on Airflow; or between two commits, with no Airflow."""
    from nightbench.actions.gating import budget_of, for_pairs, margin_of

    budget_s = None if budget is None else budget_of(budget)
    selection = replace(options.selection_of(target, benchmark, tag, cases, repeats, var), ref=bad)
    if server is not None:
        refuse_out(out)
        why = "a server bisects a finding; give its id, or leave --server out to bisect on this machine"
        between = {"--good": good, "--bad": bad, "--margin": margin, "--repeats": repeats, "--var": var}
        chosen = {"--target": target, "--benchmark": benchmark, "--tag": tag, "--cases": cases}
        refuse_options("--server", why, between | chosen)
    if good:
        file, least = options.suite_file(finding), margin_of(margin) if margin else DEFAULT_MARGIN
        text, commits = _between(file, for_pairs(selection), good, least, budget_s, out)
    elif not finding.isdecimal() or selection != Selection() or margin or out:
        raise NightbenchError(
            "give a finding's id and at most --budget, or a suite with --good REF --bad REF"
        )
    elif server is not None:
        text, commits = _on_server(server_at(server), int(finding), budget)
    else:
        text, commits = _of_finding(int(finding), budget)
    print("\n".join(map(printable, [text, *commits])))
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
    from nightbench.cli.following import DagRun

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stack = embedded_stack()
    with running(stack):
        with database() as connection:
            bisectable(connection, finding)
        api = stack.api()
        _await_dag(api)
        dag_run = DagRun(api, BISECT_DAG_ID)
        _follow(dag_run, partial(dag_run.trigger, {"findings": [finding], "budget": budget}))
        with database() as connection:
            return _answer(dag_run, bisectable(connection, finding).bisection)


def _on_server(api: "AirflowApi", finding: int, budget: str | None) -> tuple[str, Sequence[str]]:
    """Through nightbench's API, which checks the finding first and records who asked."""
    from nightbench.cli.following import DagRun

    path, dag_run = f"findings/{finding}", DagRun(api, BISECT_DAG_ID)

    def start() -> None:
        dag_run.id = api.nightbench("POST", f"{path}/bisect", json={"budget": budget})["dag_run_id"]
        log.info("Triggered %s: %s", BISECT_DAG_ID, dag_run.page)

    api.nightbench("GET", path)  # Its refusal names the finding.
    _follow(dag_run, start)
    with dag_run.pointing_to_it():
        return _answer(dag_run, api.nightbench("GET", path)["bisection"])


def _follow(dag_run: "DagRun", start: Callable[[], None]) -> None:
    dag_run.follow(start)
    if dag_run.interrupted:
        raise typer.Exit(INTERRUPTED)
    if trouble := dag_run.trouble():
        raise NightbenchError(trouble)


def _answer(dag_run: "DagRun", bisection: Mapping[str, Any] | None) -> tuple[str, Sequence[str]]:
    if not bisection:
        raise NightbenchError(f"the DAG run has ended with no answer; see {dag_run.page}")
    return bisection["text"], bisection["commits"]


def _await_dag(api: "AirflowApi") -> None:
    from nightbench.cli.following import POLL_S, known_dag

    until = time.monotonic() + _DAG_PATIENCE_S
    while not (dag := known_dag(api, BISECT_DAG_ID)):
        if time.monotonic() > until:
            raise NightbenchError(
                f"Airflow has no DAG {BISECT_DAG_ID}; it comes with any suite that has a source, or from bisect_dag()"
            )
        time.sleep(POLL_S)
    if dag["is_paused"]:
        raise NightbenchError(f"the DAG {BISECT_DAG_ID} is paused; unpause it in Airflow")
