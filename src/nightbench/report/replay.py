"""A replayed history, as a table of events and in a few sentences."""

import csv
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TextIO

from nightbench.presentation.findings import series_of
from nightbench.presentation.wording import counted, share
from nightbench.run.findings import SeriesChange
from nightbench.run.series import Sensitivity
from nightbench.tabular.formulas import as_text
from nightbench.verdict.changes import Change
from nightbench.verdict.replay import Event, Recorded
from nightbench.verdict.segments import MIN_SEGMENT

_COLUMNS = (
    *("index", "finding", "event", "series", "first_index", "news", "before", "after"),
    *("size", "size_low", "size_high", "time", "first_time", "first_revision"),
)


class Named(NamedTuple):
    """A series that has only a name has it as its case."""

    target: str
    host: str
    case: str
    metric: str
    labels: str
    unit: str | None


class RunLabel(NamedTuple):
    started_at: datetime
    revision: str | None


@dataclass
class Replayed:
    names: Sequence[Named]
    series: Sequence[Recorded]
    labels: Mapping[int, RunLabel]
    """By night, where the file has times."""
    nights: list[int] = field(default_factory=list)
    events: list[tuple[int, Event]] = field(default_factory=list)
    """Each with its night."""
    remeasured: int = 0
    states: Mapping[str, int] = field(default_factory=dict)
    """With `sensitivities`, as of each series' last night."""
    sensitivities: dict[int, Sensitivity] = field(default_factory=dict)

    def part(self, series: int, change: Change) -> SeriesChange:
        better = self.series[series].better
        return SeriesChange(series, *self.names[series], better, change.before, change.after, change.size)

    def name(self, series: int) -> str:
        return series_of(SeriesChange(series, *self.names[series], None, 0, 0, None))

    def summary(self) -> list[str]:
        regressions = [(night, event) for night, event in self.events if event.notice.kind == "regression"]
        findings, red = (
            len({event.finding for _, event in regressions}),
            len({night for night, _ in regressions}),
        )
        messages = len({(night, event.finding) for night, event in regressions if event.opens})
        results, nights = sum(len(one.history.values) for one in self.series), len(self.nights)
        states = ", ".join(f"{count:,} {state}" for state, count in Counter(self.states).most_common())
        lines = [
            f"{counted(len(self.series), 'series')} over {counted(nights, 'night')}: "
            f"{counted(findings, 'regression')}, announced in {counted(messages, 'message')}.",
            f"{counted(red, 'night')} ({red / nights:.1%}) would have failed with fail_on_regression: new, and "
            f"{self.remeasured / results:.1%} of the results would have been measured again.",
            f"With nobody accepting anything, the series end as: {states}.",
        ]
        if found := self.sensitivities.values():
            sizes = [each.size for each in found if each.size and each.nights == MIN_SEGMENT]
            typically = f", typically {share(statistics.median_high(sizes))}" if sizes else ""
            noisy = sum(bool(each.advice) for each in found)
            lines.append(
                f"{counted(len(sizes), 'series')} would show a change within three nights{typically}; "
                f"too noisy to guard anything: {noisy:,}."
            )
        return lines


def write_events(replayed: Replayed, output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_COLUMNS)
    not_worse = {
        (night, e.finding) for night, e in replayed.events if not e.opens or e.notice.news != "further"
    }
    for night, event in replayed.events:
        notice, change = event.notice, event.notice.change
        first = change.index if notice.since is None else notice.since
        # The event names what is said of the finding; `news` tells its series apart.
        kind = notice.kind if (night, event.finding) in not_worse else "worse"
        numbers = (change.before, change.after, change.size, change.size_low, change.size_high)
        then, began = replayed.labels.get(night), replayed.labels.get(first)
        writer.writerow(
            [
                *(night, event.finding, kind, as_text(replayed.name(event.series)), first, notice.news),
                *("" if number is None else f"{number:.6g}" for number in numbers),
                *(label and label.started_at.isoformat() for label in (then, began)),
                as_text(began.revision or "") if began else "",
            ]
        )
