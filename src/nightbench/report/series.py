"""The run's judged series, and which of them deserve the space."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from nightbench.run.executions import Execution, median
from nightbench.run.findings import Finding, SeriesChange
from nightbench.run.series import Place, Series
from nightbench.store.trends import Latest, Point
from nightbench.suite.identity import metric_name

DRAWN_SERIES = 15
_PER_CAUSE = 3
_BIG_MOVE = 0.05


@dataclass(frozen=True)
class ShownSeries:
    execution: Execution
    """Its case, as it stands in this run."""
    series: Series
    point: Point | None
    """None when this run did not measure it."""
    usual: float | None = None
    finding: Finding | None = None
    change: SeriesChange | None = None
    """Its part in the finding."""
    points: Sequence[Point] = ()
    """Oldest first, with this run's. Read only for the series that are shown."""

    @property
    def key(self) -> tuple[str, str]:
        """Its metric and labels."""
        return self.series.identity.metric, self.series.identity.labels

    @property
    def name(self) -> str:
        return metric_name(*self.key)

    @property
    def is_blank(self) -> bool:
        """A check that is 0, as it was: a count of wrong results, say. Its chart would say nothing."""
        is_zero = self.point is None or self.point.low == self.point.high == 0
        return is_zero and not (self.usual or self.finding) and self.execution.status != "failed"

    @property
    def move(self) -> float | None:
        """From the usual value: -0.05 is 5% lower."""
        if self.point is None or not self.usual:
            return None
        move = (self.point.value - self.usual) / abs(self.usual)
        return move if math.isfinite(move) else None


def series_of_run(run_id: str, standing: Iterable[Execution]) -> list[ShownSeries]:
    found = []
    for each in standing:
        for values in each.judged_series().values() if each.trended else ():
            numbers = [value.value for value in values]
            point = Point(run_id, median(numbers), min(numbers), max(numbers))
            found.append(ShownSeries(each, each.series_of(values[0]), point, points=(point,)))
    return found


def stored_series(run_id: str, standing: Iterable[Execution], stored: Sequence[Latest]) -> list[ShownSeries]:
    """Of each case, the series it gave when it was last measured: those that ended before then stay out."""
    cases = {each.place: each for each in standing}
    last_measured: dict[Place, datetime] = {}
    for row in stored:
        place = row.series.identity.place
        last_measured[place] = max(row.measured_at, last_measured.get(place, row.measured_at))
    return [
        ShownSeries(cases[place], row.series, row.point if row.point.run_id == run_id else None, row.usual)
        for row in stored
        if (place := row.series.identity.place) in cases and row.measured_at == last_measured[place]
    ]


class _Tier(IntEnum):
    FINDING, FAILED, BROKEN, MOVED, QUIET, BLANK = range(6)


class _Candidate(NamedTuple):
    tier: _Tier
    order: tuple[float, ...]
    cause: Hashable
    series: ShownSeries


def ranked(series: Iterable[ShownSeries], findings: Sequence[Finding]) -> list[ShownSeries]:
    """Findings, failures, the biggest moves, then each benchmark in turn.

    Every cause gets a few of the drawn places before any gets more, so a lost host hides nothing else.
    """
    changed: dict[tuple[str, ...], tuple[int, int]] = {}
    for number, finding in enumerate(findings):
        for position, c in enumerate(finding.changes):
            changed.setdefault((c.target, c.host, c.case, c.metric, c.labels), (number, position))
    candidates = []
    for one in series:
        if found := changed.get((*one.execution.place, *one.key)):
            finding = findings[found[0]]
            noticed = replace(one, finding=finding, change=finding.changes[found[1]])
            candidates.append(_Candidate(_Tier.FINDING, found, found[0], noticed))
        else:
            candidates.append(_candidate(one))
    candidates.sort(key=lambda candidate: candidate[:2])

    taken: Counter[Hashable] = Counter()
    turns = []
    for place, (tier, _, cause, _) in enumerate(candidates):
        before = taken[tier, cause]
        taken[tier, cause] += 1
        # More series with no point say less than a quiet one does.
        can_wait = tier >= _Tier.QUIET or (tier == _Tier.BROKEN and before >= _PER_CAUSE)
        turns.append((tier == _Tier.BLANK, can_wait, before if can_wait else before // _PER_CAUSE, place))
    places = [place for *_, place in sorted(turns)]
    return [
        candidates[place].series for place in sorted(places[:DRAWN_SERIES]) + sorted(places[DRAWN_SERIES:])
    ]


def _candidate(one: ShownSeries) -> _Candidate:
    each = one.execution
    if one.is_blank:
        return _Candidate(_Tier.BLANK, (), each.benchmark, one)
    size = math.inf if one.usual == 0 and one.point and one.point.value else abs(one.move or 0)
    if each.status == "failed" and not each.quarantined:
        return _Candidate(
            _Tier.FAILED, (one.series.identity.metric not in each.outside_limits, -size), each.benchmark, one
        )
    if each.status == "broken" and not each.quarantined:
        return _Candidate(_Tier.BROKEN, (), each.reason_code, one)
    tier = _Tier.MOVED if size >= max(one.series.min_change, _BIG_MOVE) else _Tier.QUIET
    return _Candidate(tier, (-size,), each.benchmark, one)
