"""Leads `/nightbench` to `/nightbench/`. Airflow gives a plugin's application only what is below its prefix."""

from airflow.sdk.plugins_manager import AirflowPlugin
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from nightbench.airflow.links import PREFIX, airflow_root


class AddSlash:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._pages = app, airflow_root() + PREFIX

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A proxy may have taken off the path under which Airflow is served.
        if scope["type"] == "http" and scope["path"] in (self._pages, PREFIX):
            query = scope["query_string"].decode("latin-1")
            await RedirectResponse(f"{self._pages}/" + f"?{query}" * bool(query))(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def add_to_plugin() -> None:
    """Projects keep their copy of the plugin's file, so it is not changed. Airflow reads this after the apps."""
    for plugin in AirflowPlugin.__subclasses__():
        if plugin.name == "nightbench":
            plugin.fastapi_root_middlewares = [{"name": "nightbench", "middleware": AddSlash}]
