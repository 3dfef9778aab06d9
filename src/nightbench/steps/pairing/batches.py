"""How many pairs the next round holds, and in which order."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from nightbench.run.gates import Side
from nightbench.steps.pairing.cases import PairedCase
from nightbench.steps.planning import Wanted

_USUAL_BATCH = 12
_LEAST_BATCH = 2
# A round costs a second or two and any wait in a queue, so it measures for much longer than that.
_ROUND_S, _PER_QUEUED_S = 60.0, 5
_COIN = random.SystemRandom()


@dataclass(frozen=True)
class Ask:
    """A case that needs more pairs."""

    wanted: Wanted
    base: str | None
    head: str | None
    """With `base`, the commits."""
    so_far: PairedCase
    fewest: int
    """That could prove anything."""
    pair_s: float | None = None
    """A guess, for while none has run."""


def next_pairs(asks: Sequence[Ask], deadline: float) -> list[Wanted]:
    """For one target. The cases take turns too, so that each has as many pairs when the time ends."""
    batches = []
    for ask in asks:
        neighbours = [each for each in asks if each.wanted.host == ask.wanted.host]
        batches.append([_pair(ask) for _ in range(_count(ask, neighbours, deadline - time.time()))])
    return [each for turn in zip_longest(*batches, fillvalue=()) for pair in turn for each in pair]


def _pair_s(ask: Ask) -> float:
    return ask.so_far.pair_s() or ask.pair_s or 0.0


def _count(ask: Ask, neighbours: Sequence[Ask], left_s: float) -> int:
    done, turn_s = len(ask.so_far.pairs), max(sum(map(_pair_s, neighbours)), 1e-3)
    if left_s <= _pair_s(ask):
        return 0
    queued_s = max((each.queued_s or 0 for each in ask.so_far.executions), default=0)
    worthwhile = max(_LEAST_BATCH, int((_ROUND_S + _PER_QUEUED_S * queued_s) / turn_s))
    # One more than the fewest, so that a slightly doubtful pair does not cost a round.
    count = ask.fewest + 1 - done if done < ask.fewest else min(worthwhile, max(_USUAL_BATCH, done))
    return min(count, max(1, int(left_s / turn_s)))


def _pair(ask: Ask) -> list[Wanted]:
    sides: list[tuple[Side, str | None]] = [("base", ask.base), ("head", ask.head)]
    _COIN.shuffle(sides)
    return [replace(ask.wanted, side=side, revision=revision) for side, revision in sides]
