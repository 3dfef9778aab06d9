"""A small client for Airflow's REST API and nightbench's own, on the embedded stack or on a team's server."""

import ipaddress
from functools import partialmethod
from typing import Any

import httpx

from nightbench.errors import NightbenchError
from nightbench.presentation.wording import printable, shortened

TOKEN = "NIGHTBENCH_TOKEN"
_AIRFLOW = "/api/v2"
_NIGHTBENCH = "/nightbench/api/v1"
_LONGEST_TEXT = 2000
# Airflow's status for a token that it did not issue is that of a missing right.
_FOREIGN_TOKEN = "Invalid JWT token"


class ApiError(NightbenchError):
    """`status` is the HTTP status, or None when Airflow did not answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Whether asking again may help."""
        return self.status is None or self.status in (408, 429) or self.status >= 500


class NoPlugin(ApiError):
    """Airflow answers, but does not serve nightbench's API."""


class AirflowApi:
    """Paths are under /api/v2, or for `nightbench` under its own API. Options are httpx's. Answers are decoded.

    The embedded stack is given a login, and a team's server a token.
    """

    def __init__(self, url: str, user: str = "", password: str = "", token: str | None = None) -> None:
        self.url = url
        self.is_remote = token is not None
        self._login = {"username": user, "password": password}
        self._token = token
        try:
            self._client = httpx.Client(
                base_url=url,
                timeout=60,
                verify=httpx.create_ssl_context(trust_env=self.is_remote),
                trust_env=not is_this_machine(url),  # A proxy cannot reach our loopback.
                limits=httpx.Limits(max_keepalive_connections=0),
            )
        except OSError as error:
            raise NightbenchError(f"the certificates in SSL_CERT_FILE cannot be read: {error}") from None
        except (ValueError, ImportError, httpx.InvalidURL) as error:
            raise NightbenchError(
                f"the proxy cannot be used ({error}); check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
            ) from None

    def health(self) -> Any:
        """Needs no login."""
        return self._send("GET", f"{_AIRFLOW}/monitor/health")

    def nightbench(self, method: str, path: str, **options: Any) -> Any:
        return self._call(method, path, _NIGHTBENCH, **options)

    def _call(self, method: str, path: str, root: str = _AIRFLOW, **options: Any) -> Any:
        own_headers = options.pop("headers", {})

        def attempt() -> Any:
            if self._token is None:
                self._token = str(self._send("POST", "/auth/token", json=self._login)["access_token"])
            headers = {**own_headers, "Authorization": f"Bearer {self._token}"}
            return self._send(method, f"{root}/{path.lstrip('/')}", headers=headers, **options)

        had_token = self._token is not None and not self.is_remote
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
        """No redirect is followed, since the request may carry results or start work."""
        try:
            response = self._client.request(method, path, **options)
        except httpx.RequestError as error:
            raise self._silence(error) from None
        if response.is_success and path.startswith(_NIGHTBENCH) and _is_text(response):
            return response.text
        body = _decoded(response)
        if response.is_success and (
            body is not None or (method != "GET" and response.content in (b"", b"null"))
        ):
            return body
        raise self._refusal(response, path, body)

    def _silence(self, error: httpx.RequestError) -> ApiError:
        said = self._quoted(str(error) or type(error).__name__)
        if not self.is_remote:
            remedy = "Start it with `nightbench up`."
        elif "CERTIFICATE_VERIFY_FAILED" in said:
            return ApiError(
                f"the certificate of {self.url} is not trusted ({said}). Check the server's name; if your own "
                "authority signed it, name that authority's file in SSL_CERT_FILE."
            )
        elif "SSL" in said:
            remedy = "Check that it serves https on that port."
        else:
            proxy = "" if is_this_machine(self.url) else ", and any proxy in HTTPS_PROXY or HTTP_PROXY"
            remedy = f"Check that it is running, and the address in --server{proxy}."
        return ApiError(f"Airflow does not answer at {self.url} ({said}). {remedy}")

    def _refusal(self, response: httpx.Response, path: str, body: Any) -> ApiError:
        status, request = response.status_code, f"{response.request.method} {path}"
        detail = self._quoted(_detail(body))
        if response.is_redirect:
            goal = self._quoted(response.headers.get("location", "").partition("?")[0])
            return ApiError(
                f"{self.url} redirects {request} to {goal or 'another address'}. If Airflow has moved, give its "
                "new address; if that is a login page, ask an administrator to let bearer tokens past it.",
                status,
            )
        if self.is_remote and (status == 401 or (status == 403 and detail == _FOREIGN_TOKEN)):
            return ApiError(
                f"{self.url} does not accept the token in {TOKEN} ({detail or f'status {status}'}); "
                f"get a new one from {self.url}/auth/token",
                401,
            )
        if response.is_success or status == 405 or (status == 404 and detail in ("", "Not Found")):
            return self._misdirection(path)
        if path.startswith(_NIGHTBENCH) and detail:
            return ApiError(detail, status)  # The same words as without a server.
        remedy = "; ask an Airflow administrator for that permission" if status == 403 and detail else ""
        said = detail or f"{self._quoted(response.reason_phrase)}, perhaps from a proxy before it"
        return ApiError(f"Airflow refused {request} with status {status}: {said}{remedy}", status)

    def _misdirection(self, path: str) -> ApiError:
        """Airflow answers any unknown address with its own page, so only a second request tells the cause."""
        if not path.startswith(_NIGHTBENCH):
            return ApiError(
                f"{self.url} is not the address of Airflow 3's API: {path} is missing there, or gives a web page. "
                "Give the address of Airflow's home page, with its base path if it has one, and check that no "
                "login page stands before the API.",
                421,  # Not 404, which callers take for a missing DAG or run.
            )
        self._send("GET", f"{_AIRFLOW}/version")
        then = "restart its API server" if self.is_remote else "run `nightbench down` and `nightbench up`"
        return NoPlugin(
            f"the Airflow at {self.url} does not serve {path}: nightbench's plugin is missing there, or older "
            f"than this command. Put the plugins/ folder that `nightbench init` makes into its project, and {then}.",
            404,
        )

    def _quoted(self, text: str) -> str:
        """What others say must neither steer the terminal nor repeat the token."""
        return shortened(printable(text.replace(self._token, "***") if self._token else text), _LONGEST_TEXT)


def is_this_machine(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _decoded(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _is_text(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").startswith(("text/plain", "text/markdown")))


def _detail(body: Any) -> str:
    detail = body.get("detail", "") if isinstance(body, dict) else ""
    if isinstance(detail, list):
        return "; ".join(str(each.get("msg", each) if isinstance(each, dict) else each) for each in detail)
    return str(detail)
