"""nightbench's pages and API on a loopback port, where Airflow would serve them. It stands for a team's Airflow."""

import contextlib
import socket
import threading

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from tests.rigs.waiting import wait_until


@contextlib.contextmanager
def serving(database_url, runs, dags=None, **rights):
    """Gives the URL for `--server`. Any token does. `rights` are `HeaderViewer`'s, with `sees` for `dags`."""
    from tests.pages.visitor import app_for  # slow to import, and every test session loads this file

    pages = Starlette(routes=[Mount("/nightbench", app_for(database_url, runs, dags))])
    added = [(name.replace("sees", "dags").encode(), value.encode()) for name, value in rights.items()]

    async def app(scope, receive, send):
        await pages({**scope, "headers": [*scope["headers"], *added]}, receive, send)

    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def server(database_url, tmp_path, monkeypatch):
    """The URL of one with an empty database, and with `tmp_path` for its run folders. The token is set."""
    monkeypatch.setenv("NIGHTBENCH_TOKEN", "of ada")
    with serving(database_url, tmp_path) as url:
        yield url
