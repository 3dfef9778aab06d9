"""The API as one FastAPI application, every route of which needs a viewer."""

from collections.abc import Callable

from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse, Response

from nightbench.api import acting, digests, pushing, reading
from nightbench.api.rights import refuse_forgery
from nightbench.errors import NightbenchError
from nightbench.pages.app import cause_of, guarded_app
from nightbench.pages.visit import Site, Viewer

API_PREFIX = "/api/v1"


def create_api(site: Site, authenticate: Callable[..., Viewer]) -> FastAPI:
    """To be served at `API_PREFIX` below the pages."""
    app = guarded_app(site, authenticate, _explain)
    app.title, app.version = "nightbench", "1"
    for module in (reading, acting, pushing, digests):
        app.include_router(module.router, dependencies=[Depends(refuse_forgery)], responses=reading.REFUSALS)
    app.servers = [{"url": site.root + API_PREFIX}]
    app.add_api_route("/openapi.json", lambda: app.openapi(), include_in_schema=False)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, text = (400, str(error)) if isinstance(error, NightbenchError) else cause_of(error)
    return JSONResponse({"detail": text}, status)
