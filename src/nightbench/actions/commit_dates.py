"""Dates a backfill's runs by their commits, such that trends and verdicts see them in commit order."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from nightbench.steps.source import Commit

_STEP = timedelta(seconds=1)
_SQUEEZED_STEP = timedelta(milliseconds=1)
_TICK = timedelta(microseconds=1)
_SHORTEST_HASH = 7


def dates_of(
    history: Sequence[Commit], stored: Iterable[tuple[str | None, datetime]], now: datetime
) -> dict[str, datetime]:
    """By revision. `history` has parents first, and `stored` the revision and start of the baseline's runs.

    Each date lies after the runs of earlier commits, and before those of later ones and `now`. No two are alike,
    since only one point of a moment is judged. Commits that are not measured get a place too, for a later backfill.
    """
    taken: set[datetime] = set()
    by_start: dict[str, list[tuple[str, datetime]]] = {}
    for revision, at in stored:
        taken.add(at)
        by_start.setdefault((revision or "")[:_SHORTEST_HASH], []).append((revision or "", at))
    runs = [
        [
            at
            for revision, at in by_start.get(each.revision[:_SHORTEST_HASH], ())
            if each.revision.startswith(revision)
        ]
        for each in history
    ]
    credible = _in_order([each.committed_at for each in history], now.timestamp())
    earliest: list[datetime | None] = []
    floor: datetime | None = None
    for place, (commit, own) in enumerate(zip(history, runs, strict=True)):
        dated = [datetime.fromtimestamp(commit.committed_at, UTC)] if place in credible else []
        earliest.append(max([*dated, floor + _STEP] if floor else dated, default=None))
        floor = max(filter(None, [floor, *(own or earliest[-1:])]), default=None)
    dates, ceiling = {}, now
    for commit, wanted, own in reversed(list(zip(history, earliest, runs, strict=True))):
        at = min(wanted or ceiling - _STEP, ceiling - _SQUEEZED_STEP, *own)
        ceiling = at
        while at in taken:
            at += _TICK
        dates[commit.revision] = at
    return dates


def _in_order(times: Sequence[int], latest: float) -> set[int]:
    """The places of the most times that never fall. One wrong clock must not move all the commits after it."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for place, time in enumerate(times):
        if 0 < time <= latest:
            length = bisect_right(ends, time, key=times.__getitem__)
            before[place] = ends[length - 1] if length else None
            ends[length : length + 1] = [place]
    found, last = set(), ends[-1] if ends else None
    while last is not None:
        found.add(last)
        last = before[last]
    return found
