"""Measures suspect cases again the same night, and the last good commit beside a regression."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import psycopg2

from nightbench.agent.reasons import Reason
from nightbench.errors import NightbenchError
from nightbench.run import pending
from nightbench.run.executions import Outcome, read_outcome
from nightbench.run.follow_up import FollowUp, read_follow_up
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.run.series import Place
from nightbench.steps.aggregate import read_again
from nightbench.steps.credentials import Credentials
from nightbench.steps.further_rounds import Connect, NextRound, drive, reachable
from nightbench.steps.judging import budget
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.steps.planning import Wanted
from nightbench.steps.source import snapshot

log = logging.getLogger(__name__)


async def confirm(
    run: Run,
    connect: Connect,
    credentials: Credentials,
    is_cancelled: Callable[[], bool] = lambda: False,
    patience_s: float | None = None,
) -> dict[str, int]:
    """After `judge`. Returns the rounds to wait for before calling again, or nothing once the verdicts are final."""
    night = _Night(run, connect, is_cancelled)
    if waiting := await drive(run, credentials, budget.CONFIRM, night.decide, patience_s):
        return waiting
    night.finish()
    return {}


def _was_cancelled(outcome: Outcome) -> bool:
    """Of the measuring itself, only standing attempts count: someone may have started it again since."""
    further = [each for each in outcome.executions if each.purpose != "measure"]
    return any(each.reason_code == Reason.CANCELLED for each in (*outcome.standing(), *further))


class _Night:
    def __init__(self, run: Run, connect: Connect, is_cancelled: Callable[[], bool]) -> None:
        self._run, self._connect, self._is_cancelled = run, connect, is_cancelled
        self._remarks: list[str] = []

    def decide(self) -> dict[str, NextRound]:
        run = self._run
        follow_up = self._judged_again() if budget.has_begun(run) else read_follow_up(run.folder)
        outcome = read_outcome(run.folder)
        if (
            not (outcome and follow_up and follow_up.wants_measuring())
            or not run.suite.settings.confirm.budget
        ):
            return {}
        if self._is_cancelled() or _was_cancelled(outcome):
            self._remarks = ["Suspect cases were not measured again, since the run was cancelled."]
            return {}
        took_s = {each.planned_place: 0.0 for each in outcome.standing()}
        for each in outcome.standing():
            took_s[each.planned_place] += each.duration_s or 0
        further = {target: self._next_round(target, follow_up, took_s) for target in run.targets()}
        if not any(each.wanted for each in further.values()) and not self._remarks:
            left = len({*follow_up.remeasure, *(control.place for control in follow_up.controls)})
            self._remarks = [
                f"{left} doubtful case{'' if left == 1 else 's'} could not be measured again within the confirm "
                "budget and the deadline, or on a host that was lost."
            ]
        return further

    def finish(self) -> None:
        run = self._run
        budget.use_up(run)
        write_remarks(run.folder, "confirm", self._remarks)
        for remark in self._remarks:
            log.warning("%s", remark)
        if budget.has_begun(run) and (outcome := read_outcome(run.folder)):
            pending.mark(run.info)  # so that the next run loads it if this cannot
            with self._connect() as connection:
                if connection:
                    load(run, outcome, connection)
                    pending.settle(run.info)

    def _judged_again(self) -> FollowUp | None:
        """None without the database. The verdicts then stand as they were."""
        run, outcome = self._run, read_again(self._run)
        try:
            with self._connect() as connection:
                return judge(run, outcome, connection) if connection else None
        except (psycopg2.OperationalError, psycopg2.InterfaceError) as error:
            log.warning("Going on without the database: %s", error)
            return None

    def _next_round(self, target: str, follow_up: FollowUp, took_s: Mapping[Place, float]) -> NextRound:
        """As many cases as fit on each host, by the time that they took tonight."""
        first = budget.measuring_rounds(self._run, target)[-1:]
        deadline = min([budget.ends_at(self._run), *(each.deadline for each in first if each.deadline)])
        left_s: dict[str, float] = {}
        wanted: list[Wanted] = []
        for together in self._asked(target, follow_up):
            one = together[0]
            need_s = len(together) * took_s.get((target, one.host, one.case.id), 0)
            if need_s < left_s.setdefault(one.host, deadline - time.time()) and self._has_sources(together):
                left_s[one.host] -= need_s
                wanted += together
        return NextRound(wanted, deadline)

    def _asked(self, target: str, follow_up: FollowUp) -> Iterator[list[Wanted]]:
        cases = {(target, *key): each for key, each in reachable(self._run, target).items()}
        for place in filter(cases.__contains__, follow_up.remeasure):
            yield [replace(cases[place], purpose="confirm")]
        for control in (control for control in follow_up.controls if control.place in cases):
            tonights = replace(cases[control.place], purpose="control")
            yield [replace(tonights, revision=control.good_revision), tonights] * control.pairs

    def _has_sources(self, wanted: list[Wanted]) -> bool:
        try:
            for revision in filter(None, {each.revision for each in wanted}):
                snapshot(self._run, revision)
        except NightbenchError as error:
            self._remarks = [f"The last good commit was not measured again: {error}"]
            return False
        return True
