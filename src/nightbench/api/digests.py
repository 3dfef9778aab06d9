"""The digest, for the command line."""

from fastapi import APIRouter
from fastapi.responses import Response

from nightbench.pages.digest import digest_of, start_of
from nightbench.pages.requests import Text, Visiting

router = APIRouter()


class Markdown(Response):
    media_type = "text/markdown"


@router.get("/digest", response_class=Markdown)
def digest(visit: Visiting, since: Text = "7d") -> str:
    """How the suites stand, and what happened since an age such as 7d, or since a day."""
    return digest_of(visit, start_of(since, visit.now)) + "\n"
