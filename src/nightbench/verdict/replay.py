"""Lives through a suite's history night by night, with nobody accepting anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from nightbench.run.series import Sensitivity
from nightbench.tabular.units import Better
from nightbench.verdict.grouping import Held, Part, first_nights
from nightbench.verdict.nights import ByNight, History, Judgement, Memory, Notice
from nightbench.verdict.segments import WINDOW
from nightbench.verdict.suite_night import Doubt, SuiteNight, Watched, to_measure_again

_NOT_TOLD = ("suspect", "not_reproduced")


class Recorded(NamedTuple):
    """A whole series, with no missing nights."""

    site: tuple[str, str]
    history: History
    better: Better
    min_change: float | None = None


class Event(NamedTuple):
    finding: int
    """Findings are counted from 1."""
    series: int
    notice: Notice
    opens: bool = False
    """It comes back, or none of the finding was open before tonight, so a regression is announced."""


@dataclass(frozen=True)
class ReplayedNight:
    number: int
    judgements: Mapping[int, Judgement]
    """By position among the series."""
    events: Sequence[Event]
    """What is said for the first time tonight."""
    remeasure: Sequence[int]
    sensitivities: Callable[[], Mapping[int, Sensitivity]]


def replay(series: Sequence[Recorded]) -> Iterator[ReplayedNight]:
    runs = np.unique(np.concatenate([one.history.numbers for one in series])).tolist()
    positions: dict[int, dict[int, int]] = {number: {} for number in runs}
    for key, one in enumerate(series):
        for position, number in enumerate(one.history.numbers.tolist()):
            positions[number][key] = position
    memories, findings = [Memory()] * len(series), _Findings()
    for count, number in enumerate(runs, 1):
        watched = {
            key: Watched(one.site, _until(one.history, at), one.better, one.min_change, memories[key])
            for key, at in positions[number].items()
            for one in [series[key]]
        }
        # Only the nights of a history are ever looked up among its repeats, so the later ones stay unseen.
        night = SuiteNight(watched, lambda ids: {key: series[key].history.repeats for key in ids})
        judged = night.judge()
        for key, judgement in judged.items():
            memories[key] = judgement.memory
        doubts = {
            key: Doubt(one.site, judged[key], float(one.history.values[-1]), one.better)
            for key, one in watched.items()
        }
        events = findings.take(judged, runs[:count])
        yield ReplayedNight(
            number, judged, events, to_measure_again(doubts), partial(night.sensitivities, judged)
        )


def _until(history: History, position: int) -> History:
    nights = slice(max(position - WINDOW, 0), position + 1)
    remeasured: ByNight = {
        n: later for n, later in history.remeasured.items() if n <= history.numbers[position]
    }
    return History(history.numbers[nights], history.values[nights], history.disturbed, remeasured)


class _Findings:
    """What the database keeps for the task `judge`."""

    def __init__(self) -> None:
        self._held: dict[Part, Held] = {}
        self._ids: dict[tuple[str, int], int] = {}

    def take(self, judged: Mapping[int, Judgement], runs: Sequence[int]) -> list[Event]:
        events, notices = [], {}
        was_open = {(each.part.kind, each.first) for each in self._held.values() if each.is_open}
        for key, judgement in judged.items():
            for notice in judgement.notices:
                if notice.kind == "recovery":
                    held = self._held[Part(key, "regression", notice.change.index)]
                    self._held[held.part] = held._replace(is_open=False)
                    events.append(Event(self._ids["regression", held.first], key, notice))
                elif notice.kind not in _NOT_TOLD:
                    notices[Part(key, notice.kind, notice.change.index)] = notice
        earlier = list(self._held.values())
        drifting = {each.part.series for each in earlier if each.part.kind == "drift"}
        self._held = {e.part: e for e in earlier if not e.is_open or e.part.series not in judged}
        for (part, notice), first in zip(
            notices.items(), first_nights(list(notices), earlier, runs), strict=True
        ):
            self._held[part] = Held(part, first)
            finding = self._ids.setdefault((part.kind, first), len(self._ids) + 1)
            if notice.news or (part.kind == "drift" and part.series not in drifting):
                events.append(
                    Event(
                        finding,
                        part.series,
                        notice,
                        notice.news == "back" or (part.kind, first) not in was_open,
                    )
                )
        return sorted(events, key=lambda event: event[:2])
