"""What people do about findings and runs. The pages' buttons use these routes too."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from nightbench.actions import accepting, bisecting
from nightbench.actions.gating import budget_of
from nightbench.api import dag_runs
from nightbench.api.dag_runs import DagRun
from nightbench.api.rights import editing, editing_baselines
from nightbench.errors import NightbenchError
from nightbench.pages.requests import NO_NUL, Id, RunId, Visiting, visible_finding, visible_run
from nightbench.pages.visit import Visit
from nightbench.presentation.wording import counted
from nightbench.run.findings import SeriesChange
from nightbench.store import actions, pages_findings, pages_runs
from nightbench.store.actions import Action
from nightbench.suite.verdicts import BISECT_DAG_ID

router = APIRouter(tags=["actions"])

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=NO_NUL)]


class _Body(BaseModel):
    # A misspelt `cases` would otherwise accept everything.
    model_config = ConfigDict(extra="forbid")


class Choice(_Body):
    cases: Line = Field("", description="Only the cases that match this pattern, with * and ?.")
    series: set[int] | None = Field(None, description="Only these series.")


class Acceptance(Choice):
    note: Line = Field(description="Why the new level is right.")


class Assignment(_Body):
    """A key that is left out keeps its value, and empty text removes it."""

    owner: Line | None = None
    ticket: Line | None = Field(None, description="An http or https address.")


class Bisection(_Body):
    budget: Line | None = Field(None, description="Such as 45m. Default: the suite's.")


class Changed(BaseModel):
    items: list[dict[str, Any]] = Field(description="Rows of the view nightbench.finding_series.")
    notices: list[str] = Field([], description="What else was changed with them.")


@router.post("/findings/{finding_id}/accept")
def accept(visit: Visiting, finding_id: Id, body: Acceptance) -> Changed:
    """Makes the level of a regression's series their baseline."""
    finding, series = visible_finding(visit, finding_id), _series(visit, finding_id, body, "open")
    connection = editing_baselines(visit, finding.suite, finding.dag)
    if not body.note:
        raise NightbenchError("the note is empty; say why the new level is right")
    notices: list[str] = []
    by = visit.viewer.name
    parts = accepting.accept(connection, finding_id, body.note, by, body.cases, series, notices.append)
    return Changed(items=_rows(visit, finding_id, parts), notices=notices)


@router.post("/findings/{finding_id}/unaccept")
def unaccept(visit: Visiting, finding_id: Id, body: Choice | None = None) -> Changed:
    """Undoes an acceptance. The runs since then are judged again."""
    body = body or Choice()
    finding, series = visible_finding(visit, finding_id), _series(visit, finding_id, body, "accepted")
    connection = editing_baselines(visit, finding.suite, finding.dag)
    parts = accepting.unaccept(connection, finding_id, visit.viewer.name, body.cases, series)
    return Changed(items=_rows(visit, finding_id, parts))


def _series(visit: Visit, finding_id: int, choice: Choice, state: str) -> set[int]:
    """Never one that only a DAG which the viewer may not see has raised."""
    seen = {row["series_id"]: row["state"] for row in pages_findings.parts(visit.scope, finding_id)}
    if choice.series is None:
        return {number for number in seen if seen[number] == state}
    if unknown := choice.series - seen.keys():
        raise NightbenchError(f"finding {finding_id} has no series {min(unknown)}")
    return choice.series


def _rows(visit: Visit, finding_id: int, parts: list[SeriesChange]) -> list[dict[str, Any]]:
    ids = {part.series_id for part in parts}
    return [row for row in pages_findings.parts(visit.scope, finding_id) if row["series_id"] in ids]


@router.post("/findings/{finding_id}/assign")
def assign(visit: Visiting, finding_id: Id, body: Assignment) -> Assignment:
    """Sets a finding's owner and the link to its ticket."""
    with editing(visit, visible_finding(visit, finding_id).dag) as connection:
        if body.ticket and not body.ticket.lower().startswith(("http://", "https://")):
            raise NightbenchError("the ticket is not a link; give an address that begins with https://")
        owner, ticket = actions.assign(connection, finding_id, body.owner, body.ticket)
        detail = f"{owner or 'no owner'}, {ticket or 'no ticket'}"
        actions.record(connection, Action(visit.viewer.name, "assign", finding_id, detail=detail))
    return Assignment(owner=owner, ticket=ticket)


@router.post("/findings/{finding_id}/remeasure")
def remeasure(visit: Visiting, finding_id: Id) -> DagRun:
    """Starts a run of the finding's cases, which is judged like a night."""
    finding = visible_finding(visit, finding_id)
    parts = [row for row in pages_findings.parts(visit.scope, finding_id) if row["state"] == finding.state]
    editing(visit, finding.dag)
    if finding.dag != finding.suite:
        raise NightbenchError(
            f"{finding.suite} runs inside the DAG {finding.dag}, whose other tasks would run too; trigger that"
        )
    conf = dag_runs.choice_of(parts) | {
        "note": f"{visit.viewer.name} had finding {finding_id} measured again."
    }
    started = dag_runs.trigger(visit, finding.dag, conf)
    detail = counted(len(parts), "series")
    return _recorded(visit, Action(visit.viewer.name, "remeasure", finding_id, detail=detail), started)


@router.post("/findings/{finding_id}/bisect")
def bisect(visit: Visiting, finding_id: Id, body: Bisection | None = None) -> DagRun:
    """Starts the search for a regression's first bad commit. The answer is stored with the finding."""
    budget = body.budget if body else None
    bisecting.bisectable(editing(visit, visible_finding(visit, finding_id).dag), finding_id)
    if budget:
        budget_of(budget)
    started = dag_runs.trigger(visit, BISECT_DAG_ID, {"findings": [finding_id], "budget": budget or None})
    return _recorded(visit, Action(visit.viewer.name, "bisect", finding_id, detail=budget), started)


@router.post("/runs/{run_id}/rerun")
def rerun(visit: Visiting, run_id: RunId) -> DagRun:
    """Measures whatever has not passed, with the present suite and files, as further attempts of this run."""
    run = visible_run(visit, run_id)
    counts = pages_runs.counts(visit.scope, [run])[run_id]
    editing(visit, run.dag)
    if run.trigger == "gate":
        raise NightbenchError("a gate is not run again in part; start a new one")
    if run.status == "passed" and set(counts) == {"passed"}:
        raise HTTPException(409, "every case of this run has passed; there is nothing to run again")
    return _recorded(visit, Action(visit.viewer.name, "rerun", run_id=run_id), dag_runs.clear(visit, run))


@router.post("/runs/{run_id}/stop")
def stop(visit: Visiting, run_id: RunId) -> DagRun:
    """Cancels the work. What has finished is kept, loaded and reported."""
    run = visible_run(visit, run_id)
    editing(visit, run.dag)
    return _recorded(visit, Action(visit.viewer.name, "stop", run_id=run_id), dag_runs.stop(visit, run))


def _recorded(visit: Visit, action: Action, dag_run: DagRun) -> DagRun:
    with visit.scope.connection as connection:
        actions.record(connection, action._replace(dag_id=dag_run.dag_id, dag_run_id=dag_run.dag_run_id))
    return dag_run
