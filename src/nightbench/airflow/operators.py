"""A task for each step of a run. Heavy imports wait for `step`, since every task parses its DAG file again."""

import asyncio
import contextlib
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from nightbench import locations
from nightbench.airflow.base import NO_RUN, StepOperator, is_active, occasion_of, request_of
from nightbench.airflow.credentials import INSIDE_AIRFLOW
from nightbench.airflow.outline import remember_outline
from nightbench.airflow.params import selection_from
from nightbench.airflow.verdicts import JudgeOperator, end_confirming, is_owed
from nightbench.errors import NightbenchError, SuiteError
from nightbench.presentation.wording import printable
from nightbench.run import pending
from nightbench.run.executions import OUTCOME_FILE, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.remarks import from_notes
from nightbench.steps.prepare import prepare
from nightbench.suite.loader import load_suite
from nightbench.suite.values import suggestion


class PrepareOperator(StepOperator):
    """Opens a run of a suite file, and takes the snapshot that the other tasks work from.

    Clearing it takes the present suite and files, with which the tasks after it measure what has not passed.
    """

    def __init__(self, *, suite: str | Path, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.suite = str(suite)
        # What was wrong with the file when the DAG was built from it.
        self.refusal: str | None = None

    def without_run(self, context: Context) -> Any:
        from nightbench.airflow.database import optional_database
        from nightbench.steps.mending import refuse_without_folder

        if self.refusal:
            raise NightbenchError(self.refusal)
        request = request_of(context, Path(self.suite), self.run_name, selection_from(context["params"]))
        if context["dag_run"].clear_number:
            with optional_database() as connection:
                refuse_without_folder(request, connection)
        run = asyncio.run(prepare(request, RunFolder(locations.runs_url()), INSIDE_AIRFLOW))
        return self.step(run, context)

    def step(self, run: Run, context: Context) -> dict[str, Any]:
        from nightbench.airflow.database import optional_database
        from nightbench.steps.mending import keep_findings, mend
        from nightbench.steps.opening import register

        run = asyncio.run(mend(run, Path(self.suite), occasion_of(context), INSIDE_AIRFLOW))
        remember_outline(Path(self.suite), run.whole_suite)
        with optional_database() as connection:
            keep_findings(run, connection)
            register(run, connection, INSIDE_AIRFLOW, partial(is_active, context))
        self.log.info("Run %s has %d cases, in %s", run.info.run_id, len(run.suite.cases), run.folder.url)
        return {"run_id": run.info.run_id, "folder": run.folder.url, "cases": len(run.suite.cases)}


class _TargetOperator(StepOperator):
    def __init__(self, *, target: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target = target

    def _require_cases(self, run: Run) -> None:
        if self.target not in run.targets():
            known = run.suite.settings.targets
            hint = "" if self.target in known else f"; {suggestion(self.target, known)}"
            raise AirflowSkipException(f'this run has no cases on the target "{self.target}"{hint}')

    def without_run(self, context: Context) -> Any:
        raise NightbenchError(f"{NO_RUN}, which must come before this task and have the same run_name")


class DetectHardwareOperator(_TargetOperator):
    """Probes each host of a target. One that cannot be reached costs only its own cases."""

    def step(self, run: Run, context: Context) -> dict[str, int]:
        from nightbench.steps.detect import detect_hardware

        self._require_cases(run)
        probes = asyncio.run(detect_hardware(run, self.target, INSIDE_AIRFLOW))
        return {"hosts": len(probes), "reached": sum(probe.loss is None for probe in probes.values())}


class SubmitOperator(_TargetOperator):
    """Starts a target's cases and returns. A retry measures nothing again; clearing it repeats the broken cases."""

    backend: ClassVar[str | None] = None

    def step(self, run: Run, context: Context) -> dict[str, int]:
        from nightbench.airflow.database import optional_database
        from nightbench.steps.edits import warn_of_edits
        from nightbench.steps.opening import reopen
        from nightbench.steps.submit import submit

        self._require_cases(run)
        backend = run.suite.settings.targets[self.target].backend
        if self.backend not in (None, backend):
            self.log.warning('The target "%s" has the back end %s, so that is used.', self.target, backend)
        if context["dag_run"].clear_number:
            warn_of_edits(run)
        if run.folder.exists(OUTCOME_FILE):
            with optional_database() as connection:
                reopen(run, connection)
        return {"round": asyncio.run(submit(run, self.target, INSIDE_AIRFLOW, occasion_of(context))).number}


class SSHSubmitOperator(SubmitOperator):
    backend = "ssh"


class SlurmSubmitOperator(SubmitOperator):
    backend = "slurm"


class KubernetesSubmitOperator(SubmitOperator):
    backend = "kubernetes"


class AggregateOperator(StepOperator):
    """Cancels what still runs, fetches the raw files, and builds the run folder's CSV files."""

    def step(self, run: Run, context: Context) -> dict[str, int]:
        from nightbench.steps.aggregate import aggregate

        pending.mark(run.info)
        if run.folder.exists(OUTCOME_FILE):
            # Clearing this task after correcting a pattern reads the raw output again with it.
            with contextlib.suppress(SuiteError):
                run = run.correct(load_suite(run.info.origin, run.info.selection.variables), ["results"])
        outcome = asyncio.run(aggregate(run, INSIDE_AIRFLOW))
        for remark in from_notes(outcome.standing()):
            self.log.warning("%s", printable(remark))
        return outcome.counts()


class LoadOperator(StepOperator):
    """Puts the run into Postgres. If that stays down through the retries, the suite's next run loads it."""

    def __init__(self, **kwargs: Any) -> None:
        patient: dict[str, Any] = {"retries": 6, "retry_delay": timedelta(seconds=30)}
        super().__init__(**(patient | kwargs))

    def step(self, run: Run, context: Context) -> None:
        from nightbench.airflow.database import database
        from nightbench.steps.load import load

        outcome = read_outcome(run.folder)
        if outcome is None:
            raise NightbenchError("there is nothing to load; see the log of aggregate")
        final = not is_owed(self, JudgeOperator, context)
        with database() as connection:
            load(run, outcome, connection, final=final)
        pending.settle(run.info)


class ReportOperator(StepOperator):
    """Makes the charts and the Allure report, and then fails if the run did."""

    def without_run(self, context: Context) -> Any:
        raise NightbenchError(NO_RUN)

    def step(self, run: Run, context: Context) -> dict[str, Any]:
        from nightbench.actions.pruning import prune_after
        from nightbench.airflow.database import optional_database
        from nightbench.airflow.notifiers import send_digests
        from nightbench.report.build import build_report
        from nightbench.steps.aggregate import read_again
        from nightbench.steps.judging.unjudged import end_unjudged

        end_confirming(self, run)
        outcome = read_outcome(run.folder) or read_again(run)
        with optional_database() as connection:
            unjudged = end_unjudged(run, connection)
            send_digests(run, connection, context)
            report = build_report(run, outcome, connection)
            prune_after(run, connection, INSIDE_AIRFLOW)
        for problem in report.problems:
            self.log.warning("%s", problem)
        for each in outcome.problems()[:50]:
            self.log.error(
                "%s on %s is %s: %s", each.case, each.host or each.target, each.status, each.reason
            )
        self.log.info("%s. Report: %s", outcome.headline(), report.address)
        if not outcome.passed():
            raise AirflowFailException(
                f"{run.info.suite} failed: {outcome.headline()}. Report: {report.address}"
            )
        if pending.is_pending(run.info):
            raise AirflowFailException(
                "every case passed, but the run is not all in Postgres; see the log of load"
            )
        if unjudged:
            raise AirflowFailException(f"every case passed its limits, but {unjudged}")
        return {"report": report.address, **outcome.counts()}
