"""A small client for Airflow's REST API."""

from functools import partialmethod
from typing import Any

import httpx

from nightbench.errors import NightbenchError


class ApiError(NightbenchError):
    """`status` is the HTTP status, or None when Airflow did not answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class AirflowApi:
    """Paths are under /api/v2, or for `nightbench` under its own API. Options are httpx's. Answers are decoded."""

    def __init__(self, url: str, user: str = "", password: str = "", token: str | None = None) -> None:
        self.url = url
        self._login = {"username": user, "password": password}
        self._token = token
        self._client = httpx.Client(
            base_url=url,
            timeout=60,
            trust_env=False,  # A proxy cannot reach our loopback.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def health(self) -> Any:
        """Needs no login."""
        return self._send("GET", "/api/v2/monitor/health")

    def nightbench(self, method: str, path: str, **options: Any) -> Any:
        return self._call(method, path, "/nightbench/api/v1", **options)

    def _call(self, method: str, path: str, root: str = "/api/v2", **options: Any) -> Any:
        def attempt() -> Any:
            if self._token is None:
                self._token = str(self._send("POST", "/auth/token", json=self._login)["access_token"])
            headers = {"Authorization": f"Bearer {self._token}"}
            return self._send(method, f"{root}/{path.lstrip('/')}", headers=headers, **options)

        had_token = self._token is not None and bool(self._login["username"])
        try:
            return attempt()
        except ApiError as error:
            if not (had_token and error.status in (401, 403)):
                raise
        self._token = None  # It has expired.
        return attempt()

    get = partialmethod(_call, "GET")
    post = partialmethod(_call, "POST")
    put = partialmethod(_call, "PUT")
    patch = partialmethod(_call, "PATCH")
    delete = partialmethod(_call, "DELETE")

    def _send(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._client.request(method, path, **options)
        except httpx.TransportError as error:
            raise ApiError(
                f"Airflow does not answer at {self.url} ({error}). Start it with `nightbench up`."
            ) from error
        body = _body(response)
        if response.is_error:
            detail = body.get("detail", body) if isinstance(body, dict) else body
            status = response.status_code
            raise ApiError(f"Airflow refused {method} {path} with status {status}: {detail}", status)
        return body


def _body(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return response.text or None
