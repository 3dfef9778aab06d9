"""The pages' own application with no Airflow around it, and someone who reads what it sends."""

import contextlib
import html
import json
import re

import psycopg2
from fastapi import HTTPException, Request
from fastapi.testclient import TestClient
from starlette.routing import Mount

from nightbench.api.app import API_PREFIX, create_api
from nightbench.pages.app import create_app
from nightbench.pages.visit import Site
from nightbench.store.migrations import migrate
from tests.pages.known_dags import KnownDags


class HeaderViewer:
    """Stands for Airflow's user. Its headers list the DAGs that it may see, read the logs of, and edit."""

    name = "ada"

    def __init__(self, request: Request):
        if request.headers.get("dags") == "logged out":
            raise HTTPException(401)
        self._headers = request.headers

    def _permits(self, header, dag_id):
        return dag_id in self._headers.get(header, dag_id).split()

    def readable(self, dag_ids):
        return [dag_id for dag_id in dag_ids if self._permits("dags", dag_id)]

    def may_read_logs(self, dag_id):
        return self._permits("logs", dag_id)

    def may_edit(self, dag_id):
        return self._permits("edits", dag_id)

    def ask_airflow(self, method, path, body=None):
        raise HTTPException(503, "This visitor has no Airflow.")


def app_for(url, runs, dags=None):
    @contextlib.contextmanager
    def database():
        with contextlib.closing(psycopg2.connect(url)) as connection:
            migrate(connection)
            yield connection

    site = Site("", "", str(runs), database, dags or KnownDags())
    app = create_app(site, HeaderViewer)
    app.routes.insert(0, Mount(API_PREFIX, create_api(site, HeaderViewer)))
    return app


class Visitor(TestClient):
    def __init__(self, url, runs):
        self.dags, self.database_url, self.runs = KnownDags(), url, runs
        super().__init__(app_for(url, runs, self.dags), headers={"authorization": "Bearer of ada"})

    def page(self, path, **headers):
        response = self.get(path, headers=headers)
        assert response.status_code == 200, words(response.text)
        return response.text

    def read(self, path, **headers):
        return words(self.page(path, **headers))

    def charts(self, path, **headers):
        found = re.findall(r'data-chart="([^"]*)"', self.page(path, **headers))
        return [json.loads(html.unescape(each)) for each in found]

    def series(self, case, target="rig"):
        return f"/series/{first(self.database_url, SERIES, case, target)}"

    def case(self, run_id, case, target="rig"):
        return f"/cases/{first(self.database_url, CASE, run_id, case, target)}"


SERIES = (
    'SELECT series_id FROM nightbench.points WHERE "case" = %s AND target = %s ORDER BY started_at DESC, 1'
)
CASE = (
    'SELECT execution_id FROM nightbench.cases WHERE run_id = %s AND "case" = %s AND target = %s ORDER BY 1'
)


def first(url, query, *values):
    with contextlib.closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        cursor.execute(query, values)
        return cursor.fetchone()[0]


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<main>")[2])).split())


def links(page):
    return [html.unescape(each) for each in re.findall(r'<a(?![^>]*data-airflow)[^>]* href="([^"]*)"', page)]


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{re.escape(text)}', page)[1])
