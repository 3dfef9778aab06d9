"""The pages as one FastAPI application, every route of which needs a viewer."""

import logging
from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import urlencode

import psycopg2
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.exceptions import HTTPException

from nightbench.errors import NightbenchError
from nightbench.pages import compare, finding, live, metrics, routes
from nightbench.pages.rendering import render
from nightbench.pages.responses import EVERY_RESPONSE
from nightbench.pages.visit import Page, Site, Viewer

log = logging.getLogger(__name__)

_TITLES = {
    400: "This address is not right",
    403: "Not permitted",
    404: "Not found",
    503: "No results for now",
}
# The same words for both, so that they tell nothing about a DAG that the viewer may not see.
_NOT_FOUND = "There is nothing at this address, or it belongs to a DAG that you may not see."


def create_app(site: Site, authenticate: Callable[..., Viewer]) -> FastAPI:
    app = guarded_app(site, authenticate, _explain)
    for module in (compare, finding, live, metrics, routes):  # The last has the route for all that is left.
        app.include_router(module.router)
    return app


def guarded_app(
    site: Site, authenticate: Callable[..., Viewer], explain: Callable[[Request, Exception], Response]
) -> FastAPI:
    """`authenticate` is a FastAPI dependency, which raises `HTTPException` for someone who is not logged in."""

    async def admit(request: Request, viewer: Annotated[Viewer, Depends(authenticate)]) -> None:
        request.state.viewer = viewer

    # FastAPI's own pages would be outside `dependencies`.
    app = FastAPI(dependencies=[Depends(admit)], openapi_url=None, docs_url=None, redoc_url=None)
    app.state.site = site
    app.middleware("http")(_add_headers)
    for kind in (HTTPException, RequestValidationError, NightbenchError, OSError, psycopg2.Error):
        app.add_exception_handler(kind, explain)
    return app


async def _add_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    for name, value in EVERY_RESPONSE.items():
        response.headers.setdefault(name, value)
    return response


def _explain(request: Request, error: Exception) -> Response:
    site: Site = request.app.state.site
    status, text = cause_of(error)
    if hasattr(request.state, "viewer"):
        values = {"title": _TITLES.get(status, "Not possible"), "text": text}
        return HTMLResponse(render(Page("error.html", values), site, {}), status)
    if status in (401, 403) and "text/html" in request.headers.get("accept", ""):
        back = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        return RedirectResponse(f"{site.airflow_root}/api/v2/auth/login?{urlencode({'next': back})}")
    return PlainTextResponse("Log in to Airflow first." if status in (401, 403) else text, status)


def cause_of(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, _NOT_FOUND if error.detail == "Not Found" else error.detail
    if isinstance(error, RequestValidationError):
        return 400, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    if isinstance(error, NightbenchError):
        return 503, str(error)
    # Its text may name the database's address and user, which are not for every viewer.
    log.error("A page could not be made.", exc_info=error)
    if isinstance(error, ConnectionError | psycopg2.Error):
        return 503, (
            'The results database does not answer. Check Postgres and the connection "nightbench_db"; the API '
            "server's log has the cause. Runs go on measuring meanwhile, and their results are loaded later."
        )
    return 503, "A run's folder cannot be read. Check NIGHTBENCH_RUNS; the API server's log has the cause."
