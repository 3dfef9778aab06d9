"""The first page: whether anything needs the reader, across all their suites."""

from nightbench.pages import findings
from nightbench.pages.morning import RUNS_SHOWN, measured_nothing, morning_of
from nightbench.pages.visit import Page, Visit
from nightbench.store import pages_series

_FINDINGS_SHOWN = 8


def overview_page(visit: Visit, everything: bool) -> Page:
    scope, morning = visit.scope, morning_of(visit)
    suites, found, problems, counts = morning.suites, morning.findings, morning.problems, morning.counts
    live = [suite for suite in suites if not suite.retired]
    stopped = [suite for suite in live if suite.missed_at]
    idle = [suite for suite in live if measured_nothing(suite.last, counts[suite.last.run_id])]
    urgent = [finding for finding in found if findings.tone_of(finding) == "bad"]
    other = found[len(urgent) :]
    most = None if everything else _FINDINGS_SHOWN
    measured, judged = pages_series.judged_count(scope, [suite.last for suite in live])
    values = {
        "suites": sorted(suites, key=lambda s: (s.retired, not s.missed_at, s.last.status != "failed")),
        "alerts": morning.alerts,
        "urgent": findings.cards(scope, urgent[:most]),
        "urgent_count": len(urgent),
        "other": findings.cards(scope, other[:most]),
        "other_count": len(other),
        "problems": sorted(problems, key=lambda entry: entry[1].tone != "bad"),
        "stopped": stopped,
        "idle": idle,
        "counts": counts,
        "measured": measured,
        "judged": judged,
        "runs_shown": RUNS_SHOWN,
    }
    return Page("overview.html", values)
