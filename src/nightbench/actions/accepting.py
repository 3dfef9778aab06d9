"""Makes a regression's level the baseline."""

import logging

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.run.executions import storable
from nightbench.run.findings import SeriesChange
from nightbench.store import findings
from nightbench.store.runs import lock_suite
from nightbench.suite.identity import matches_case

log = logging.getLogger(__name__)


def accept(
    connection: Connection, finding_id: int, note: str, by: str, cases: str = ""
) -> list[SeriesChange]:
    """Accepts the finding's open series, or those whose case matches the pattern, and returns them."""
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
        chosen = [part for part in parts if matches_case(cases, part.benchmark, part.case)]
        if not chosen:
            raise NightbenchError(
                f'no open case of finding {finding_id} matches "{cases}"; one is {parts[0].case}'
            )
        earlier = findings.accept(
            connection, finding, [part.series_id for part in chosen], storable(note), storable(by)
        )
    for number in earlier:
        log.info("That level includes their earlier step in finding %d, which is accepted with it.", number)
    return chosen
