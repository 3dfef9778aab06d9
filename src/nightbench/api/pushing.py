"""Takes results that were measured elsewhere."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from psycopg2.extensions import connection as Connection
from starlette.requests import ClientDisconnect

from nightbench.actions.pushing import push
from nightbench.api.rights import editing_baselines
from nightbench.importing.upload import MAX_UPLOAD_BYTES, TOO_LARGE, Receipt, Upload
from nightbench.pages.requests import database_of
from nightbench.pages.visit import Site, Visit
from nightbench.store.pages_runs import Scope

_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter()


@contextlib.contextmanager
def _writing_to(request: Request, suite: str) -> Iterator[Connection]:
    """A suite belongs to the DAG of its name, and to every other that runs it. The verdict shows its history."""
    site: Site = request.app.state.site
    with database_of(site) as connection:
        visit = Visit(site, request.state.viewer, Scope(connection, [], []), datetime.now(UTC))
        yield editing_baselines(visit, suite, suite)


def _permitted(request: Request, upload: Annotated[Upload, Query()]) -> Upload:
    """Its connection is given back, so that a slow upload holds none."""
    with _writing_to(request, upload.suite):
        return upload


@router.post("/pushes", openapi_extra={"requestBody": {"required": True, "content": _FILE}})
async def push_results(request: Request, upload: Annotated[Upload, Depends(_permitted)]) -> Receipt:
    """Stores and judges one output of a benchmark, which is the body. Sending it again stores nothing."""
    return await run_in_threadpool(_store, request, upload, await _content(request))


async def _content(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise HTTPException(413, TOO_LARGE)
    content = bytearray()
    try:
        async for piece in request.stream():
            content += piece
            if len(content) > MAX_UPLOAD_BYTES:
                raise HTTPException(413, TOO_LARGE)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was cut off, so nothing was stored.") from None
    return bytes(content)


def _store(request: Request, upload: Upload, content: bytes) -> Receipt:
    with _writing_to(request, upload.suite) as connection:
        return push(connection, upload, content, request.state.viewer.name, request.app.state.site.runs_url)
