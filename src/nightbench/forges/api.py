"""Requests to a forge's REST API, with errors that never hold the token."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import httpx
import tenacity
from pydantic import TypeAdapter, ValidationError

from nightbench.errors import NightbenchError
from nightbench.presentation.wording import line

T = TypeVar("T")

_PATIENCE_S = 15
_ATTEMPTS = 3
_PAUSE_S = 1.0
_LONGEST_PAUSE_S = 10
# GitHub asks for a minute where it names no time.
_RATE_LIMIT_S = 60
# GitLab answers 409 while another status of the commit is being set.
_PASSING = (408, 409, 429)


class Refused(NightbenchError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(ConnectionError):
    """`wait_s` is how long the forge asked to be left alone."""

    def __init__(self, message: str, wait_s: float = 0) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class Api:
    """Paths are below `url`. `rights` names what a token needs on this forge."""

    def __init__(self, url: str, token: str, rights: str) -> None:
        self._url, self._token, self._rights = url, token, rights
        self._client: httpx.Client | None = None

    def with_retries(self, work: Callable[[], None]) -> None:
        """All of `work` is done again, and not just its last request, which may have arrived."""

        def pause_s(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            return max(error.wait_s if isinstance(error, Unavailable) else 0, _PAUSE_S * state.attempt_number)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, Unavailable) and error.wait_s <= _LONGEST_PAUSE_S
            ),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=pause_s,
            reraise=True,
        )
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "nightbench"}
        with httpx.Client(headers=headers, timeout=_PATIENCE_S, follow_redirects=False) as self._client:
            retrying(work)

    def get(self, path: str, shape: type[T]) -> T:
        return self.read(self.send("GET", path), shape)

    def pages(self, path: str, shape: type[T], **query: str) -> Iterator[T]:
        """The address in `Link` is never used, since the token would go with it."""
        for page in itertools.count(1):
            # Gitea calls the size of a page `limit`.
            response = self.send("GET", path, params={**query, "per_page": 100, "limit": 100, "page": page})
            items = self.read(response, list[shape])  # type: ignore[valid-type]
            yield from items
            if not items or "next" not in response.links:
                return

    def read(self, response: httpx.Response, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(response.content)
        except ValidationError:
            raise NightbenchError(
                f"the answer from {response.url} is not that of a forge; check the pull request's address, "
                "and that no login page stands before the API"
            ) from None

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """`options` are httpx's. Only within `with_retries`."""
        assert self._client
        url = httpx.URL(f"{self._url}/").join(path)
        try:
            response = self._client.request(method, url, **options)
        except httpx.RequestError as error:
            said = self._without_token(str(error) or type(error).__name__)
            raise Unavailable(f"the forge does not answer at {self._url} ({said})") from None
        if not response.is_success:
            raise self._failure(response, f"{method} {url}")
        return response

    def _failure(self, response: httpx.Response, request: str) -> Exception:
        status, said = response.status_code, self._without_token(_message(response))
        answer = f"{request} with status {status}{f' ({said})' if said else ''}"
        wait = response.headers.get("retry-after", "")
        is_spent = (
            wait or response.headers.get("x-ratelimit-remaining") == "0" or "rate limit" in said.lower()
        )
        if status == 429 or (status == 403 and is_spent):
            wait_s = int(wait) if wait.isdecimal() else _RATE_LIMIT_S
            return Unavailable(f"the forge limits requests, and answered {answer}", wait_s)
        if status in _PASSING or response.is_server_error:
            return Unavailable(f"the forge answered {answer}", int(wait) if wait.isdecimal() else 0)
        if status < 400:
            remedy = "a redirect is not followed, so give the address that the pull request has now"
        elif status == 401:
            remedy = "check that the token is of this forge, and has not expired"
        else:
            remedy = f"check the pull request's address, and that the token has {self._rights}"
        return Refused(f"the forge refused {answer}; {remedy}", status)

    def _without_token(self, text: str) -> str:
        """Some versions of Gitea quote a token that they refuse."""
        return line(text.replace(self._token, "***"))


@contextlib.contextmanager
def unless_missing() -> Iterator[None]:
    """Leaves the block when the forge says that there is no such thing."""
    try:
        yield
    except Refused as error:
        if error.status != 404:
            raise


def _message(response: httpx.Response) -> str:
    """Empty for a page of HTML."""
    try:
        body = response.json()
    except ValueError:
        return ""
    keys = ("message", "errors", "error", "error_description")
    return "; ".join(str(body[key]) for key in keys if body.get(key)) if isinstance(body, dict) else ""
