"""From the verdicts on single series to findings: changes of one kind that began with the same run."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from nightbench.run.findings import SeriesChange
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.store.circumstances import around
from nightbench.store.findings import Key, OpenPart
from nightbench.store.verdicts import Measured, Verdict
from nightbench.verdict.peers import DEFAULT_MIN_GAP, MIN_PEERS, find_outliers

_KINDS = {
    "regressed": "regression",
    "improved": "improvement",
    "changed": "change",
    "drifting": "drift",
    "suspect": "suspect",
}
_DATED = ("regression", "improvement", "change")
"""Their first run never moves. The others keep the one that they were first raised with."""
_GPU_KEYS = ("gpu", "device")
"""Labels and parameters that tell one GPU of a host from another."""


@dataclass(frozen=True)
class Detection:
    kind: str
    series: Measured
    began_at: datetime
    part: SeriesChange
    peers: Sequence[Measured] = ()
    """For an outlier, some of those that are in line."""


@dataclass(frozen=True)
class FindingGroup:
    key: Key
    first_at: datetime
    detections: Sequence[Detection]
    """Largest first."""
    new: bool


def detections_of(judged: JudgedRun, verdicts: Mapping[int, Verdict]) -> Iterator[Detection]:
    for one in judged.series:
        verdict = verdicts.get(one.id)
        if verdict and verdict.change_at and verdict.before is not None and verdict.after is not None:
            low, high = verdict.size_low, verdict.size_high
            interval = None if low is None or high is None else (low, high)
            part = part_of(one, verdict.before, verdict.after, verdict.size, interval, verdict.noise)
            yield Detection(_KINDS[verdict.state], one, verdict.change_at, part)
        elif verdict and verdict.confirmation == "did not reproduce" and verdict.level is not None:
            size = (one.value - verdict.level) / abs(verdict.level) if verdict.level else None
            part = part_of(one, verdict.level, one.value, size)
            yield Detection("not_reproduced", one, judged.record.started_at, part)
    yield from _outliers(judged)


def part_of(
    one: Measured,
    before: float,
    after: float,
    size: float | None,
    interval: tuple[float, float] | None = None,
    noise: float | None = None,
) -> SeriesChange:
    names = (one.target, one.host, one.case, one.metric, one.labels, one.unit, one.better)
    return SeriesChange(one.id, *names, before, after, size, interval, one.benchmark, noise)


def _outliers(judged: JudgedRun) -> Iterator[Detection]:
    alike: dict[object, list[Measured]] = {}
    for one in judged.series:
        execution = judged.standing[one.place]
        test = one.case.removeprefix(execution.planned_case) if execution.planned_case else ""
        labels = json.loads(one.labels) if one.labels != "{}" else {}
        if one.kind:  # unknown hardware has no peers
            key = (one.benchmark, test, one.metric, one.kind, _but_gpu(execution.params), _but_gpu(labels))
            alike.setdefault(key, []).append(one)
    for peers in (peers for peers in alike.values() if len(peers) >= MIN_PEERS):
        found = find_outliers(
            {one: judged.repeats(one) for one in peers},
            better=peers[0].better,
            min_gap=max(DEFAULT_MIN_GAP, peers[0].min_change),
        )
        named = {outlier.peer for outlier in found}
        in_line = [one for one in peers if one not in named]
        for outlier in found:
            part = part_of(outlier.peer, outlier.typical, outlier.value, outlier.size)
            yield Detection("outlier", outlier.peer, judged.record.started_at, part, in_line[:7])


def _but_gpu(names: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """`gpu=1` and `device=cuda:1` are peers of `gpu=0` and `device=cuda:0`, but not of `device=cpu`."""
    return tuple(sorted((k, v.rstrip("0123456789") if k in _GPU_KEYS else v) for k, v in names.items()))


def grouped(
    judged: JudgedRun, detections: Sequence[Detection], earlier: Sequence[OpenPart]
) -> list[FindingGroup]:
    going_on = {(part.series_id, part.key.kind): part for part in earlier}
    firsts = around(
        judged.connection, judged.record.run_id, [(c.series.id, c.began_at, 0) for c in detections]
    )
    members: dict[Key, list[Detection]] = {}
    first_at: dict[Key, datetime] = {}
    for detection, first in zip(detections, firsts, strict=True):
        part = going_on.get((detection.series.id, detection.kind))
        if part and (detection.kind not in _DATED or part.first_at == detection.began_at):
            key, at = part.key, part.first_at
        else:
            key, at = Key(detection.kind, first.first_run_id or judged.record.run_id), detection.began_at
        members.setdefault(key, []).append(detection)
        first_at.setdefault(key, at)
    old = {part.key for part in earlier}
    return [
        FindingGroup(
            key, first_at[key], sorted(found, key=lambda detection: by_size(detection.part)), key not in old
        )
        for key, found in members.items()
    ]


def by_size(part: SeriesChange) -> float:
    """Sorts the largest first."""
    return -math.inf if part.size is None else -abs(part.size)
