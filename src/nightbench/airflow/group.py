"""The tasks of one suite, in their order."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from airflow.sdk import BaseNotifier, BaseOperator, TaskGroup

from nightbench.airflow import operators
from nightbench.airflow.outline import Outline, last_outline, outline_of
from nightbench.airflow.sensor import TelemetrySensor
from nightbench.airflow.verdicts import ConfirmOperator, JudgeOperator
from nightbench.errors import SuiteError
from nightbench.suite.loader import load_suite

_SUBMIT = {operator.backend: operator for operator in operators.SubmitOperator.__subclasses__()}


def add_tasks(
    file: Path, outline: Outline, run_name: str = "", notifiers: Sequence[BaseNotifier] = ()
) -> tuple[operators.PrepareOperator, BaseOperator]:
    """Adds them to the current DAG or group, and returns the first and the last."""
    prepare = operators.PrepareOperator(task_id="prepare", suite=file, run_name=run_name)
    watches: list[BaseOperator] = []
    for target, backend in outline.backends.items():
        with TaskGroup(target):
            detect = operators.DetectHardwareOperator(
                task_id="detect_hardware", target=target, run_name=run_name
            )
            submit = _SUBMIT.get(backend, operators.SubmitOperator)(
                task_id="submit", target=target, run_name=run_name
            )
            watches.append(TelemetrySensor(task_id="watch", target=target, run_name=run_name))
        prepare >> detect >> submit >> watches[-1]
    closing = [
        operators.AggregateOperator(task_id="aggregate", run_name=run_name),
        operators.LoadOperator(task_id="load", run_name=run_name),
        JudgeOperator(task_id="judge", run_name=run_name),
        ConfirmOperator(task_id="confirm", run_name=run_name, notifiers=notifiers),
        operators.ReportOperator(task_id="report", run_name=run_name),
    ]
    before = watches or [prepare]
    for task in closing:
        # Marking a run failed skips every pending task that is not a teardown.
        task.as_teardown(on_failure_fail_dagrun=task is closing[-1])
        task.set_upstream(before)
        before = [task]
    return prepare, closing[-1]


def show_error(prepare: BaseOperator, error: SuiteError) -> None:
    """Where the overview finds it, before any run."""
    prepare.dag.tags.add("invalid")
    prepare.doc_md = str(error)


class SuiteTaskGroup(TaskGroup):
    """A suite's tasks inside a DAG of your own.

    Chain later tasks from `group.report`: Airflow's `group >> task` does not wait for a group's teardown tasks.
    """

    prepare: BaseOperator
    report: BaseOperator

    def __init__(
        self,
        suite: str | Path,
        group_id: str | None = None,
        *,
        notifiers: Sequence[BaseNotifier] = (),
        **kwargs: Any,
    ) -> None:
        file = Path(suite).absolute()
        refusal = None
        try:
            outline = outline_of(load_suite(file))
        except SuiteError as error:
            refusal = error
            outline = last_outline(file)  # `prepare` then fails with the error, and the DAG still loads
        super().__init__(group_id=group_id or outline.name.replace(".", "_"), **kwargs)
        with self:
            self.prepare, self.report = add_tasks(file, outline, self.group_id or "", notifiers)
        self.prepare.dag.tags.add("nightbench")
        if refusal:
            show_error(self.prepare, refusal)
