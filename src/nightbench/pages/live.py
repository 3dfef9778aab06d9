"""How far a run is while it goes on."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from nightbench.pages.requests import RunId, Visiting, shown, visible_run
from nightbench.pages.visit import Page, Visit
from nightbench.run.folder import RunFolder
from nightbench.run.progress import LiveState, live_state
from nightbench.run.record import RunRecord

router = APIRouter()


def live_view(visit: Visit, run: RunRecord) -> LiveState | None:
    """None once its report is there."""
    if not run.dag_run_id:
        return None
    tasks = visit.site.dags.tasks(run.dag, run.dag_run_id)
    state = live_state(run, RunFolder(visit.site.runs_url).child(run.run_id), tasks, visit.now)
    return state.without_output() if state and not visit.viewer.may_read_logs(run.dag) else state


@router.get("/runs/{run_id}/live")
def live(request: Request, visit: Visiting, run_id: RunId) -> Response:
    """The part of a run's page that its script keeps fresh."""
    run = visible_run(visit, run_id)
    return shown(request, Page("live_state.html", {"run": run, "live": live_view(visit, run)}))
