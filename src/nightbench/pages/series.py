"""The list of series, and the trend of one."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from nightbench.pages import findings, set_up
from nightbench.pages.charts import BandStretch, Chart, Line, Mark, Sparkline, colour, sparkline
from nightbench.pages.morning import with_news
from nightbench.pages.visit import Page, Paging, Visit
from nightbench.presentation.wording import commit_name, direction, line, naturally, percent
from nightbench.store import pages_findings, pages_series
from nightbench.store.other_hardware import HardwareChange, hardware_changes
from nightbench.store.pages_findings import FindingRow
from nightbench.store.pages_runs import Scope
from nightbench.store.pages_series import DatedPoint, Reading, Sibling, VerdictRow
from nightbench.suite.identity import site_name

_MOST_POINTS = 2000
_MOST_OVERLAID_POINTS = 6000
_RUNS_LISTED = 10
_LABEL_LETTERS = 30
_USUAL_DAYS = 90
_USUAL_POINTS = 20
_DAY_S = 86400
_AFTERMATH = timedelta(days=10)
_PHONE_LETTERS = 36
_PIECE = re.compile(r"[^,\[=_/:]*[,\[=_/:]+|.+")
_CHANGE_POINTS = ("regression", "faint", "improvement", "change", "drift")


@dataclass(frozen=True)
class View:
    """What the address says about a trend."""

    overlay: Collection[str] = ()
    """Ids of series, or `all`."""
    days: int | None = None
    """0 is every point."""
    zoom: tuple[float, float] | None = None
    from_zero: bool = False


class Event(NamedTuple):
    at: datetime
    execution_id: int
    changes: Mapping[str, str]


def sparklines(
    scope: Scope, readings: Sequence[Reading], until: datetime | None = None
) -> dict[int, Sparkline | None]:
    values = pages_series.recent(scope, [each.id for each in readings], until)
    return {r.id: sparkline(values[r.id], (r.band.low, r.band.high) if r.band else None) for r in readings}


def series_list_page(
    visit: Visit, text: str, suite: str | None, state: str | None, finding: int | None, paging: Paging
) -> Page | None:
    """`state` may also be "too noisy"."""
    scope = visit.scope
    chosen = with_news(scope, pages_findings.described(scope, [finding])) if finding else []
    if finding and not chosen:
        return None
    readings, states = pages_series.search(
        scope, text=text, suite=suite, state=state, finding=finding, most=paging.size, skip=paging.skip
    )
    judged = {name: states[name] for name in pages_series.STATES if name in states}
    values = {
        "readings": readings,
        "sparks": sparklines(scope, readings),
        "states": judged,
        "lapses": pages_series.LAPSES,
        "pieces": _pieces,
        "noisy": states.get(pages_series.TOO_NOISY, 0),
        "total": states.get(state, 0) if state else sum(judged.values()),
        "cards": findings.cards(scope, chosen),
        "suites": scope.suites,
        "paging": paging,
    }
    return Page("series_list.html", values)


def _pieces(name: str) -> list[str]:
    """Where a name that is too long for a phone may wrap: after its punctuation."""
    return _PIECE.findall(name) if len(name) > _PHONE_LETTERS else [name]


def series_page(visit: Visit, series_id: int, view: View) -> Page | None:
    scope = visit.scope
    series = next(iter(pages_series.search(scope, ids=[series_id])[0]), None)
    if series is None:
        return None
    siblings = sorted(
        pages_series.siblings(scope, series), key=lambda s: naturally(site_name(s.target, s.host))
    )
    # What the same host measured on other hardware is the same story, so it is always drawn.
    rebuilt = [s for s in siblings if (s.target, s.host) == (series.target, series.host)]
    others = [s for s in siblings if s not in rebuilt]
    overlaid = [s for s in others if "all" in view.overlay or str(s.id) in view.overlay]
    points = pages_series.points(scope, [series.id, *(s.id for s in rebuilt)], _MOST_POINTS)
    own, here = points[series.id], sorted(point for some in points.values() for point in some)
    most = min(_MOST_POINTS, max(10, _MOST_OVERLAID_POINTS // max(1, len(overlaid))))
    points |= pages_series.points(scope, [s.id for s in overlaid], most)
    verdicts = pages_series.verdicts(scope, series, own[0].measured_at)
    found = sorted(
        with_news(scope, pages_findings.of_series(scope, series.id)), key=lambda f: f.first_at, reverse=True
    )
    changes = [finding for finding in found if finding.kind in _CHANGE_POINTS]
    parts = pages_findings.changes(scope, changes, 1, [series.id])
    events = _events(scope, here)
    names = _names([Sibling(series.id, series.target, series.host, series.kind), *siblings])
    colours = {s.id: colour(place) for place, s in enumerate([*rebuilt, *overlaid], 1)}
    lines = [_line(names[series.id], 0, [p for p in own if p.baseline], verdicts)]
    lines += [_line(names[s], c, [p for p in points[s] if p.baseline], {}) for s, c in colours.items()]
    lines += [_line("experiment, outside the baseline", 0, [p for p in own if not p.baseline], {})]
    chart = Chart(
        series.metric,
        "time",
        line(series.unit or "", 24),
        [each for each in lines if each.x],
        y_label=line(series.unit or series.metric, 30)
        + f" ({series.better} is better)" * bool(series.better),
        baseline=_stretches(verdicts),
        marks=[
            *(_change_mark(f, part.size) for f in changes for part in parts[f.id]),
            *map(_set_up_mark, events),
        ],
        view=view.zoom or _window(here, view.days, series.change_at),
        exact=view.zoom is not None,
        from_zero=view.from_zero,
    )
    values = {
        "series": series,
        "chart": chart,
        "better": direction(series.better),
        "names": names,
        "colours": colours,
        "rebuilt": rebuilt,
        "hardware": _hardware_changes(scope, series) if rebuilt else [],
        "has_lapsed": series.state in pages_series.LAPSES,
        "lapse_id": pages_series.lapse(scope, series) if series.state in pages_series.LAPSES else None,
        "others": others,
        "overlaid": [str(s.id) for s in overlaid],
        "open_cards": findings.cards(
            scope, findings.ordered([f for f in found if f.state == "open"]), series=[series.id]
        ),
        "past_cards": [
            findings.cards(scope, [past], past.first_at + _AFTERMATH, [series.id])[0]
            for past in [f for f in changes if f.state != "open"][:_RUNS_LISTED]
        ],
        "events": events[::-1],
        "latest": [(point, verdicts.get(point.measured_at)) for point in own[: -_RUNS_LISTED - 1 : -1]],
        "days": None if view.zoom else _USUAL_DAYS if view.days is None else view.days,
        "from_zero": view.from_zero,
    }
    return Page("series.html", values)


def _hardware_changes(scope: Scope, series: Reading) -> list[HardwareChange]:
    """The one with which it began or ended."""
    return [
        replace(change, levels=[each])
        for change in hardware_changes(
            scope.connection, [series.suite], hidden=scope.hidden, case=series.case
        )
        for each in change.levels
        if series.id in (each.series_id, each.old_series_id)
    ]


def _names(series: Sequence[Sibling]) -> dict[int, str]:
    places = [site_name(each.target, each.host) for each in series]
    return {
        each.id: line(f"{place} ({each.kind})" if places.count(place) > 1 else place, 80)
        for each, place in zip(series, places, strict=True)
    }


def _line(
    name: str, place: int | None, points: Sequence[DatedPoint], verdicts: Mapping[datetime, VerdictRow]
) -> Line:
    def note(point: DatedPoint) -> str:
        verdict = verdicts.get(point.measured_at)
        commit = [point.revision_tag and line(point.revision_tag, 60), point.revision and point.revision[:10]]
        # A backfill's builds are named by their commits.
        parts = [None if point.build in commit else f"build {point.build[:60]}", *commit]
        parts += [verdict.state, "disturbed" * verdict.disturbed] if verdict else []
        return " · ".join(filter(None, parts))

    is_experiment = bool(points) and not points[0].baseline
    return Line(
        name,
        place,
        [point.measured_at.timestamp() for point in points],
        [point.value for point in points],
        [point.low for point in points],
        [point.high for point in points],
        [point.execution_id for point in points],
        [note(point) for point in points],
        labels=[commit_name(point.revision, point.revision_tag) for point in points] if place == 0 else (),
        joined=not is_experiment,
        hollow=is_experiment,
    )


def _stretches(verdicts: Mapping[datetime, VerdictRow]) -> list[BandStretch]:
    """Each night's band reaches half way to its neighbours."""
    times = [at.timestamp() for at in verdicts]
    edges = [(a + b) / 2 for a, b in zip([*times[:1], *times], [*times, *times[-1:]], strict=True)]
    stretches = []
    for band, same in groupby(enumerate(verdicts.values()), key=lambda entry: entry[1].band):
        places = [place for place, _ in same]
        if band:
            stretches.append(BandStretch(edges[places[0]], edges[places[-1] + 1], *band))
    return stretches


