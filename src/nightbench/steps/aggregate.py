"""Ends the measuring, and turns its raw files into the run folder's tables."""

import logging
from collections.abc import Callable

from nightbench.run.executions import PRUNED_FILE, Outcome
from nightbench.run.follow_up import read_follow_up, with_regressions
from nightbench.run.record import Run
from nightbench.run.remarks import from_notes, write_remarks
from nightbench.steps.attempts import describe_attempts, read_attempts, with_earlier_verdicts
from nightbench.steps.collect import collect_all
from nightbench.steps.credentials import Credentials
from nightbench.steps.node_pairs import has_node_pairs
from nightbench.verdict.limits import apply_needs, flag_idle_limits

log = logging.getLogger(__name__)


async def aggregate(
    run: Run, credentials: Credentials, tell: Callable[[Outcome], None] | None = None
) -> Outcome:
    """Cancels whatever still runs. A second call only reads again, and tries the hosts that it could not fetch.

    `tell` gets the outcome before the tables are written.
    """
    await collect_all(run, credentials)
    outcome = read_again(run, tell)
    log.info("%s: %s", run.info.suite, outcome.headline())
    return outcome


def read_again(run: Run, tell: Callable[[Outcome], None] | None = None) -> Outcome:
    if run.folder.exists(PRUNED_FILE):
        log.warning(
            "What the run had measured is not read again: its samples were pruned, so it would lose its energy figures."
        )
    outcome = present_outcome(run)
    if has_node_pairs(run):
        from nightbench.steps.node_faults import TOPIC, NodeFaults  # scipy, which other runs can do without

        faults = NodeFaults.of(run, outcome)
        outcome = faults.annotated()
        write_remarks(run.folder, TOPIC, faults.remarks())
    write_remarks(run.folder, "notes", from_notes(outcome.standing()))
    if tell:
        tell(outcome)
    from nightbench.run.tables import write_outcome  # pandas, which `report` can mostly do without

    write_outcome(run, outcome)
    if run.info.snapshot > 1:
        write_remarks(run.folder, "clearing-2-attempts", describe_attempts(run, outcome))
    return outcome


def present_outcome(run: Run) -> Outcome:
    """From the files that have been collected. It writes nothing."""
    outcome = read_attempts(run, run.all_targets())
    if run.info.selection.is_everything():
        outcome = flag_idle_limits(outcome, run.suite, only_note=bool(run.info.selection.variables))
    outcome = apply_needs(outcome, run.suite)
    # Regressions stand until `judge` runs again, which it may not: only this task was cleared, or Postgres is down.
    outcome = with_regressions(outcome, read_follow_up(run.folder))
    return with_earlier_verdicts(run, outcome)
