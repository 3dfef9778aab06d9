"""A replayed history as one page that opens offline: its findings, and each series drawn with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nightbench.presentation import palette
from nightbench.presentation.findings import title_of
from nightbench.presentation.wording import number, percent
from nightbench.report.rendering import render
from nightbench.report.replay import Replayed
from nightbench.verdict.nights import Notice
from nightbench.verdict.replay import Event

MOST_CHARTS = 500
_WIDTH, _HEIGHT = 560, 110
_OUTLIERS = 0.01
_COLOURS = {"regression": palette.VERMILION, "improvement": palette.GREEN, "recovery": palette.GREEN}


@dataclass
class _Finding:
    id: int
    kind: str
    night: int
    notices: dict[int, Notice] = field(default_factory=dict)
    """By series, largest first."""
    title: str = ""
    recovered: set[int] = field(default_factory=set)
    returned: set[int] = field(default_factory=set)
    """Nights."""

    @property
    def first(self) -> int:
        return Counter(each.change.index for each in self.notices.values()).most_common(1)[0][0]


class _Mark(NamedTuple):
    began_x: float
    said_x: float
    row: int
    colour: str
    label: str
    title: str
    finding: int


class _Chart(NamedTuple):
    series: int
    dots: str
    beyond: str
    """The few values that would flatten all others, held at the edge."""
    low: str
    high: str
    is_log: bool
    marks: Sequence[_Mark]


def replay_page(replayed: Replayed, title: str) -> str:
    events: dict[int, list[tuple[int, Event]]] = {series: [] for series in range(len(replayed.series))}
    for night, event in replayed.events:
        events[event.series].append((night, event))

    def importance(series: int) -> tuple[float, int]:
        sizes = [e.notice.change.size for _, e in events[series] if e.notice.kind == "regression"]
        return -max((np.inf if size is None else abs(size) for size in sizes), default=0), -len(
            events[series]
        )

    drawn = sorted(events, key=importance)[:MOST_CHARTS]
    return render(
        "replay.html",
        title=title,
        replayed=replayed,
        findings=_findings(replayed),
        charts=[_chart(replayed, series, events[series]) for series in drawn],
        drawn=set(drawn),
        noisy={series: each for series, each in replayed.sensitivities.items() if each.advice},
        night=lambda index: _night(replayed, index),
        width=_WIDTH,
        height=_HEIGHT,
        palette=palette,
    )


def _night(replayed: Replayed, index: int) -> str:
    label = replayed.labels.get(index)
    return f"{label.started_at:%Y-%m-%d} (run {index})" if label else f"run {index}"


def _findings(replayed: Replayed) -> list[_Finding]:
    found: dict[int, _Finding] = {}
    for night, event in replayed.events:
        finding = found.setdefault(event.finding, _Finding(event.finding, event.notice.kind, night))
        if event.notice.kind == "recovery":
            finding.recovered.add(event.series)
        elif event.notice.news == "back":
            finding.recovered.discard(event.series)
            finding.returned.add(night)
        else:
            finding.notices[event.series] = event.notice
    for each in found.values():
        each.notices = dict(
            sorted(each.notices.items(), key=lambda entry: -abs(entry[1].change.size or np.inf))
        )
        measured = (
            one for one in replayed.series if one.history.numbers[0] <= each.night <= one.history.numbers[-1]
        )
        sites = Counter(one.site for one in measured)
        each.title = title_of(
            each.kind, [replayed.part(n, notice.change) for n, notice in each.notices.items()], sites
        )
    return list(found.values())


def _chart(replayed: Replayed, series: int, events: Sequence[tuple[int, Event]]) -> _Chart:
    history, nights = replayed.series[series].history, np.array(replayed.nights)
    levels = [level for _, e in events for level in (e.notice.change.before, e.notice.change.after)]
    ends = [*np.quantile(history.values, (_OUTLIERS, 1 - _OUTLIERS), method="nearest").tolist(), *levels]
    low, high = min(ends), max(ends)
    is_log = low > 0 and high > 4 * low

    def x_of(index: int) -> float:
        return round(float(nights.searchsorted(index)) / max(len(nights) - 1, 1) * _WIDTH, 1)

    held = np.clip(history.values, low, high)
    heights = np.log(held / low) / np.log(high / low) if is_log else (held - low) / (high - low or 1)
    dots = [
        f"M{x_of(index):g} {(1 - (height if high > low else 0.5)) * _HEIGHT:.1f}h0"
        for index, height in zip(history.numbers.tolist(), heights.tolist(), strict=True)
    ]
    inside = (held == history.values).tolist()
    marks = []
    for place, (night, event) in enumerate(events):
        notice, size = event.notice, event.notice.change.size
        began = (
            night
            if notice.kind == "recovery"
            else notice.change.index
            if notice.since is None
            else notice.since
        )
        label = "recovered" if notice.kind == "recovery" else "from 0" if size is None else percent(size)
        said = f"Since {_night(replayed, began)}, said on {_night(replayed, night)}"
        colour = _COLOURS.get(notice.kind, palette.ORANGE)
        marks.append(_Mark(x_of(began), x_of(night), place % 3, colour, label, said, event.finding))
    return _Chart(
        series,
        "".join(dot for dot, is_inside in zip(dots, inside, strict=True) if is_inside),
        "".join(dot for dot, is_inside in zip(dots, inside, strict=True) if not is_inside),
        number(low),
        number(high),
        is_log,
        marks,
    )
