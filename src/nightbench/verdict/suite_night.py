"""One night of a whole suite. The task `judge` and `nightbench replay` both come through here."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from nightbench.run.series import Sensitivity
from nightbench.tabular.units import Better
from nightbench.verdict.nightly import judge_night, least_step, present_nights
from nightbench.verdict.nights import ByNight, History, Judgement, Memory
from nightbench.verdict.noise import SuiteNoise, learn_suite_noise
from nightbench.verdict.pairs import Paired
from nightbench.verdict.scale import worse_sign
from nightbench.verdict.segments import MIN_SEGMENT
from nightbench.verdict.sensitivity import sensitivity
from nightbench.verdict.shared_shift import SharedShift, shared_shift

_SERIES_THAT_TEACH = 1000
_LEAST_SAMPLE = 5
_SAMPLE_SHARE = 0.1

Repeats = Callable[[Sequence[int]], Mapping[int, ByNight]]
"""Those of these series' last 60 nights. They are many and seldom needed, so they are fetched on demand."""


class Watched(NamedTuple):
    """A series that was measured tonight."""

    site: Hashable
    history: History
    better: Better
    min_change: float | None
    """None unless the metric sets its own."""
    memory: Memory


class SuiteNight:
    def __init__(self, series: Mapping[int, Watched], repeats: Repeats) -> None:
        self._series, self._repeats = series, repeats
        self._shared: dict[Hashable, SharedShift | None] = {}

    def judge(self) -> dict[int, Judgement]:
        again = self._with_repeats([n for n, one in self._series.items() if _was_remeasured(one.history)])
        return {number: self._judged(number, again.get(number)) for number in self._series}

    def proven(self, number: int, proof: Paired) -> Judgement:
        """Of a series whose `unproven` step these pairs have shown."""
        again = self._with_repeats([number] if _was_remeasured(self._series[number].history) else [])
        return self._judged(number, again.get(number), proof)

    def least_step(self, number: int) -> float:
        return least_step(self._series[number].min_change)

    def _judged(self, number: int, with_repeats: History | None, proof: Paired | None = None) -> Judgement:
        one = self._series[number]
        return judge_night(
            with_repeats or one.history,
            better=one.better,
            min_change=one.min_change,
            memory=one.memory,
            noise=self._noise if with_repeats else None,
            shared=self._shared_at(one.site),
            proof=proof,
        )

    def sensitivities(self, judged: Mapping[int, Judgement]) -> dict[int, Sensitivity]:
        """Of the series that have a baseline, for the nights to come."""
        found = {
            n: self._sensitivity(n, each, self._series[n].history)
            for n, each in judged.items()
            if each.baseline
        }
        # Advice goes by the repeats.
        noisy = self._with_repeats([number for number, each in found.items() if each.advice])
        return found | {
            number: self._sensitivity(number, judged[number], each) for number, each in noisy.items()
        }

    def _sensitivity(self, number: int, judged: Judgement, history: History) -> Sensitivity:
        one = self._series[number]
        worse = worse_sign(one.better)
        nights = present_nights(history, judged.memory, worse)
        return sensitivity(nights, worse, least_step(one.min_change), self._shared_at(one.site))

    @cached_property
    def _noise(self) -> SuiteNoise:
        ids = list(self._series)[:: math.ceil(len(self._series) / _SERIES_THAT_TEACH)]
        return learn_suite_noise(
            present_nights(history, self._series[number].memory, worse_sign(self._series[number].better))
            for number, history in self._with_repeats(ids).items()
        )

    def _with_repeats(self, ids: Sequence[int]) -> dict[int, History]:
        found = self._repeats(ids) if ids else {}
        return {
            number: self._series[number].history._replace(repeats=found.get(number, {})) for number in ids
        }

    def _shared_at(self, site: Hashable) -> SharedShift | None:
        if site not in self._shared:
            there = (one for one in self._series.values() if one.site == site)
            self._shared[site] = shared_shift([(one.history, worse_sign(one.better)) for one in there])
        return self._shared[site]


def _was_remeasured(history: History) -> bool:
    return bool(history.remeasured) and any(
        n in history.remeasured for n in history.numbers[-MIN_SEGMENT:].tolist()
    )


class Doubt(NamedTuple):
    """What the choice of series to measure again needs to know of each judged series."""

    site: Hashable
    judged: Judgement
    value: float
    better: Better
    has_begun: bool = False
    """It was measured again tonight."""
    quarantined: bool = False

    def is_confirmed(self) -> bool:
        return any(each.news or each.kind == "recovery" for each in self.judged.notices)

    def urgency(self) -> tuple[bool, bool, float]:
        """What may fail the run goes first, by its distance from the baseline."""
        doubted = next((each for each in self.judged.notices if each.kind == "suspect"), None)
        if doubted is None:  # it may have recovered
            return self.quarantined, False, 0.0
        shift = self.value - doubted.change.before
        return self.quarantined, worse_sign(self.better) * shift <= 0, -abs(shift) / (doubted.noise or 1)


def to_measure_again(series: Mapping[int, Doubt]) -> list[int]:
    """The most urgent first. A bad night puts much of a host in doubt, so a sample must confirm it before all do."""
    sites: dict[Hashable, dict[int, Doubt]] = {}
    for number, each in series.items():
        sites.setdefault(each.site, {})[number] = each
    chosen = []
    for there in sites.values():
        begun = [each for each in there.values() if each.has_begun]
        room = max(_LEAST_SAMPLE, int(_SAMPLE_SHARE * len(there))) - len(begun)
        asking = sorted(
            (n for n, each in there.items() if each.judged.remeasure), key=lambda n: there[n].urgency()
        )
        waiting = [number for number in asking if not there[number].has_begun]
        left_out = set() if any(each.is_confirmed() for each in begun) else set(waiting[max(room, 0) :])
        chosen += [number for number in asking if number not in left_out]
    return sorted(chosen, key=lambda number: series[number].urgency())
