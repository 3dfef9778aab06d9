"""Makes a regression's level the baseline, or takes that back."""

import logging
from collections.abc import Callable, Collection

from psycopg2.extensions import connection as Connection

from nightbench.actions.rejudging import judge_again
from nightbench.errors import NightbenchError
from nightbench.presentation.findings import title_of
from nightbench.presentation.wording import counted
from nightbench.run.executions import storable
from nightbench.run.findings import SeriesChange
from nightbench.store import actions, findings, forgetting
from nightbench.store.actions import Action
from nightbench.store.runs import lock_suite
from nightbench.suite.identity import matches_case

log = logging.getLogger(__name__)


def accept(
    connection: Connection,
    finding_id: int,
    note: str,
    by: str,
    cases: str = "",
    series: Collection[int] | None = None,
    tell: Callable[[str], None] = log.info,
) -> list[SeriesChange]:
    """Accepts the finding's open series, or those of them that `cases` and `series` choose, and returns them."""
    if not note.strip():
        raise NightbenchError("the note is empty; say why the new level is right, with --note")
    with connection:
        finding = findings.regression(connection, finding_id)
        lock_suite(connection, finding.suite)
        parts = [part for part in findings.parts_of(connection, finding_id) if part.state == "open"]
        if not parts:
            raise NightbenchError(
                f"finding {finding_id} is no longer open ({finding.state}); there is nothing to accept"
            )
        chosen = _chosen(finding_id, parts, cases, series)
        earlier = findings.accept(
            connection, finding, [part.series_id for part in chosen], storable(note), storable(by)
        )
        for number in (finding_id, *earlier):
            _retitle(connection, number)
            own = counted(len(chosen), "series") + "".join(f", and finding {n} with it" for n in earlier)
            count = own if number == finding_id else f"with finding {finding_id}"
            actions.record(connection, Action(by, "accept", number, detail=f"{count}: {note}"))
    for number in earlier:
        tell(f"That level includes their earlier step in finding {number}, which is accepted with it.")
    return chosen


def unaccept(
    connection: Connection, finding_id: int, by: str, cases: str = "", series: Collection[int] | None = None
) -> list[SeriesChange]:
    """As if they had never been accepted: the runs since then are judged again. Returns the series."""
    with connection:
        finding = findings.regression(connection, finding_id)
        lock_suite(connection, finding.suite)
        parts = [part for part in findings.parts_of(connection, finding_id) if part.state == "accepted"]
        if not parts:
            raise NightbenchError(f"no series of finding {finding_id} is accepted; there is nothing to undo")
        chosen = _chosen(finding_id, parts, cases, series)
        ids = [part.series_id for part in chosen]
        if later := findings.accepted_later(connection, finding_id, ids):
            raise NightbenchError(
                f"a later level was accepted in finding {later[-1]}, and it includes this one; undo that first"
            )
        undone = findings.unaccept(connection, finding_id, ids)
        since = forgetting.judged_since(connection, finding.suite, min(undone.values()))
        forgetting.rewind(connection, finding.suite, [each.run_id for each in since])
        judge_again(connection, finding.suite, since)
        again = f"; {counted(len(since), 'later run')} judged again" if since else ""
        for number in undone:
            _retitle(connection, number)
            count = counted(len(chosen), "series") if number == finding_id else f"with finding {finding_id}"
            actions.record(connection, Action(by, "unaccept", number, detail=count + again))
    return chosen


def _chosen(
    finding_id: int, parts: list[SeriesChange], cases: str, series: Collection[int] | None
) -> list[SeriesChange]:
    """`parts` all have one state."""
    state = parts[0].state
    if series is not None:
        if others := set(series) - {part.series_id for part in parts}:
            raise NightbenchError(
                f"the series {min(others)} is not {state} in finding {finding_id}; look again"
            )
        if not series:
            raise NightbenchError("no series was chosen; choose at least one")
        parts = [part for part in parts if part.series_id in series]
    chosen = [part for part in parts if matches_case(cases, part.benchmark, part.case)]
    if not chosen:
        raise NightbenchError(
            f'no {state} case of finding {finding_id} matches "{cases}"; one is {parts[0].case}'
        )
    return chosen


def _retitle(connection: Connection, finding_id: int) -> None:
    """A title names the largest series, which must be one that shares the finding's state."""
    for finding in findings.described(connection, [finding_id]):
        parts = [part for part in findings.parts_of(connection, finding_id) if part.state == finding.state]
        title = title_of(finding.kind, parts, findings.sites(connection, finding_id))
        findings.retitle(connection, finding_id, title)
