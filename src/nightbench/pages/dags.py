"""What the pages ask Airflow about its DAGs, whoever is looking."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from nightbench.run.stages import DagRunTasks

DagState = Literal["active", "paused", "gone"]
DagRunKey = tuple[str, str]
"""The ids of a DAG and of one of its runs."""


class Start(NamedTuple):
    """A `prepare` task. A DAG of the user's own may have several."""

    task_id: str
    state: str | None
    error: str | None = None
    """As its log has it."""


@dataclass(frozen=True)
class DagRun:
    id: str
    at: datetime
    state: str
    """Queued, running, success or failed."""
    is_scheduled: bool = False
    ended_at: datetime | None = None
    starts: Sequence[Start] = ()
    has_steps_left: bool = False
    """Whether one of nightbench's own tasks is still to end."""

    @property
    def has_ended(self) -> bool:
        return self.state in ("success", "failed")


@dataclass(frozen=True)
class Dag:
    id: str
    """For a file that has never given a DAG, the file's name."""
    state: DagState = "active"
    schedule: str | None = None
    due_at: datetime | None = None
    """The first start after its last scheduled run, or else after Airflow came to know it."""
    last_scheduled_at: datetime | None = None
    suite_error: str | None = None
    import_error: str | None = None
    same_file: Collection[str] = ()
    """With an import error: all DAGs of its file."""
    runs: Sequence[DagRun] = ()
    """The latest few and all that have not ended, newest first."""


class Dags(Protocol):
    def state(self, dag_id: str) -> DagState: ...

    def of_suites(self, also: Collection[str]) -> Sequence[Dag] | None:
        """The DAGs that hold a suite, and those of `also` that are still there. None if that is not known."""

    def runs(self, keys: Collection[DagRunKey]) -> Mapping[DagRunKey, DagRun] | None:
        """Those that exist. None if that is not known."""

    def tasks(self, dag_id: str, dag_run_id: str) -> DagRunTasks | None:
        """None if there is no such DAG run."""


class UnknownDags:
    """For a caller with no Airflow at hand. Only what is stored then counts."""

    def state(self, dag_id: str) -> DagState:
        return "active"

    def of_suites(self, also: Collection[str]) -> None:
        return None

    def runs(self, keys: Collection[DagRunKey]) -> None:
        return None

    def tasks(self, dag_id: str, dag_run_id: str) -> None:
        return None
