"""Runs a suite on the embedded stack's Airflow, and follows it."""

import contextlib
import logging
import signal
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nightbench.cli.stack import embedded_stack, running
from nightbench.cli.summary import FAILED, INTERRUPTED, print_verdict, progress_bar
from nightbench.errors import NightbenchError, SuiteError
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.progress import read_progress
from nightbench.run.record import Run
from nightbench.stack import AirflowApi, ApiError, Stack
from nightbench.steps.prepare import dag_run_owner, find_run
from nightbench.suite.cases import Selection, Suite, select
from nightbench.suite.loader import load_suite, suite_files

log = logging.getLogger(__name__)

_POLL_S = 0.7
_DAG_PATIENCE_S = 120
_API_PATIENCE_S = 300
_BUSY = ("queued", "running", "deferred", "up_for_retry")


def run_on_stack(file: Path, selection: Selection, extra: dict[str, str | None], out: Path | None) -> int:
    """Returns the exit code. The stack is left as it was found."""
    suite = load_suite(file)
    select(load_suite(file, selection.variables) if selection.variables else suite, selection)
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise NightbenchError(f"--out {out} is not empty; name a new folder")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    stack = embedded_stack()
    _offer(stack, file, suite)
    with running(stack):
        api = stack.api()
        _await_dag(api, file, suite)
        follower = _Follower(api, suite.name, RunFolder(stack.environment()["NIGHTBENCH_RUNS"]))
        interrupted = follower.trigger_and_follow(_conf(selection) | {k: v for k, v in extra.items() if v})
        outcome = follower.run and read_outcome(follower.run.folder)
        trouble = follower.trouble()
    if follower.run and outcome:
        if out:
            follower.run.folder.copy_to(out)
        print_verdict(suite.name, follower.run.folder, outcome)
    if interrupted:
        return INTERRUPTED
    if outcome and not outcome.passed():
        return FAILED
    if trouble:
        raise NightbenchError(trouble)
    return 0


def _conf(selection: Selection) -> dict[str, Any]:
    chosen = {key: value for key, value in vars(selection).items() if value and key != "variables"}
    return chosen | {f"var_{name}": value for name, value in selection.variables.items()}


def _offer(stack: Stack, file: Path, suite: Suite) -> None:
    """A suite from outside the project gets a DAG through a link, and no schedule."""
    link = stack.suites / f"{suite.name}.yaml"
    link.unlink(missing_ok=True)
    own = suite_files(stack.dags_folder.parent / "include/suites")
    if file.resolve() in [each.resolve() for each in own]:
        return
    for each in own:
        with contextlib.suppress(SuiteError):
            other = load_suite(each)
            if other.name == suite.name and other.settings.schedule:
                raise NightbenchError(
                    f'{file} has the name "{suite.name}", like the scheduled suite {each}; rename one'
                )
    stack.suites.mkdir(parents=True, exist_ok=True)
    link.symlink_to(file.resolve())


def _await_dag(api: AirflowApi, file: Path, suite: Suite) -> None:
    def current() -> Any:
        try:
            dag = api.get(f"dags/{suite.name}/details")
        except ApiError as error:
            if error.status != 404:
                raise
            return None
        doc = dag["doc_md"] or ""
        return dag if suite.checksum() in doc and str(file.resolve()) in doc and not dag["is_stale"] else None

    until, asked = time.monotonic() + _DAG_PATIENCE_S, False
    while not (dag := current()):
        if time.monotonic() > until:
            errors = [
                each["stack_trace"].strip().splitlines()[-1]
                for each in api.get("importErrors")["import_errors"]
            ]
            raise NightbenchError(
                f"Airflow has no DAG for {file}: {'; '.join(errors) or 'another file may have its name'}. "
                "Check that dags/benchmarks.py is there, as `nightbench init` makes it"
            )
        for known in [] if asked else api.get("dags", params={"tags": "nightbench", "limit": 1})["dags"]:
            asked = True
            with contextlib.suppress(ApiError):  # it has been asked already
                api.put(f"parseDagFile/{known['file_token']}")
        time.sleep(_POLL_S)
    if dag["is_paused"]:
        if suite.settings.schedule and dag["next_dagrun_run_after"] is not None:
            raise NightbenchError(
                f"{suite.name} is paused, so Airflow would not start it, and unpausing turns its schedule on. "
                "Unpause it in Airflow, or use `nightbench try`"
            )
        api.patch(f"dags/{suite.name}", json={"is_paused": False})


