"""A suite's runs on the embedded stack, whose folders are on this machine."""

import contextlib
import signal
import time
from pathlib import Path
from typing import Any

from nightbench.cli.following import POLL_S, DagRun, known_dag
from nightbench.cli.stack import embedded_stack, running
from nightbench.cli.suite_runs import Verdict, conf_of, run_again, run_anew
from nightbench.cli.summary import print_verdict
from nightbench.errors import NightbenchError, SuiteError
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.progress import read_progress
from nightbench.run.record import Run
from nightbench.stack import AirflowApi, ApiError, Stack
from nightbench.steps.prepare import dag_run_owner, find_run
from nightbench.suite.cases import Selection, Suite, select
from nightbench.suite.loader import load_suite, suite_files

_DAG_PATIENCE_S = 120


def run_on_stack(
    file: Path, selection: Selection, extra: dict[str, str | None], out: Path | None, again: bool = False
) -> int:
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
        results = _InFolder(RunFolder(stack.environment()["NIGHTBENCH_RUNS"]), out)
        if again:
            return run_again(api, suite.name, results)
        return run_anew(api, suite.name, conf_of(selection, extra), results)


class _InFolder:
    def __init__(self, runs: RunFolder, out: Path | None) -> None:
        self._runs, self._out = runs, out
        self._run: Run | None = None

    def _find(self, dag_run: DagRun) -> Run | None:
        if not self._run and dag_run.run_after:
            owner = dag_run_owner(dag_run.dag_id, dag_run.id, "")
            self._run = find_run(self._runs, owner, dag_run.run_after)
        return self._run

    def count(self, dag_run: DagRun) -> tuple[int, int]:
        if not (run := self._find(dag_run)):
            return 0, 0
        counts = [
            read_progress(run.folder, name) or (0, sum(case.target == name for case in run.suite.cases))
            for name in run.targets()
        ]
        return sum(done for done, _ in counts), sum(total for _, total in counts)

    def verdict(self, dag_run: DagRun) -> Verdict | None:
        run = self._find(dag_run)
        if not run or not (outcome := read_outcome(run.folder)):
            return None

        def show() -> None:
            if self._out:
                run.folder.copy_to(self._out)
            print_verdict(run.info.suite, run.folder, outcome)

        return Verdict(outcome.passed(), outcome.counts(), show)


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
        dag = known_dag(api, suite.name)
        doc = (dag and dag["doc_md"]) or ""
        return dag if suite.checksum() in doc and str(file.resolve()) in doc else None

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
        time.sleep(POLL_S)
    if dag["is_paused"]:
        if suite.settings.schedule and dag["next_dagrun_run_after"] is not None:
            raise NightbenchError(
                f"{suite.name} is paused, so Airflow would not start it, and unpausing turns its schedule on. "
                "Unpause it in Airflow, or use `nightbench try`"
            )
        api.patch(f"dags/{suite.name}", json={"is_paused": False})
