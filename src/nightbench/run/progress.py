"""How far a run is while it goes on: the file that `watch` keeps for each target, and the run's live state."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from nightbench.run.folder import RunFolder
from nightbench.run.gates import GATE_FILE
from nightbench.run.record import RUN_FILE, RunRecord
from nightbench.run.stages import DagRunTasks, Stage, Task
from nightbench.telemetry.latest import GpuReading

# `watch` hears from a site every 20 s at the least.
STALE_AFTER = timedelta(seconds=60)
_LATE_AFTER = timedelta(minutes=3)
_SUMMARY_FILE = "summary.md"

Trouble = Literal["stale", "not_started", "retrying", "unreadable"]


@dataclass(frozen=True)
class RunningCase:
    case: str
    side: str | None = None
    turn: str | None = None
    """Such as "repeat 2 of 5"."""
    elapsed_s: float | None = None


@dataclass(frozen=True)
class SiteProgress:
    target: str
    host: str
    heard_at: AwareDatetime
    done: int = 0
    total: int = 0
    observes: bool = False
    ended: bool = False
    lost: str | None = None
    """Why it was given up."""
    stale: bool = False
    """It has not been heard for so long that only its counts are given."""
    running: tuple[RunningCase, ...] = ()
    waiting: str | None = None
    left_s: float | None = None
    gpus: Mapping[str, Sequence[GpuReading]] = field(default_factory=dict)
    """By node."""

    def only_counts(self) -> "SiteProgress":
        return replace(self, running=(), waiting=None, left_s=None, gpus={})

    def given_up(self, reason: str) -> "SiteProgress":
        return replace(self.only_counts(), ended=True, lost=reason)

    def at(self, now: datetime) -> "SiteProgress":
        age = max(timedelta(), now - self.heard_at)
        if self.ended or age > STALE_AFTER:
            return replace(self.only_counts(), stale=not self.ended)
        age_s = age.total_seconds()
        return replace(
            self,
            left_s=self.left_s - age_s if self.left_s and self.left_s > age_s else None,
            running=tuple(replace(e, elapsed_s=e.elapsed_s and e.elapsed_s + age_s) for e in self.running),
        )


@dataclass(frozen=True)
class TargetProgress:
    """Of the round that is being watched. It has no sites before that has begun."""

    target: str
    round: int = 0
    occasion: str = ""
    sites: tuple[SiteProgress, ...] = ()

    def counts(self) -> tuple[int, int]:
        return sum(site.done for site in self.sites), sum(site.total for site in self.sites)

    def going(self) -> list[SiteProgress]:
        return [site for site in self.sites if not site.ended and not site.observes]


_PROGRESS = TypeAdapter(TargetProgress)


def _file(target: str) -> str:
    return f"rounds/{target}/progress.json"


def write_progress(files: RunFolder, progress: TargetProgress) -> None:
    files.write(_file(progress.target), _PROGRESS.dump_json(progress))


def read_target_progress(files: RunFolder, target: str) -> TargetProgress | None:
    try:
        return _PROGRESS.validate_json(files.read(_file(target)))
    except (FileNotFoundError, ValidationError):  # an earlier version's, which the next look replaces
        return None


def read_progress(files: RunFolder, target: str) -> tuple[int, int] | None:
    """Cases done, and all cases, of the round that is being watched."""
    progress = read_target_progress(files, target)
    return progress.counts() if progress else None


@dataclass(frozen=True)
class LiveState:
    stage: Stage
    since: datetime | None = None
    """When a task of the run last began or ended; if it is `stale`, when it was last heard."""
    task: str | None = None
    """The one that it is at, or at which it stopped."""
    trouble: Trouble | None = None
    targets: tuple[TargetProgress, ...] = ()
    """While it measures."""
    left_s: float | None = None
    """Of the rounds that are open. Known only if it is for every site."""

    def without_output(self) -> "LiveState":
        """With none of the words of a target or its scheduler."""

        def plain(site: SiteProgress) -> SiteProgress:
            waiting, lost = site.waiting and "waiting", site.lost and "it could not be used"
            return replace(site, waiting=waiting, lost=lost)

        return replace(
            self, targets=tuple(replace(t, sites=tuple(map(plain, t.sites))) for t in self.targets)
        )


def live_state(
    run: RunRecord, files: RunFolder, tasks: DagRunTasks | None, now: datetime
) -> LiveState | None:
    """Of a DAG's run; None once its report is there. `tasks` is None where Airflow has no such DAG run."""
    if tasks and tasks.has_several_runs():
        with contextlib.suppress(ConnectionError):
            if recorded := files.read_json(RUN_FILE):
                tasks = tasks.in_group(json.loads(recorded["owner"])[-1])
    task = tasks.current() if tasks else None
    if tasks is None or task is None:
        return _ended(run, files, tasks)
    state = LiveState(task.stage, tasks.changed_at, task.task_id, _delay(task, now - tasks.changed_at))
    if task.stage not in ("starting", "measuring", "confirming"):
        return state
    try:
        targets = [each for name in files.names("rounds") if (each := _latest(files, name, tasks, now))]
    except ConnectionError:
        return replace(state, trouble="unreadable")
    return _measuring(state, targets, tasks, now)