class _Follower:
    def __init__(self, api: AirflowApi, dag_id: str, runs: RunFolder) -> None:
        self._api, self._dag_id, self._runs = api, dag_id, runs
        self._at = datetime.now(UTC).replace(microsecond=0)
        self._dag_run_id = f"manual__{self._at:%Y-%m-%dT%H:%M:%S}_{uuid.uuid4().hex[:6]}"
        self._path = f"dags/{dag_id}/dagRuns/{quote(self._dag_run_id)}"
        self._state = "queued"
        self._tasks: list[Any] = []
        self.run: Run | None = None

    def trigger_and_follow(self, conf: dict[str, Any]) -> bool:
        """True if it was interrupted."""
        body = {
            "dag_run_id": self._dag_run_id,
            "logical_date": None,
            "run_after": self._at.isoformat(),
            "conf": conf,
        }
        try:
            self._api.post(f"dags/{self._dag_id}/dagRuns", json=body)
            log.info(
                "Triggered %s: %s/dags/%s/runs/%s",
                self._dag_id,
                self._api.url,
                self._dag_id,
                self._dag_run_id,
            )
            self._follow()
        except KeyboardInterrupt:
            log.warning("Interrupted: stopping the work and keeping what finished.")
            with contextlib.suppress(ApiError):
                if self._state == "queued" and self._api.get(self._path)["state"] == "queued":
                    self._api.delete(self._path)
                    return True
                self._api.patch(self._path, json={"state": "failed"})
                self._follow()
            return True
        return False

    def trouble(self) -> str | None:
        """What the first task that failed said."""
        failed = sorted(
            (t for t in self._tasks if t["state"] == "failed" and t["end_date"]), key=lambda t: t["end_date"]
        )
        if not failed:
            return "the DAG run was marked failed" if self._state == "failed" else None
        task = failed[0]
        try:
            lines = self._api.get(f"{self._path}/taskInstances/{task['task_id']}/logs/{task['try_number']}")[
                "content"
            ]
        except ApiError:
            lines = []
        said = [error["exc_value"] for line in lines for error in line.get("error_detail") or ()]
        return f"the task {task['task_id']} failed: {said[0] if said else 'see its log in Airflow'}"

    def _follow(self) -> None:
        shown, heard_at = "", time.monotonic()
        with progress_bar() as bar:
            row = bar.add_task(self._dag_id, total=None, doing="")
            while self._state not in ("success", "failed"):
                time.sleep(_POLL_S)
                try:
                    self._state = self._api.get(self._path)["state"]
                    self._tasks = self._api.get(f"{self._path}/taskInstances", params={"limit": 100})[
                        "task_instances"
                    ]
                    heard_at = time.monotonic()
                except ApiError as error:
                    if error.status == 404 or time.monotonic() - heard_at > _API_PATIENCE_S:
                        raise
                doing = ", ".join(task["task_id"] for task in self._tasks if task["state"] in _BUSY)
                doing = (
                    "queued; a suite never overlaps itself" if self._state == "queued" and shown else doing
                )
                done, total = self._cases()
                bar.update(row, completed=done, total=total or None, doing=doing)
                line = f"{doing or self._state}: {done} of {total} cases" if total else doing or self._state
                if line != shown and (doing or not shown) and not sys.stderr.isatty():
                    log.info("%s", line)
                    shown = line

    def _cases(self) -> tuple[int, int]:
        self.run = self.run or find_run(
            self._runs, dag_run_owner(self._dag_id, self._dag_run_id, ""), self._at
        )
        if self.run is None:
            return 0, 0
        counts = [
            read_progress(self.run.folder, name)
            or (0, sum(case.target == name for case in self.run.suite.cases))
            for name in self.run.targets()
        ]
        return sum(done for done, _ in counts), sum(total for _, total in counts)
