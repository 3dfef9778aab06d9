"""What a viewer may do about a run, and what has been done."""

from collections.abc import Sequence
from typing import NamedTuple

from nightbench.pages.visit import Visit
from nightbench.run.progress import LiveState
from nightbench.run.record import RunRecord
from nightbench.store import actions
from nightbench.store.actions import Action


class RunActions(NamedTuple):
    may_edit: bool
    is_going: bool
    done: Sequence[Action]


def run_actions(visit: Visit, run: RunRecord, live: LiveState | None) -> RunActions:
    done = actions.on(visit.scope.connection, run_id=run.run_id)
    return RunActions(visit.viewer.may_edit(run.dag), bool(live and live.stage != "stopped"), done)
