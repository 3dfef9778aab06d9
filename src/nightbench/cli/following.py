"""Starts a DAG run through Airflow's API, follows it to its end, and stops it on Ctrl-C."""

import contextlib
import logging
import signal
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import typer

from nightbench.cli.summary import INTERRUPTED, printable, progress_bar
from nightbench.stack.api import AirflowApi, ApiError

log = logging.getLogger(__name__)

POLL_S = 0.7
ENDED = ("success", "failed")
_SLOWEST_POLL_S = 5.0
_GLANCES = 4
_API_PATIENCE_S = 300
_BUSY = ("queued", "running", "deferred", "up_for_retry")

CountCases = Callable[["DagRun"], tuple[int, int]]
"""The cases that are done, and all cases; 0 while that is not known."""


class DagRun:
    """Without `found`, which is Airflow's description of a run, one that is yet to be triggered."""

    def __init__(self, api: AirflowApi, dag_id: str, found: Mapping[str, Any] | None = None) -> None:
        self.api, self.dag_id = api, dag_id
        self.id = f"manual__{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}_{uuid.uuid4().hex[:6]}"
        self.state = "queued"
        self.run_after: datetime | None = None
        self.interrupted = False
        self._is_new = found is None
        self._tasks: list[Any] = []
        if found:
            self._take(found)

    @property
    def path(self) -> str:
        return f"dags/{self.dag_id}/dagRuns/{quote(self.id, safe='')}"

    @property
    def page(self) -> str:
        return f"{self.api.url}/dags/{self.dag_id}/runs/{quote(self.id, safe=':')}"

    def trigger(self, conf: Mapping[str, Any]) -> None:
        body = {"dag_run_id": self.id, "logical_date": None, "conf": conf}
        try:
            self._take(self.api.post(f"dags/{self.dag_id}/dagRuns", json=body))
        except ApiError as error:
            if error.may_pass:
                raise _with(error, f"If the run began all the same, it is at {self.page}") from None
            raise
        log.info("Triggered %s: %s", self.dag_id, self.page)

    def follow(self, start: Callable[[], object], count: CountCases = lambda _: (0, 0)) -> None:
        """Calls `start`, and returns when the run has ended, or when it was interrupted and has been stopped."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        try:
            start()
            self.state = "queued"
            with self.pointing_to_it(f"The run goes on, at {self.page}"):
                self._await_end(count)
        except KeyboardInterrupt:
            self.interrupted = True
            log.warning("Interrupted: stopping the work and keeping what finished.")
            try:
                if self._stop():
                    self._await_end(count)
            except (ApiError, KeyboardInterrupt) as error:
                why = f": {error}" if isinstance(error, ApiError) else ""
                log.warning("The run was not seen to stop%s\nIt may go on; look at %s", why, self.page)
                raise typer.Exit(INTERRUPTED) from None

    @contextlib.contextmanager
    def pointing_to_it(self, where: str = "") -> Iterator[None]:
        """A server's run outlives this command, so an error says where it is."""
        try:
            yield
        except ApiError as error:
            if not self.api.is_remote or (where and error.status == 404):
                raise
            raise _with(error, where or f"The run has ended; its verdict is at {self.page}") from None

    def has_failed(self, task_id: str) -> bool:
        return any(task["task_id"] == task_id and task["state"] == "failed" for task in self._tasks)

    def trouble(self, task_id: str | None = None) -> str | None:
        """What that task said, or else the first one that failed."""
        failed = [
            task
            for task in self._tasks
            if task["state"] == "failed" and task["end_date"] and task_id in (None, task["task_id"])
        ]
        if not failed:
            return "the DAG run was marked failed" if self.state == "failed" and not task_id else None
        task = min(failed, key=lambda each: each["end_date"])
        try:
            lines = self.api.get(f"{self.path}/taskInstances/{task['task_id']}/logs/{task['try_number']}")
        except ApiError:
            lines = {"content": []}
        details = (line.get("error_detail") for line in lines["content"] if isinstance(line, dict))
        said = [error["exc_value"] for errors in details for error in errors or ()]
        text = f"the task {task['task_id']} failed: {said[0] if said else f'see its log at {self.page}'}"
        return "\n".join(map(printable, text.splitlines()))

    def _take(self, found: Mapping[str, Any]) -> None:
        self.id, self.state = found["dag_run_id"], found["state"]
        self.run_after = datetime.fromisoformat(found["run_after"])

    def _stop(self) -> bool:
        """Whether there is an end to wait for."""
        self._take(self.api.get(self.path))
        if self.state == "queued" and self._is_new:
            with contextlib.suppress(ApiError):  # Deleting needs a right of its own.
                self.api.delete(self.path)
                return False
        if self.state not in ENDED:
            self.api.patch(self.path, json={"state": "failed"})
        return True

    def _await_end(self, count: CountCases) -> None:
        shown, began = "", time.monotonic()
        with progress_bar() as bar:
            row = bar.add_task(self.dag_id, total=None, doing="")
            while True:
                done, total = self._look(count)
                doing = printable(
                    ", ".join(each["task_id"] for each in self._tasks if each["state"] in _BUSY)
                )
                if self.state == "queued" and time.monotonic() - began > _SLOWEST_POLL_S:
                    doing = "queued; an earlier run is going, or the scheduler is down"
                bar.update(row, completed=done, total=total or None, doing=doing)
                line = printable(doing or self.state) + (f": {done} of {total} cases" if total else "")
                if line != shown and (doing or not shown) and not sys.stderr.isatty():
                    log.info("%s", line)
                    shown = line
                if self.state in ENDED:
                    return
                # A night takes hours, and the server is shared.
                self._pause(min(max(POLL_S, (time.monotonic() - began) / 100), _SLOWEST_POLL_S))

    def _pause(self, seconds: float) -> None:
        """Once the last task has begun, it is cut short by the run's end."""
        if not self._tasks or not all(task["state"] for task in self._tasks):
            time.sleep(seconds)
            return
        for _ in range(_GLANCES - 1):
            time.sleep(seconds / _GLANCES)
            with contextlib.suppress(ApiError):  # the next look deals with it
                if self.api.get(self.path)["state"] in ENDED:
                    return
        time.sleep(seconds / _GLANCES)

    def _look(self, count: CountCases) -> tuple[int, int]:
        """Bears with a server that is restarting."""
        until = None
        while True:
            try:
                self._take(self.api.get(self.path))
                listed = self.api.get(f"{self.path}/taskInstances", params={"limit": 100})
                self._tasks = listed["task_instances"]
                return count(self)
            except ApiError as error:
                if not error.may_pass or (until and time.monotonic() > until):
                    raise
                if not until:
                    log.warning("%s\nTrying again for %d minutes.", error, _API_PATIENCE_S // 60)
                    until = time.monotonic() + _API_PATIENCE_S
            time.sleep(POLL_S)


def known_dag(api: AirflowApi, dag_id: str) -> Any:
    """Its details; None if Airflow does not have it, or no longer."""
    try:
        dag = api.get(f"dags/{quote(dag_id, safe='')}/details")
    except ApiError as error:
        if error.status != 404:
            raise
        return None
    return None if dag["is_stale"] else dag


def _with(error: ApiError, sentence: str) -> ApiError:
    return ApiError(f"{error}\n{sentence}", error.status)
