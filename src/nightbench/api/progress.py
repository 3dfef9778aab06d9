"""How far a run is, for a client that follows it."""

from fastapi import APIRouter
from pydantic import BaseModel

from nightbench.actions.counting import cases_done
from nightbench.pages.requests import RunId, Visiting, visible_run
from nightbench.run.folder import RunFolder
from nightbench.run.record import MANIFEST_FILE, Run

router = APIRouter()


class Progress(BaseModel):
    done: int
    total: int


@router.get("/runs/{run_id}/progress")
def progress(visit: Visiting, run_id: RunId) -> Progress:
    """The cases of each target's latest round. Both numbers are 0 for a run that has no folder."""
    folder = RunFolder(visit.site.runs_url).child(visible_run(visit, run_id).run_id)
    done, total = cases_done(Run(folder)) if folder.exists(MANIFEST_FILE) else (0, 0)
    return Progress(done=done, total=total)
