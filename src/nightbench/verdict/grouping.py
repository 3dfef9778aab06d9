"""Which finding each change belongs to: those of one kind that began within three runs are one event."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_NEAR = 3
_UNDATED = ("drift", "suspect", "outlier")
"""Their first run may be estimated anew each night, so they keep the finding that first held them."""


class Part(NamedTuple):
    """A series' change. Nights are numbers, as in `History`."""

    series: int
    kind: str
    began: int


class Held(NamedTuple):
    """A part of a finding from an earlier night."""

    part: Part
    first: int
    """With the kind, the finding's name."""
    is_open: bool = True
    """Or else it has recovered."""


def first_nights(parts: Sequence[Part], earlier: Sequence[Held], runs: Sequence[int]) -> list[int]:
    """The first night of each part's finding. `runs` are the suite's nights, in order."""
    known = {
        _name(each.part): each.first for each in earlier if each.is_open or each.part.kind == "regression"
    }
    firsts = {part: known[_name(part)] for part in parts if _name(part) in known}
    members: dict[tuple[str, int], set[int]] = {}
    for part, first in firsts.items():
        members.setdefault((part.kind, first), set()).add(part.series)
    # A series stands in a finding once, so a further step cannot join that of an earlier one.
    for each in earlier:
        if (each.part.kind, each.first) in members:
            members[each.part.kind, each.first].add(each.part.series)
    new = [part for part in parts if part not in firsts]
    counts = Counter((part.kind, part.began) for part in new)
    # A new finding is dated by most of its series.
    for part in sorted(new, key=lambda part: (-counts[part.kind, part.began], part.began)):
        place = bisect_left(runs, part.began)
        near = [
            (abs(bisect_left(runs, first) - place), first)
            for (kind, first), series in members.items()
            if kind == part.kind and part.series not in series
        ]
        distance, first = min(near, default=(_NEAR + 1, 0))
        if distance > _NEAR or part.kind == "not_reproduced":
            # An earlier step of this series may have joined a finding of this very night.
            free = (night for night in runs[place:] if part.series not in members.get((part.kind, night), ()))
            is_taken = part.series in members.get((part.kind, part.began), ())
            first = next(free, part.began) if is_taken else part.began
        firsts[part] = first
        members.setdefault((part.kind, firsts[part]), set()).add(part.series)
    return [firsts[part] for part in parts]


def _name(part: Part) -> Part:
    return part._replace(began=0) if part.kind in _UNDATED else part
