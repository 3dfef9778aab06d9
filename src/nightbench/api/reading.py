"""Runs, findings and series as JSON."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BaseModel

from nightbench.actions.showing import ShownRun, stored_run
from nightbench.pages.requests import Id, RunId, Visiting
from nightbench.run.folder import RunFolder
from nightbench.store import listings
from nightbench.store.filters import (
    CaseFilter,
    Dated,
    FindingFilter,
    Paged,
    ResultFilter,
    RunFilter,
    SeriesFilter,
)
from nightbench.store.items import (
    CaseItem,
    FindingItem,
    Listing,
    PointItem,
    ResultItem,
    RunItem,
    SeriesItem,
    SuiteItem,
    WholeFinding,
)
from nightbench.store.listings import UnknownError


class Refusal(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "A bad request, no login, no permission, or nothing to see."},
    503: {"model": Refusal, "description": "The database or the run's folder does not answer."},
}


def _unknown_is_not_found() -> Iterator[None]:
    try:
        yield
    except UnknownError as error:
        raise HTTPException(404, str(error)) from None


router = APIRouter(dependencies=[Depends(_unknown_is_not_found, scope="function")], responses=REFUSALS)


@router.get("/suites")
def suites(visit: Visiting, asked: Annotated[Paged, Query()]) -> Listing[SuiteItem]:
    """Those that have a run, by name."""
    return listings.suites(visit.scope, asked)


@router.get("/runs")
def runs(visit: Visiting, asked: Annotated[RunFilter, Query()]) -> Listing[RunItem]:
    """Newest first."""
    return listings.runs(visit.scope, asked)


@router.get("/runs/{run_id}")
def run(visit: Visiting, run_id: RunId) -> ShownRun:
    found = listings.run(visit.scope, run_id)
    may_read = visit.viewer.may_read_logs(found.dag_id or found.suite)
    return stored_run(visit.scope, found, RunFolder(visit.site.runs_url).child(run_id) if may_read else None)


@router.get("/runs/{run_id}/cases")
def cases(visit: Visiting, run_id: RunId, asked: Annotated[CaseFilter, Query()]) -> Listing[CaseItem]:
    """Every attempt, in the order in which they were stored."""
    return listings.cases(visit.scope, listings.run(visit.scope, run_id), asked)


@router.get("/runs/{run_id}/results")
def results(visit: Visiting, run_id: RunId, asked: Annotated[ResultFilter, Query()]) -> Listing[ResultItem]:
    """Every repeat's values, by case and series."""
    return listings.results(visit.scope, listings.run(visit.scope, run_id), asked)


@router.get("/findings")
def findings(visit: Visiting, asked: Annotated[FindingFilter, Query()]) -> Listing[FindingItem]:
    """Open regressions and outliers, then the other open ones, then the rest; each newest first."""
    return listings.findings(visit.scope, asked)


@router.get("/findings/{finding_id}")
def finding(visit: Visiting, finding_id: Id) -> WholeFinding:
    return listings.finding(visit.scope, finding_id)


@router.get("/series")
def series(visit: Visiting, asked: Annotated[SeriesFilter, Query()]) -> Listing[SeriesItem]:
    """Those that are judged, by id."""
    return listings.series(visit.scope, asked)


@router.get("/series/{series_id}/points")
def points(visit: Visiting, series_id: Id, asked: Annotated[Dated, Query()]) -> Listing[PointItem]:
    """Newest first."""
    return listings.points(visit.scope, series_id, asked)
