"""Splits a history into levels and ramps: exact penalised least squares, with the noise learnt as it goes."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from nightbench.verdict.scale import LEAST_NOISE, Floats, median

WINDOW = 365
MIN_SEGMENT = 3
MIN_RAMP = 12
_PENALTY = 4.5
_CLIP = 2.0
_RAMP_COST = 0.4
"""What a ramp's second corner costs, in penalties."""
_RAMP_CORNERS = 32
_MAX_CARRY_OVER = 0.9
_MAX_PASSES = 8


@dataclass(frozen=True)
class Move:
    """The level leaves `before` at position `start` and has reached `after` at `end`."""

    start: int
    end: int
    before: float
    after: float
    error: float
    """Standard error of after - before."""
    freedom: int

    @property
    def is_ramp(self) -> bool:
        return self.end > self.start


@dataclass(frozen=True)
class Fit:
    moves: list[Move]
    levels: Floats
    """The fitted level at every position."""


def fit_levels(levels: Floats) -> Fit:
    """Fit at most WINDOW finite levels."""
    count = len(levels)
    if count < 2 * MIN_SEGMENT:
        return Fit([], np.full(count, median(levels) if count else 0.0))
    centre = median(levels)
    calm, variance = _clip_outliers(levels - centre)
    gains = _gains(calm)
    strictness = _PENALTY * math.log(max(count, 100))
    edges: list[int] = []
    for _ in range(_MAX_PASSES):
        previous, edges = edges, _best_edges(gains, strictness * variance)
        if edges == previous:
            break
        residuals = calm - _means(calm, edges)
        variance = _long_run_variance(residuals, len(edges) - 1)
    edges = _drop_weak_edges(calm, edges, strictness)
    fitted = _means(calm, edges)
    spans = _ramps(calm, fitted, edges, strictness * variance)
    fitted += centre
    return Fit(_moves(calm + centre, fitted, spans), fitted)


def spread(residuals: Floats) -> float:
    """A standard deviation that ignores a few wild values, but not a second mode or a timer's ticks."""
    sizes = np.sort(np.abs(residuals))
    typical = float(sizes[int(0.8 * len(sizes))]) / 1.2816  # 80% of normal noise lies within 1.2816
    if typical > LEAST_NOISE:
        sizes = np.minimum(sizes, 4 * typical)
    return math.sqrt(float(sizes @ sizes) / len(sizes))


def carry_over(residuals: Floats) -> float:
    """How much of one night's noise the next one keeps: the lag-1 correlation, never negative."""
    total = float(residuals @ residuals)
    return min(max(float(residuals[1:] @ residuals[:-1]) / total, 0.0), _MAX_CARRY_OVER) if total else 0.0


def _long_run_variance(residuals: Floats, means: int) -> float:
    kept = carry_over(residuals)
    variance = float(residuals @ residuals) / max(len(residuals) - means, 1)
    return max(variance * (1 + kept) / (1 - kept), LEAST_NOISE**2)


def _clip_outliers(levels: Floats) -> tuple[Floats, float]:
    """Pull each night towards its five-night median, which follows a step and ignores a lone bad night."""
    noise = max(spread(levels[1:] - levels[:-1]) / math.sqrt(2), LEAST_NOISE)
    starts = np.clip(np.arange(-2, len(levels) - 2), 0, len(levels) - 5)
    local = np.sort(levels[starts[:, None] + np.arange(5)], axis=1)[:, 2]
    return np.clip(levels, local - _CLIP * noise, local + _CLIP * noise), noise**2


@cache
def _segment_weights() -> tuple[Floats, Floats]:
    lengths = np.arange(WINDOW + 1.0)[None, :] - np.arange(WINDOW + 1.0)[:, None]
    return 1 / np.maximum(lengths, 1), np.where(lengths >= MIN_SEGMENT, 0.0, -np.inf)


def _gains(levels: Floats) -> Floats:
    """At [start, end], the squared error saved by giving that stretch a mean of its own."""
    sums = np.concatenate(([0.0], levels.cumsum()))
    weights, allowed = (table[: len(sums), : len(sums)] for table in _segment_weights())
    gains = sums[None, :] - sums[:, None]
    gains *= gains
    gains *= weights
    gains += allowed
    return gains


def _best_edges(gains: Floats, penalty: float) -> list[int]:
    """The best path from 0 to the end. Each round adds a segment, so a flat history takes just one."""
    # The second term keeps rounding error from splitting a history that has no noise.
    penalty += 1e-11 * float(gains[0].max())
    best = gains[0].copy()
    improved = np.arange(MIN_SEGMENT, len(best))
    while improved.size:
        first = improved[0]
        reached = (gains[first:, first:] + best[first:, None]).max(axis=0) - penalty
        improved = first + np.flatnonzero(reached > best[first:])
        best[improved] = reached[improved - first]
    edges = [len(best) - 1]
    while best[edges[-1]] > gains[0, edges[-1]]:
        edges.append(int((best + gains[:, edges[-1]]).argmax()))
    return [0, *reversed(edges)]


