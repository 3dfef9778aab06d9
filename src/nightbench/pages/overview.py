"""The first page: whether anything needs the reader, across all their suites."""

from nightbench.pages import findings
from nightbench.pages.morning import RUNS_SHOWN, morning_of
from nightbench.pages.troubles import Trouble
from nightbench.pages.visit import Page, Visit

_CARDS_SHOWN = 8


def overview_page(visit: Visit, everything: bool) -> Page:
    scope, morning = visit.scope, morning_of(visit)
    urgent = [finding for finding in morning.findings if findings.tone_of(finding) == "bad"]
    other = morning.findings[len(urgent) :]
    most = None if everything else _CARDS_SHOWN
    alike: dict[Trouble, list[Trouble]] = {}
    for trouble in morning.troubles:
        alike.setdefault(trouble._replace(name=""), []).append(trouble)
    gravest = {trouble.name: trouble for trouble in reversed(morning.troubles)}
    values = {
        "suites": sorted(morning.suites, key=lambda s: (s.retired, not s.trouble, s.status != "failed")),
        "unrun": [(dag, gravest.get(dag.id)) for dag in sorted(morning.unrun, key=lambda dag: dag.id)],
        "alerts": morning.alerts,
        "urgent": findings.cards(scope, urgent[:most]),
        "urgent_count": len(urgent),
        "other": findings.cards(scope, other[:most]),
        "other_count": len(other),
        "problems": sorted(morning.problems, key=lambda entry: entry[1].tone != "bad"),
        "troubles": list(alike.values()),
        "hardware": morning.hardware[:most],
        "hardware_count": len(morning.hardware),
        "skipped": morning.skipped,
        "counts": morning.counts,
        "measured": morning.series[0],
        "judged": morning.series[1],
        "runs_shown": RUNS_SHOWN,
    }
    return Page("overview.html", values)
