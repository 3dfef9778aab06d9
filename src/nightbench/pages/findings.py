"""Findings in the order in which they matter, each with its largest changes and their sparklines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from nightbench.pages.charts import Sparkline, sparkline
from nightbench.presentation.findings import title_of
from nightbench.presentation.palette import Tone
from nightbench.run.findings import SeriesChange
from nightbench.store import pages_findings, pages_series
from nightbench.store.pages_findings import FindingRow
from nightbench.store.pages_runs import Scope

_CHANGES_SHOWN = 3
_KINDS: dict[str, tuple[str, Tone]] = {
    "regression": ("Regression", "bad"),
    "outlier": ("Slower than its peers", "bad"),
    "suspect": ("Suspect", "warn"),
    "drift": ("Drift", "warn"),
    "faint": ("Faint change", "warn"),
    "change": ("Change", "warn"),
    "improvement": ("Improvement", "good"),
    "not_reproduced": ("Did not reproduce", "muted"),
}
_TONES = ("bad", "warn", "good", "muted")


@dataclass(frozen=True)
class Card:
    finding: FindingRow
    name: str
    tone: Tone
    changes: Sequence[tuple[SeriesChange, Sparkline | None]]


def kind_of(finding: FindingRow) -> tuple[str, Tone]:
    """Its name and tone as a change point, whatever became of it."""
    name, tone = _KINDS[finding.kind]
    if tone == "warn" and not finding.is_worse:
        tone = "muted" if finding.kind == "suspect" else "good"
    return name, tone


def tone_of(finding: FindingRow) -> Tone:
    if finding.state == "open":
        return "muted" if finding.quarantined else kind_of(finding)[1]
    return "good" if finding.state == "recovered" else "muted"


def ordered(findings: Sequence[FindingRow]) -> list[FindingRow]:
    """Among what needs someone, the new come first. Among the rest, the large."""

    def rank(finding: FindingRow) -> tuple[int, bool, bool, float, int]:
        tone = tone_of(finding)
        is_old = tone == "bad" and not finding.is_new
        size = math.inf if finding.size is None else finding.size
        return _TONES.index(tone), is_old, finding.kind != "regression", -size, finding.id

    return sorted(findings, key=rank)


def cards(
    scope: Scope,
    findings: Sequence[FindingRow],
    until: datetime | None = None,
    series: Sequence[int] | None = None,
) -> list[Card]:
    """`series` limits the changes that each shows, and `until` their sparklines."""
    changes = pages_findings.changes(scope, findings, _CHANGES_SHOWN, series)
    values = pages_series.recent(scope, [c.series_id for some in changes.values() for c in some], until)
    shown = [_as_shown(each, changes[each.id]) if series else each for each in findings]
    return [
        Card(
            finding,
            kind_of(finding)[0],
            tone_of(finding),
            [(c, sparkline(values[c.series_id], (c.before, c.before))) for c in changes[finding.id]],
        )
        for finding in shown
    ]


def _as_shown(finding: FindingRow, changes: Sequence[SeriesChange]) -> FindingRow:
    """Series that were accepted out of a finding have neither its state nor its size."""
    if changes and all(each.state == "accepted" for each in changes):
        return finding._replace(state="accepted", title=title_of(finding.kind, changes))
    return finding