def _ended(run: RunRecord, files: RunFolder, tasks: DagRunTasks | None) -> LiveState | None:
    try:
        last_file = GATE_FILE if run.trigger == "gate" else _SUMMARY_FILE
        # A run whose folder was pruned has had its report.
        if run.status != "running" and (not tasks or files.exists(last_file) or not files.exists(RUN_FILE)):
            return None
    except ConnectionError:
        if run.status != "running":
            return None
    return LiveState("stopped", tasks.changed_at, tasks.first_failed()) if tasks else LiveState("stopped")


def _delay(task: Task, unchanged: timedelta) -> Trouble | None:
    if task.state == "up_for_retry":
        return "retrying"
    return "not_started" if not task.is_active and unchanged > _LATE_AFTER else None


def _latest(files: RunFolder, target: str, tasks: DagRunTasks, now: datetime) -> TargetProgress | None:
    """None if it has no part in what the run does now, as when another target was cleared."""
    found = read_target_progress(files, target) or TargetProgress(target)
    if later := files.read_json(f"rounds/{target}/{found.round + 1}/round.json"):
        return TargetProgress(target, later["number"], later["occasion"])
    if found.going() or any(site.heard_at > tasks.queued_at for site in found.sites):
        return replace(found, sites=tuple(site.at(now) for site in found.sites))
    return found if not found.round and tasks.is_starting() else None


def _measuring(
    state: LiveState, targets: Sequence[TargetProgress], tasks: DagRunTasks, now: datetime
) -> LiveState:
    if state.stage == "confirming":
        targets = [each for each in targets if each.occasion.startswith("confirm:")]
        if not targets:  # on most nights it has nothing to measure
            return replace(state, stage="judging")
    going = [site for each in targets for site in each.going()]
    is_whole = all(each.sites for each in targets) and not tasks.is_starting()
    lefts_s = [site.left_s for site in going if site.left_s is not None]
    state = replace(
        state,
        targets=tuple(targets),
        left_s=max(lefts_s) if is_whole and going and len(lefts_s) == len(going) else None,
    )
    heard_at = max([tasks.changed_at, *(site.heard_at for each in targets for site in each.sites)])
    if tasks.is_deferred() and now - heard_at > STALE_AFTER:
        return replace(state, trouble="stale", since=heard_at)
    if going and all(site.stale for site in going):
        return replace(state, trouble=state.trouble or "stale", since=max(site.heard_at for site in going))
    is_held = going and all(site.waiting and not any(e.turn for e in site.running) for site in going)
    return replace(state, stage="waiting") if is_held and state.stage == "measuring" else state
