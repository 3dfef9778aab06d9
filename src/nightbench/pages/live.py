"""How far a run is while it goes on."""

from fastapi import APIRouter

from nightbench.pages.visit import Visit
from nightbench.run.record import RunRecord

router = APIRouter()


def live_view(visit: Visit, run: RunRecord) -> None:
    """None once nothing more will come."""
