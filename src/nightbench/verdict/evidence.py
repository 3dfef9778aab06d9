"""Whether the latest nights, taken together, prove a new level."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr

from nightbench.verdict.baseline import Baseline, Nights
from nightbench.verdict.noise import FLEETING_SHARES, SuiteNoise, explain_noise
from nightbench.verdict.scale import Floats, median, median_variance
from nightbench.verdict.segments import MIN_SEGMENT, Move, spread

MAX_REMEASUREMENTS = 6
_CHANCE = 3e-6
"""The one-sided chance of noise below which a run of up to three nights is confirmed."""
_CHANCE_OF_LONG_RUN = 2e-7
"""Stricter, since its start was picked from many and a false one takes longer to clear."""
_WILD = 3.5


@dataclass(frozen=True)
class Evidence:
    start: int
    baseline: Baseline
    move: Move
    proven: bool
    provable_tonight: bool
    misfit: float
    """Lower for the start that explains the nights better."""


def weigh(nights: Nights, start: int, baseline: Baseline, suite: SuiteNoise) -> Evidence:
    """The evidence that the nights from position `start` to tonight have left the baseline."""
    run = range(start, len(nights))
    shifts = np.array([nights.night_level(position) for position in run]) - baseline.level
    middle = median(shifts)
    shift = float(np.clip(shifts, middle - 2 * baseline.noise, middle + 2 * baseline.noise).mean())
    counts = [len(nights.measurements(position)) for position in run]
    noise = explain_noise(nights, _with_noise_of(baseline, nights.levels[start:]), suite)
    kept, length = baseline.carry_over, len(run)
    lags = np.arange(1, length)
    of_nights = (1 + 2 * float(((1 - lags / length) * kept**lags).sum())) / length
    of_baseline = min((1 + kept) / (1 - kept) / baseline.nights, 1)

    def chance_and_error(size: float, counts: list[int]) -> tuple[float, float]:
        averaged_away = sum(1 - median_variance(count) for count in counts) / length**2
        errors = np.sqrt(noise.variances * (of_nights + of_baseline - FLEETING_SHARES * averaged_away))
        return float(noise.weights @ stdtr(noise.freedom, -size / errors)), float(noise.weights @ errors)

    limit = _CHANCE if length <= MIN_SEGMENT else _CHANCE_OF_LONG_RUN
    chance, error = chance_and_error(abs(shift), counts)
    unheard_of = abs(shift) > _precedent(nights, baseline, length, suite)
    proven = chance < limit and unheard_of and _holds_throughout(nights, run, baseline.level, shift)
    at_best, _ = chance_and_error(abs(shift) + error, [*counts[:-1], 1 + MAX_REMEASUREMENTS])
    move = Move(
        start,
        start,
        baseline.level,
        baseline.level + shift,
        error,
        round(float(noise.weights @ noise.freedom)),
    )
    return Evidence(start, baseline, move, proven, unheard_of and at_best < limit, -length * shift**2)


def _with_noise_of(baseline: Baseline, run: Floats) -> Baseline:
    """A long run tells about the noise too, without which a short history could never prove anything."""
    if len(run) <= MIN_SEGMENT:
        return baseline
    freedom = baseline.freedom + len(run) - 1
    squares = baseline.freedom * baseline.noise**2 + len(run) * spread(run - median(run)) ** 2
    return replace(baseline, noise=math.sqrt(squares / freedom), freedom=freedom)


def _holds_throughout(nights: Nights, run: range, level: float, shift: float) -> bool:
    """Heavy tails fool any average, so at least three executions must each show most of the shift."""
    if not shift:
        return False
    latest = run[-MIN_SEGMENT:]
    shown = [(value - level) / shift > 0.5 for position in latest for value in nights.measurements(position)]
    every_night = all((nights.night_level(position) - level) / shift > 0.5 for position in latest)
    return every_night and sum(shown) >= max(3, 0.7 * len(shown))


def _precedent(nights: Nights, baseline: Baseline, length: int, suite: SuiteNoise) -> float:
    """The shift that a run of this length must exceed, given the bad nights that came and went before.

    A machine that is off for a whole night looks exactly like a step until the next night. Where that is
    known to happen, only a far larger shift is believed at once.
    """
    residuals = nights.lasting_residuals(baseline)
    least = 0.0
    if length < MIN_SEGMENT:
        worst = float(np.abs(residuals).max())
        if worst > _WILD * baseline.noise:
            least = 2.5 * worst
        if suite.wild_rate**length > _CHANCE:
            least = max(least, 2.5 * suite.wild_size * baseline.noise)
    elif length <= len(residuals):
        runs = sliding_window_view(residuals, length)
        least = 1.5 * max(float(runs.min(axis=1).max()), -float(runs.max(axis=1).min()))
        # Three wild nights in a row do happen by chance where they are common.
        wild_rate = max(suite.wild_rate, float((np.abs(residuals) > _WILD * baseline.noise).mean()))
        if math.pow(wild_rate, length) > _CHANCE:
            least = max(least, float(np.abs(residuals).max()))
    return least
