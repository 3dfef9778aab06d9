"""Judges one series on pairs of executions that ran back to back, in random order.

A coin chose each order, so between equal versions a pair is as likely to favour one as the other, whatever the
machine did. A stake that bets on one of them then grows a hundredfold with a chance of at most 1%, at any time.
"""

import bisect
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nightbench.run.gates import GateVerdict
from nightbench.tabular.units import Better
from nightbench.verdict.scale import MAD_TO_SD, Floats, median, worse_sign

GATE_ERROR = 0.02
"""The chance that a gate calls any unchanged series slower."""
# The stake is split. The bold part decides soon on a quiet machine, and the timid one at last on any.
_SHARES, _BETS = np.array([0.7, 0.2, 0.1]), np.array([[0.85], [0.55], [0.25]])
_DOUBT = 0.25
"""Of how much slower a pair was than the best before it. A smaller difference within it is bet on less."""
_ROUNDING = 1e-9
_STEP = 1e-6
_FROM_ZERO = 50.0


def fewest_pairs(error: float) -> int:
    """With fewer, nothing can be proven."""
    return next(count for count in range(1, 100) if _SHARES @ (1 + _BETS[:, 0]) ** count >= 1 / error)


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
        self._doubts = np.full(self.pairs, _ROUNDING)
        if self._has_ratios:
            self._shifts = np.log(new) - np.log(old)
            # It does not depend on which side was slower, so the bet stays fair.
            levels = (self._worse or 1) * (np.log(new) + np.log(old)) / 2
            self._doubts += _DOUBT * (levels - np.minimum.accumulate(levels))
        else:
            self._shifts = np.array([_shift(*pair) for pair in zip(base, head, strict=True)])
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
        stakes = _SHARES @ np.cumprod(1 + _BETS * scores, axis=1)
        return bool((stakes >= 1 / self._error).any())


def _shift(old: float, new: float) -> float:
    """For positive values the logarithm of their ratio. Like that, it only changes sign when they swap."""
    smaller = min(abs(old), abs(new))
    size = math.log1p(abs(new - old) / smaller) if smaller else _FROM_ZERO * (new != old)
    return math.copysign(min(size, _FROM_ZERO), new - old)
