"""Serves nightbench's pages from Airflow's API server, behind its login and its permissions for each DAG."""

import functools
import gc
from collections.abc import Collection
from typing import Any, Literal

import anyio
import httpx
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.dag import DagModel
from fastapi import HTTPException

from nightbench import locations
from nightbench.airflow import slash
from nightbench.airflow.database import database
from nightbench.airflow.known_dags import KnownDags
from nightbench.airflow.links import PREFIX, airflow_root
from nightbench.api.app import API_PREFIX, create_api
from nightbench.pages.app import create_app
from nightbench.pages.visit import Site


@functools.cache
def _freeze_heap() -> None:
    """A large page sets off a full collection, which would spend half a second on the server's own objects.

    Many of those are made after the plugins are loaded, so this waits for the first request.
    """
    gc.freeze()


class _AirflowUser:
    """FastAPI makes one for each request, and only after Airflow has checked its token."""

    def __init__(self, user: GetUserDep) -> None:
        _freeze_heap()
        self._user = user

    @property
    def name(self) -> str:
        return self._user.get_name()

    def readable(self, dag_ids: Collection[str]) -> list[str]:
        return self._permitted(dag_ids, DagAccessEntity.RUN)

    def may_read_logs(self, dag_id: str) -> bool:
        return bool(self._permitted([dag_id], DagAccessEntity.TASK_LOGS))

    def may_edit(self, dag_id: str) -> bool:
        return bool(self._permitted([dag_id], None, "PUT"))

    def ask_airflow(self, method: str, path: str, body: object = None) -> Any:
        # The running server itself, with no socket: its own address may be unknown or out of reach here.
        from airflow.api_fastapi.main import app

        token = get_auth_manager().generate_jwt(self._user, expiration_time_in_seconds=60)

        async def send() -> httpx.Response:
            async with httpx.AsyncClient(
                transport=httpx.ASGITransport(app, raise_app_exceptions=False),
                base_url=f"http://localhost{airflow_root()}/api/v2",
                headers={"Authorization": f"Bearer {token}"},
            ) as client:
                return await client.request(method, path, json=body)

        response = anyio.from_thread.run(send)
        if response.is_success:
            return response.json()
        said = response.json()["detail"] if response.is_client_error else "see the API server's log"
        raise HTTPException(response.status_code, f"Airflow refused {method} {path}: {said}")

    def _permitted(
        self, dag_ids: Collection[str], entity: DagAccessEntity | None, method: Literal["GET", "PUT"] = "GET"
    ) -> list[str]:
        # Asked one by one: Airflow's own list leaves out a deleted DAG, whose results are still here.
        teams = DagModel.get_dag_id_to_team_name_mapping(list(dag_ids))
        return [
            dag_id
            for dag_id in dag_ids
            if get_auth_manager().is_authorized_dag(
                method=method,
                access_entity=entity,
                details=DagDetails(id=dag_id, team_name=teams.get(dag_id)),
                user=self._user,
            )
        ]


def fastapi_apps() -> list[dict[str, Any]]:
    slash.add_to_plugin()
    site = Site(airflow_root() + PREFIX, airflow_root(), locations.runs_url(), database, KnownDags())
    return [
        {"name": "nightbench API", "url_prefix": PREFIX + API_PREFIX, "app": create_api(site, _AirflowUser)},
        {"name": "nightbench", "url_prefix": PREFIX, "app": create_app(site, _AirflowUser)},
    ]
