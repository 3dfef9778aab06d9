"""Judges one series on pairs of executions that ran back to back, in random order.

A coin chose each order, so between equal versions a pair is as likely to favour one as the other, whatever the
machine did. A stake that bets on one of them then grows a hundredfold with a chance of at most 1%, at any time.
"""

import bisect
import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from nightbench.run.gates import GateVerdict
from nightbench.tabular.units import Better
from nightbench.verdict.scale import MAD_TO_SD, Floats, median, worse_sign

GATE_ERROR = 0.02
"""The chance that a gate calls any unchanged series slower."""
# The stake is split. The bold part decides soon on a quiet machine, and the timid one at last on any.
_SHARES, _BETS = np.array([0.85, 0.1, 0.05]), np.array([[0.92], [0.55], [0.25]])
# A pair that is this much worse than the best so far was probably disturbed, and gets smaller bets.
_DISTURBED, _DISTURBED_BETS = 0.12, 0.55
_DOUBT = 0.25
"""Of how much worse it is. A smaller difference between its sides counts only in part."""
_ROUNDING = 1e-9
_STEP = 1e-6
_FROM_ZERO = 50.0


@cache
def fewest_pairs(error: float) -> int:
    """With fewer, nothing can be proven. The first pair has a fixed order, so nothing is bet on it."""
    return 1 + next(count for count in range(1, 100) if happens_more_often(count, 0, error))


def happens_more_often(on_head_alone: int, on_base_alone: int, error: float) -> bool:
    """Whether something is proven to, given the numbers of pairs in which it happened on one side."""
    stakes = (1 + _BETS[:, 0]) ** on_head_alone * (1 - _BETS[:, 0]) ** on_base_alone
    return bool(_SHARES @ stakes >= 1 / error)


class Paired:
    """`base` and `head` have a value for each pair, oldest first. Each claim is wrong with a chance of `error`."""

    def __init__(
        self, base: Sequence[float], head: Sequence[float], better: Better, margin: float, error: float
    ) -> None:
        self.pairs, self._error, self._worse = len(base), error, worse_sign(better)
        self._margins = {1: math.log1p(margin), -1: -math.log1p(-min(margin, 1 - _ROUNDING))}
        self.base, self.head = (median(list(side)) if side else None for side in (base, head))
        old, new = np.array(base, dtype=float), np.array(head, dtype=float)
        self._has_ratios = bool(self.pairs and (old > 0).all() and (new > 0).all())
        if self._has_ratios:
            self._shifts = np.log(new) - np.log(old)
            excess = _excess((self._worse or 1) * (np.log(new) + np.log(old)) / 2, fewest_pairs(error))
        else:
            self._shifts = np.array([_shift(*pair) for pair in zip(base, head, strict=True)])
            excess = np.zeros(self.pairs)
        self._doubts = _ROUNDING + _DOUBT * excess
        self._bets = _BETS * (_DISTURBED_BETS + (1 - _DISTURBED_BETS) / (1 + (excess / _DISTURBED) ** 4))
        self._bets[:, :1] = 0
        self._middle = median(self._shifts) if self.pairs else 0.0
        sign = 1 if self._middle > 0 else -1
        self._large = sign if abs(self._middle) >= self._margins[sign] - _ROUNDING else 0
        """The direction in which it has moved by the margin, as measured."""

    @cached_property
    def verdict(self) -> GateVerdict:
        """A change of a metric with no direction stays undecided."""
        if self._is_proven():
            return "slower" if self._large == self._worse else "faster" if self._worse else "undecided"
        feared = [self._worse] if self._worse else [1, -1]
        is_same = all(self._large != s and self._passes(-s, s * self._margins[s]) for s in feared)
        return "same" if is_same else "undecided"

    def is_settled(self) -> bool:
        """Whether more pairs would be a waste. What looks like a gain is worth some to prove it."""
        return self._is_proven() or (self.verdict == "same" and not self._large)

    def _is_proven(self) -> bool:
        return bool(self._large) and self._passes(self._large, 0)

    @property
    def size(self) -> float | None:
        """The median of head over base, less one. None unless all values are positive, or the sides are equal."""
        return math.expm1(min(self._middle, 700)) if self._has_size() else None

    @property
    def noise(self) -> float:
        """Of one execution, as a share of its value."""
        return MAD_TO_SD * median(np.abs(self._shifts - self._middle)) / math.sqrt(2)

    @cached_property
    def interval(self) -> tuple[float | None, float | None]:
        """The sizes that are not ruled out. An end is None while the pairs are too few."""
        return self._end(1), self._end(-1)

    def _has_size(self) -> bool:
        return self._has_ratios or bool(self.pairs and not self._shifts.any())

    def _end(self, sign: int) -> float | None:
        # Outwards from the middle, in steps too small to show, to where every pair would count in full.
        steps = range(int((np.abs(self._shifts - self._middle) + self._doubts).max(initial=0) / _STEP) + 2)
        out = bisect.bisect(steps, False, key=lambda n: self._passes(sign, self._middle - sign * n * _STEP))
        if not self._has_size() or out == len(steps):
            return None
        return math.expm1(min(self._middle - sign * max(0, out - 1) * _STEP, 700))

    def _passes(self, sign: int, shift: float) -> bool:
        """Whether the true shift was ever proven to be above this one, or with a `sign` of -1 below it."""
        scores: Floats = np.clip(sign * (self._shifts - shift) / self._doubts, -1, 1)
        stakes = _SHARES @ np.cumprod(1 + self._bets * scores, axis=1)
        return bool((stakes >= 1 / self._error).any())


def _excess(levels: Floats, first_look: int) -> Floats:
    """Over the best pair known by then. It does not depend on which side was slower, so the bets stay fair."""
    best = np.minimum.accumulate(levels)
    best[:first_look] = best[:first_look].min()
    return levels - best


def _shift(old: float, new: float) -> float:
    """For positive values the logarithm of their ratio. Like that, it only changes sign when they swap."""
    smaller = min(abs(old), abs(new))
    size = math.log1p(abs(new - old) / smaller) if smaller else _FROM_ZERO * (new != old)
    return math.copysign(min(size, _FROM_ZERO), new - old)