def _events(scope: Scope, points: Sequence[DatedPoint]) -> list[Event]:
    times = {point.execution_id: point.measured_at for point in points}
    events = []
    known: dict[str, str] = {}
    for execution_id, facts in pages_series.set_ups(scope, list(times)):
        now = set_up.described(facts)
        if changes := set_up.changes(known, now):
            events.append(Event(times[execution_id], execution_id, changes))
        known |= now
    return events


def _set_up_mark(event: Event) -> Mark:
    text = "; ".join(f"{name} {change}" for name, change in event.changes.items())
    label = text if len(text) <= _LABEL_LETTERS else ", ".join(event.changes)
    return Mark(event.at.timestamp(), line(label, _LABEL_LETTERS), line(text), "muted")


def _change_mark(finding: FindingRow, size: float | None) -> Mark:
    name, tone = findings.kind_of(finding)
    label = name.lower() + (f" {percent(size)}" if size is not None else "")
    return Mark(finding.first_at.timestamp(), label, label, tone)


def _window(
    points: Sequence[DatedPoint], days: int | None, change_at: datetime | None
) -> tuple[float, float] | None:
    """Counted back from the last point. With no choice made, it is wide enough for an open change and 20 points."""
    first, last = points[0].measured_at.timestamp(), points[-1].measured_at.timestamp()
    start = last - (days or _USUAL_DAYS) * _DAY_S
    if days is None:  # Backfilled releases lie months apart.
        start = min(start, points[-_USUAL_POINTS:][0].measured_at.timestamp())
    if days is None and change_at:
        start = min(start, change_at.timestamp() - 14 * _DAY_S)
    return (start, last) if days != 0 and start > first else None
