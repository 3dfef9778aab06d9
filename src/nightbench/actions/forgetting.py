"""Takes runs out of trends and verdicts, or brings them back. The runs that followed are judged again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from psycopg2.extensions import connection as Connection

from nightbench.actions.rejudging import judge_again
from nightbench.errors import NightbenchError
from nightbench.run.record import RunRecord
from nightbench.store import findings, forgetting
from nightbench.store.exporting import Filter, bare_runs
from nightbench.store.findings import Described
from nightbench.store.runs import lock_suite


@dataclass
class Forgotten:
    runs: Sequence[RunRecord]
    """Those that changed, oldest first."""
    rejudged: int = 0
    gone: list[Described] = field(default_factory=list)
    """The regressions that were open, and no longer are."""
    opened: list[Described] = field(default_factory=list)


def named_runs(connection: Connection, run_ids: Sequence[str], whole_import: bool = False) -> list[RunRecord]:
    with connection:
        runs = bare_runs(connection, Filter(run_ids=tuple(run_ids)))
        for missing in sorted(set(run_ids) - {run.run_id for run in runs})[:1]:
            raise NightbenchError(
                f'the database has no run "{missing}"; a run\'s id is in the address of its page, '
                "and in the view nightbench.runs"
            )
        if not whole_import:
            return runs
        ids = [other for run in runs for other in _imported_with(connection, run)]
        return bare_runs(connection, Filter(run_ids=tuple(ids)))


def _imported_with(connection: Connection, run: RunRecord) -> list[str]:
    found = forgetting.same_import(connection, run.run_id)
    # An export's runs keep the triggers that they had.
    if run.trigger != "import" and len(found) < 2:
        raise NightbenchError(f"the run {run.run_id} was not imported with others; leave out --whole-import")
    if not found:
        raise NightbenchError(
            f"an earlier nightbench imported {run.run_id}, and kept no record of what came with it; "
            f"choose the runs with --suite {run.suite} --trigger import, and --since and --until"
        )
    return found


def forget(
    connection: Connection, runs: Sequence[RunRecord], *, undo: bool = False, dry_run: bool = False
) -> Forgotten:
    """All of them or none. A run that already is as asked is left alone."""
    suites = sorted({run.suite for run in runs})
    if not suites:
        return Forgotten([])
    with connection:
        for suite in suites:
            lock_suite(connection, suite)
        now = bare_runs(connection, Filter(run_ids=tuple(run.run_id for run in runs)))
        done = Forgotten([run for run in now if bool(run.forgotten_at) == undo])
        for suite in suites:
            before = {each.id: each for each in findings.open_regressions(connection, suite)}
            if own := [run.run_id for run in done.runs if run.suite == suite]:
                done.rejudged += _change(connection, suite, own, undo)
            after = {each.id: each for each in findings.open_regressions(connection, suite)}
            done.gone += [each for each in before.values() if each.id not in after]
            done.opened += [each for each in after.values() if each.id not in before]
        if dry_run:
            connection.rollback()
    return done


def _change(connection: Connection, suite: str, run_ids: Sequence[str], undo: bool) -> int:
    """Each verdict hands its memory to the next, so all from the first affected one are made again, in order."""
    affected = forgetting.affected(connection, suite, run_ids)
    forgetting.rewind(connection, suite, [each.run_id for each in affected])
    forgetting.set_forgotten(connection, run_ids, not undo)
    due = [each for each in affected if undo or each.run_id not in run_ids]
    judge_again(connection, suite, due)
    return len(due)
