"""What routes take from a request: checked parts of its address, and the visit."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.responses import HTMLResponse, Response
from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.pages.files import RunFiles
from nightbench.pages.rendering import render
from nightbench.pages.visit import Page, Site, Visit
from nightbench.run.record import RunRecord
from nightbench.store import pages_findings, pages_runs
from nightbench.store.pages_findings import FindingRow

# Postgres takes no NUL, and no id beyond a bigint.
NO_NUL, LAST_ID = r"^[^\x00]*$", 2**63 - 1

Id = Annotated[int, Path(ge=0, le=LAST_ID)]
RunId = Annotated[str, Path(pattern=NO_NUL)]
Text = Annotated[str, Query(pattern=NO_NUL, max_length=1000)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


@contextlib.contextmanager
def database_of(site: Site) -> Iterator[Connection]:
    """A database that is not set up is the server's fault, not the request's."""
    with contextlib.ExitStack() as stack:
        try:
            connection = stack.enter_context(site.database())
        except NightbenchError as error:
            raise HTTPException(503, str(error)) from None
        yield connection


def _visit(request: Request) -> Iterator[Visit]:
    site: Site = request.app.state.site
    viewer = request.state.viewer
    with database_of(site) as connection:
        yield Visit(site, viewer, pages_runs.open_scope(connection, viewer.readable), datetime.now(UTC))


# A slow download holds no connection to the database.
Visiting = Annotated[Visit, Depends(_visit, scope="function")]


def shown(request: Request, page: Page | None) -> Response:
    if page is None:
        raise HTTPException(404)
    return HTMLResponse(render(page, request.app.state.site, request.query_params))


def visible_run(visit: Visit, run_id: str) -> RunRecord:
    if found := pages_runs.runs(visit.scope, ids=[run_id]):
        return found[0]
    raise HTTPException(404)


def visible_finding(visit: Visit, finding_id: int) -> FindingRow:
    if found := pages_findings.described(visit.scope, [finding_id]):
        return found[0]
    raise HTTPException(404)


def readable_files(visit: Visit, run_id: str) -> RunFiles:
    if files := visit.files(visible_run(visit, run_id)):
        return files
    raise HTTPException(403, "A run's files need the permission to read its DAG's task logs.")
