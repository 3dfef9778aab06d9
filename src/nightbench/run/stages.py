"""The stage that a run is at, by the states of its tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, get_args

Stage = Literal[
    "starting", "waiting", "measuring", "reading", "judging", "confirming", "reporting", "stopped"
]

# Marking a DAG run failed stops only these.
BEFORE_TEARDOWN: tuple[Stage, ...] = ("starting", "waiting", "measuring")
ENDED = ("success", "failed", "skipped", "upstream_failed", "removed")


@dataclass(frozen=True)
class Task:
    task_id: str
    stage: Stage
    state: str | None
    """In Airflow's words."""
    changed_at: datetime | None = None
    """When it last began or ended."""

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "deferred")


@dataclass(frozen=True)
class DagRunTasks:
    """Those of a DAG run's tasks that are nightbench's."""

    tasks: Sequence[Task]
    has_ended: bool
    """The DAG run has, so no further task will start."""
    queued_at: datetime
    """When it was triggered, or last cleared."""

    @property
    def changed_at(self) -> datetime:
        return max([self.queued_at, *(each.changed_at for each in self.tasks if each.changed_at)])

    def has_several_runs(self) -> bool:
        return sum(each.stage == "reporting" for each in self.tasks) > 1

    def in_group(self, name: str) -> "DagRunTasks":
        """All of them, if there is no such task group."""
        return replace(self, tasks=[e for e in self.tasks if e.task_id.startswith(f"{name}.")] or self.tasks)

    def current(self) -> Task | None:
        """The furthest that is at work, or else the next to start. None once nothing more will come."""
        to_do = [each for each in self._in_order() if each.state not in ENDED]
        active = [each for each in to_do if each.is_active]
        return None if self.has_ended or not to_do else active[-1] if active else to_do[0]

    def first_failed(self) -> str | None:
        return next((each.task_id for each in self._in_order() if each.state == "failed"), None)

    def is_starting(self) -> bool:
        return any(each.stage == "starting" and each.state not in ENDED for each in self.tasks)

    def is_deferred(self) -> bool:
        return any(each.state == "deferred" for each in self.tasks)

    def _in_order(self) -> list[Task]:
        return sorted(self.tasks, key=lambda each: get_args(Stage).index(each.stage))
