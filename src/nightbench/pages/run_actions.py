"""What a viewer may do about a run, and what has been done."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from nightbench.pages.visit import Visit
from nightbench.run.progress import LiveState
from nightbench.run.record import RunRecord
from nightbench.run.stages import BEFORE_TEARDOWN
from nightbench.store import actions
from nightbench.store.actions import Action


class RunActions(NamedTuple):
    can_stop: bool
    can_rerun: bool
    done: Sequence[Action]


def run_actions(
    visit: Visit, run: RunRecord, live: LiveState | None, statuses: Collection[str]
) -> RunActions:
    """`statuses` are its cases'. A run passes although a quarantined case has not."""
    may_act = bool(run.dag_run_id) and visit.viewer.may_edit(run.dag)
    stage = live.stage if live else "stopped"
    is_whole = run.status == "passed" and not {"failed", "broken"} & set(statuses)
    return RunActions(
        may_act and stage in (*BEFORE_TEARDOWN, "confirming"),
        may_act and stage == "stopped" and run.trigger != "gate" and not is_whole,
        actions.on(visit.scope.connection, run_id=run.run_id),
    )
