"""A small client for Airflow's REST API."""

from typing import Any

import httpx

from nightbench.errors import NightbenchError


class ApiError(NightbenchError):
    """`status` is the HTTP status, or None when Airflow did not answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class AirflowApi:
    """Paths are under /api/v2. Options such as `json` and `params` are httpx's. Answers are decoded."""

    def __init__(self, url: str, user: str, password: str) -> None:
        self.url = url
        self._login = {"username": user, "password": password}
        self._token: str | None = None
        self._client = httpx.Client(
            base_url=url,
            timeout=60,
            trust_env=False,  # A proxy cannot reach our loopback.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def get(self, path: str, **options: Any) -> Any:
        return self._call("GET", path, options)

    def post(self, path: str, **options: Any) -> Any:
        return self._call("POST", path, options)

    def put(self, path: str, **options: Any) -> Any:
        return self._call("PUT", path, options)

    def patch(self, path: str, **options: Any) -> Any:
        return self._call("PATCH", path, options)

    def delete(self, path: str, **options: Any) -> Any:
        return self._call("DELETE", path, options)

    def health(self) -> Any:
        """Needs no login."""
        return self._send("GET", "/api/v2/monitor/health", {})

    def token(self) -> str:
        if self._token is None:
            self._token = str(self._send("POST", "/auth/token", {"json": self._login})["access_token"])
        return self._token

    def _call(self, method: str, path: str, options: dict[str, Any]) -> Any:
        def attempt() -> Any:
            headers = {"Authorization": f"Bearer {self.token()}"}
            return self._send(method, f"/api/v2/{path.lstrip('/')}", {**options, "headers": headers})

        had_token = self._token is not None
        try:
            return attempt()
        except ApiError as error:
            if not (had_token and error.status in (401, 403)):
                raise
        self._token = None  # It has expired.
        return attempt()

    def _send(self, method: str, path: str, options: dict[str, Any]) -> Any:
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
