"""The scale on which measurements are compared, and which way is worse."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nightbench.errors import NightbenchError
from nightbench.tabular.units import Better

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
MAD_TO_SD = 1.4826
LEAST_NOISE = 1e-7
"""Stands in for a spread of zero: far above rounding error, far below any change worth raising."""
_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class Scale:
    """Logarithms, since noise grows with the level; linear once a value is zero or negative."""

    unit: float | None
    """The largest magnitude, which keeps squares from overflowing; None for logarithms."""

    @classmethod
    def of(cls, values: ArrayLike) -> "Scale":
        numbers = np.asarray(values, dtype=float)
        return cls(None if numbers.min() > 0 else float(np.abs(numbers).max()) or 1.0)

    def levels(self, values: ArrayLike) -> Floats:
        numbers = np.asarray(values, dtype=float)
        return np.asarray(np.log(numbers) if self.unit is None else numbers / self.unit)

    def level(self, value: float) -> float:
        return math.log(value) if self.unit is None else value / self.unit

    def value(self, level: float) -> float:
        return math.exp(min(level, _LARGEST_EXPONENT)) if self.unit is None else float(level * self.unit)

    def size(self, level: float, shift: float) -> float | None:
        """A shift as a share of the level it starts from; None from zero, which has no shares."""
        if self.unit is None:
            return math.expm1(min(shift, _LARGEST_EXPONENT))
        return float(shift / abs(level)) if abs(level) > 1e-12 else None

    def matters(self, level: float, shift: float, min_change: float) -> bool:
        size = self.size(level, shift)
        # The allowance lets a change of exactly min_change through despite rounding.
        return abs(shift) > LEAST_NOISE and (size is None or abs(size) >= min_change * (1 - 1e-9))


def worse_sign(better: Better) -> int:
    """+1 when a rise is worse, -1 when a fall is, 0 when unknown."""
    if better not in ("higher", "lower", None):
        raise NightbenchError(f'better is {better!r}; use "higher" or "lower", or leave it out')
    return {"lower": 1, "higher": -1, None: 0}[better]


def check_min_change(min_change: float) -> None:
    if not 0 <= min_change < math.inf:
        raise NightbenchError(f"min_change is {min_change}; give a share of 0 or more, such as 0.01 for 1%")


def finite(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def median(values: Floats | list[float]) -> float:
    """Ten times quicker than numpy's on the short arrays that are judged by the thousand."""
    ordered = sorted(values if isinstance(values, list) else values.tolist())
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def median_variance(count: int) -> float:
    """Variance of the median of `count` normal values of variance 1."""
    exact = (1.0, 0.5, 0.449, 0.298, 0.287, 0.215, 0.210, 0.168)
    return exact[count - 1] if count <= len(exact) else math.pi / (2 * count + 1 + (count + 1) % 2)
