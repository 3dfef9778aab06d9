"""Judges stored runs again, in their order and in one transaction."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.presentation.wording import counted
from nightbench.run.record import Run, RunRecord
from nightbench.steps.judging.judge import JudgingSettings, judge_record
from nightbench.store import findings, forgetting
from nightbench.store.exporting import stored_run
from nightbench.store.forgetting import JudgedAt
from nightbench.store.transactions import joined

log = logging.getLogger(__name__)

_PROGRESS_EVERY = 50


def judge_again(connection: Connection, suite: str, due: Sequence[JudgedAt]) -> None:
    """After `forgetting.rewind`. The caller holds the suite's lock, and commits."""
    whole = joined(connection)
    for count, (each, settings) in enumerate(zip(due, _settings([each.run_id for each in due]), strict=True)):
        if count and count % _PROGRESS_EVERY == 0:
            log.info("%s: judged %d of %s again.", suite, count, counted(len(due), "run"))
        record = cast(RunRecord, stored_run(connection, each.run_id))
        if record.baseline and not forgetting.accept_again(connection, suite, each.at, without_finding=False):
            judge_record(whole, record, settings)  # It raised what was accepted, and was then judged again.
            forgetting.accept_again(connection, suite, each.at, without_finding=True)
        judge_record(whole, record, settings)
        forgetting.mark_rejudged(connection, each)
    forgetting.accept_again(connection, suite, None, without_finding=True)
    findings.settle(connection, suite)


def _settings(run_ids: Sequence[str]) -> list[JudgingSettings]:
    """Those of each run's snapshot. A run whose folder is gone takes those of the nearest run that has one."""
    found = [_snapshot_settings(run_id) for run_id in run_ids]
    if lacking := found.count(None):
        log.warning(
            "%s to be judged again %s no folder under NIGHTBENCH_RUNS, so fail_on_regression is %s.",
            counted(lacking, "run"),
            "has" if lacking == 1 else "have",
            "taken from another run" if any(found) else "taken to be `new`",
        )
    nearest = next(filter(None, found), JudgingSettings(fail_on_regression="new"))
    return [nearest := each or nearest for each in found]


def _snapshot_settings(run_id: str) -> JudgingSettings | None:
    try:
        suite = Run.by_id(run_id).whole_suite
    except (NightbenchError, FileNotFoundError):
        return None
    return replace(JudgingSettings.of(suite), bisect=False)
