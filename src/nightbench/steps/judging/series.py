"""Judges each series of a run against its stored history."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import cast

from pydantic import TypeAdapter

from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.store import verdicts
from nightbench.store.verdicts import History, Measured, Verdict, night_of, start_of
from nightbench.tabular.units import convert
from nightbench.verdict.baseline import RECENT
from nightbench.verdict.nightly import judge_night
from nightbench.verdict.nights import Judgement, Memory, Night
from nightbench.verdict.noise import SuiteNoise, learn_suite_noise
from nightbench.verdict.segments import WINDOW

_SERIES_AT_ONCE = 250
_SERIES_THAT_TEACH = 1000
_MEMORY = TypeAdapter(Memory)

ByNight = dict[int, list[float]]


def learn_noise(judged: JudgedRun) -> SuiteNoise:
    connection, before, ids = judged.connection, judged.record.started_at, [one.id for one in judged.series]
    ids = random.Random(0).sample(ids, min(len(ids), _SERIES_THAT_TEACH))
    remeasured = verdicts.remeasurements(connection, judged.record, ids, WINDOW)
    histories = verdicts.histories(connection, ids, before, RECENT)
    repeats = verdicts.repeats(connection, ids, before, RECENT)
    return learn_suite_noise(_nights(histories[n], repeats.get(n, {}), remeasured.get(n, {})) for n in ids)


def judge_series(
    judged: JudgedRun, series: Sequence[Measured], disturbed: Collection[int], noise: SuiteNoise | None
) -> Iterator[Verdict]:
    """`disturbed` holds ids of executions. A run with other variables than its baseline has no `noise`."""
    if noise is None:
        reason = "the run has other variables than its baseline"
        for one in series:
            yield Verdict(one.id, one.execution_id, one.value, one.unit, "not judged", reason, False)
        return
    judge = _Judge(judged, series, disturbed, noise)
    for start in range(0, len(series), _SERIES_AT_ONCE):
        yield from judge.batch(series[start : start + _SERIES_AT_ONCE])


class _Judge:
    def __init__(
        self, judged: JudgedRun, series: Sequence[Measured], disturbed: Collection[int], noise: SuiteNoise
    ) -> None:
        self._judged, self._disturbed, self._noise = judged, disturbed, noise
        self._connection, self._before = judged.connection, judged.record.started_at
        ids = [one.id for one in series]
        self._remeasured = verdicts.remeasurements(self._connection, judged.record, ids, WINDOW)

    def batch(self, series: Sequence[Measured]) -> Iterator[Verdict]:
        histories = verdicts.histories(self._connection, [one.id for one in series], self._before, WINDOW)
        judged = {one.id: self._judge(one, histories[one.id], {}) for one in series}
        # Past repeats only weigh a night that is out of line, so they are read for those few alone.
        doubtful = [one for one in series if judged[one.id].confirmation or judged[one.id].state == "suspect"]
        if doubtful:
            repeats = verdicts.repeats(self._connection, [one.id for one in doubtful], self._before, RECENT)
            judged |= {
                one.id: self._judge(one, histories[one.id], repeats[one.id])
                for one in doubtful
                if one.id in repeats
            }
        for one in series:
            yield _verdict(one, judged[one.id], one.execution_id in self._disturbed)

    def _judge(self, one: Measured, history: History, repeats: ByNight) -> Judgement:
        judged = self._judged
        point = Night(
            night_of(self._before),
            one.value,
            one.execution_id in self._disturbed,
            judged.repeats(one),
            judged.medians(one, judged.later(one, "confirm")),
        )
        return judge_night(
            _nights(history, repeats, self._remeasured.get(one.id, {})),
            point,
            better=one.better,
            min_change=one.min_change,
            memory=_memory(history, one.unit),
            suite=self._noise,
        )


def _nights(history: History, repeats: ByNight, remeasured: ByNight) -> list[Night]:
    # Nearly all of a suite's millions of nights are plain, and this makes them without running Python for each.
    plain = zip(history.nights, history.values, repeat(False), repeat(()), repeat(()))
    nights = cast(list[Night], list(map(tuple.__new__, repeat(Night), plain)))
    if special := {*history.disturbed, *repeats, *remeasured}:
        for at, night in enumerate(history.nights):
            if night in special:
                extras = (night in history.disturbed, repeats.get(night, ()), remeasured.get(night, ()))
                nights[at] = Night(night, history.values[at], *extras)
    return nights


def _memory(history: History, unit: str | None) -> Memory:
    memory = _MEMORY.validate_json(history.memory) if history.memory else Memory()
    if history.accepted_from is not None:
        latest = max(history.accepted_from, memory.baseline_from or history.accepted_from)
        memory = replace(memory, baseline_from=latest)
    factor = convert(1.0, history.memory_unit, unit) if history.memory_unit and unit else None
    if memory.open and factor and factor != 1:
        memory = replace(memory, open=memory.open.scaled(factor))
    return memory


def _verdict(one: Measured, judged: Judgement, disturbed: bool) -> Verdict:
    verdict = Verdict(
        one.id,
        one.execution_id,
        one.value,
        one.unit,
        judged.state,
        judged.reason,
        disturbed,
        judged.confirmation,
        judged.remeasure,
        judged.recovered is not None,
        memory=None if judged.memory == Memory() else _MEMORY.dump_json(judged.memory),
    )
    if band := judged.baseline:
        verdict = verdict._replace(level=band.level, low=band.low, high=band.high, noise=band.noise)
    if change := judged.change:
        verdict = verdict._replace(
            change_at=start_of(change.index),
            before=change.before,
            after=change.after,
            size=change.size,
            size_low=change.size_low,
            size_high=change.size_high,
        )
    return verdict