def _means(levels: Floats, edges: list[int]) -> Floats:
    lengths = np.diff(edges)
    return np.repeat(np.add.reduceat(levels, edges[:-1]) / lengths, lengths)


def _drop_weak_edges(levels: Floats, edges: list[int], strictness: float) -> list[int]:
    """Real noise comes in calm and rough spells, so each step must also stand out where it is."""

    def strength(start: int, edge: int, end: int) -> float:
        left, right = levels[start:edge], levels[edge:end]
        residuals = np.concatenate((left[-30:] - left.mean(), right[:30] - right.mean()))
        variance = max(float(residuals @ residuals) / (len(residuals) - 2), LEAST_NOISE**2)
        return float(right.mean() - left.mean()) ** 2 / (variance * (1 / len(left) + 1 / len(right)))

    edges = list(edges)
    while len(edges) > 2:
        weakest, at = min((strength(*edges[at - 1 : at + 2]), at) for at in range(1, len(edges) - 1))
        if weakest >= strictness:
            break
        del edges[at]
    return edges


def _ramps(levels: Floats, fitted: Floats, edges: list[int], penalty: float) -> list[tuple[int, int]]:
    """Redraw staircases in `fitted` as ramps where that fits better; return each move's start and end."""
    rises = [bool(fitted[edge] > fitted[edge - 1]) for edge in edges[1:-1]]
    spans: list[tuple[int, int]] = []
    step = 0
    while step < len(rises):
        stairs = next((n for n, rise in enumerate(rises[step:]) if rise != rises[step]), len(rises) - step)
        span, used = (edges[step + 1], edges[step + 1]), 1
        for steps in range(stairs, 0, -1):
            start = max(edges[step], spans[-1][1] if spans else 0)
            stretch = slice(start, edges[step + steps + 1])
            ramp = _best_ramp(levels[stretch])
            allowance = penalty * (steps - 1 - _RAMP_COST)
            if (
                ramp
                and _error(levels[stretch], ramp[2]) < _error(levels[stretch], fitted[stretch]) + allowance
            ):
                fitted[stretch] = ramp[2]
                span, used = (start + ramp[0], start + ramp[1]), steps
                break
        spans.append(span)
        step += used
    return spans


def _error(levels: Floats, fitted: Floats) -> float:
    return float((levels - fitted) @ (levels - fitted))


def _best_ramp(levels: Floats) -> tuple[int, int, Floats] | None:
    """The flat, sloping, flat line of least squares, with its corners on a grid."""
    count = len(levels)
    if count <= MIN_RAMP + 1:
        return None
    corners = np.linspace(0, count - 1, min(count, _RAMP_CORNERS)).astype(int)
    hinges = np.maximum(np.arange(count)[None, :] - corners[:, None], 0.0)
    hinges -= hinges.mean(axis=1, keepdims=True)
    # A ramp is the difference of two hinges, so their products give every ramp's fit at once.
    products, overlaps = np.einsum("ik,jk->ij", hinges, hinges), hinges @ levels
    norms = products.diagonal()[:, None] + products.diagonal()[None, :] - 2 * products
    shared = overlaps[:, None] - overlaps[None, :]
    long_enough = corners[None, :] - corners[:, None] >= MIN_RAMP
    gains = np.where(long_enough, shared**2 / np.maximum(norms, 1e-9), -1.0)
    foot, top = divmod(int(gains.argmax()), len(corners))
    line = levels.mean() + (hinges[foot] - hinges[top]) * shared[foot, top] / norms[foot, top]
    return int(corners[foot]) + 1, int(corners[top]), line


def _moves(levels: Floats, fitted: Floats, spans: list[tuple[int, int]]) -> list[Move]:
    moves = []
    bounds = [(0, 0), *spans, (len(levels), len(levels))]
    for ((_, left), (start, end)), (right, _) in zip(pairwise(bounds), bounds[2:], strict=False):
        variance = _long_run_variance(levels[left:right] - fitted[left:right], 2)
        # A slope pins each of its ends about as well as a sixth of its nights would.
        slope = (end - start) / 6
        error = math.sqrt(variance * (1 / max(start - left + slope, 1) + 1 / max(right - end + slope, 1)))
        before, after = float(fitted[start - 1]), float(fitted[end])
        freedom = max(right - left - 2, 1)
        # A ramp's foot is lost in the noise, so it is dated from where it has risen by half of that.
        hidden = min(math.sqrt(variance) / 2 / max(abs(after - before), LEAST_NOISE), 0.25)
        moves.append(Move(start + int(hidden * (end - start)), end, before, after, error, freedom))
    return moves
