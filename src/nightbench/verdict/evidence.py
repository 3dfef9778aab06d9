"""Whether a night or two that were measured again prove a new level."""

import math
from dataclasses import dataclass

import numpy as np

from nightbench.verdict.baseline import Baseline, Nights
from nightbench.verdict.noise import FLEETING_SHARES, SuiteNoise, explain_noise
from nightbench.verdict.scale import median, median_variance
from nightbench.verdict.segments import MIN_SEGMENT, Move
from nightbench.verdict.student import t_chance

MAX_REMEASUREMENTS = 6
_CHANCE = 3e-6
"""The one-sided chance of noise below which a run of up to three nights is confirmed."""
_WILD = 3.5


@dataclass(frozen=True)
class Evidence:
    baseline: Baseline
    move: Move
    proven: bool = False
    provable_tonight: bool = True

    def misfit(self, nights: Nights) -> float:
        """Lower for the start that explains the nights better."""
        return -(len(nights) - self.move.start) * (self.move.after - self.move.before) ** 2


def weigh(nights: Nights, start: int, baseline: Baseline, suite: SuiteNoise) -> Evidence:
    """The evidence that the nights from position `start` to tonight have left the baseline."""
    run, shifts = range(start, len(nights)), nights.levels[start:] - baseline.level
    middle, length = median(shifts), len(run)
    shift = float(np.clip(shifts, middle - 2 * baseline.noise, middle + 2 * baseline.noise).mean())
    counts = [len(nights.measurements(position)) for position in run]
    if sum(counts) == length:
        error = baseline.noise * math.sqrt(1 / length + 1 / baseline.nights)
        return Evidence(
            baseline, Move(start, start, baseline.level, baseline.level + shift, error, baseline.freedom)
        )
    noise, kept, lags = explain_noise(nights, baseline, suite), baseline.carry_over, np.arange(1, length)
    of_nights = (1 + 2 * float(((1 - lags / length) * kept**lags).sum())) / length
    of_baseline = min((1 + kept) / (1 - kept) / baseline.nights, 1)

    def chance_and_error(size: float, counts: list[int]) -> tuple[float, float]:
        averaged_away = sum(1 - median_variance(count) for count in counts) / length**2
        errors = np.sqrt(noise.variances * (of_nights + of_baseline - FLEETING_SHARES * averaged_away))
        return float(noise.weights @ t_chance(noise.freedom, -size / errors)), float(noise.weights @ errors)

    chance, error = chance_and_error(abs(shift), counts)
    unheard_of = abs(shift) > _precedent(nights, baseline, length, math.copysign(1, shift), suite)
    proven = chance < _CHANCE and unheard_of and _holds_throughout(nights, run, baseline.level, shift)
    at_best, _ = chance_and_error(abs(shift) + error, [*counts[:-1], 1 + MAX_REMEASUREMENTS])
    freedom = round(float(noise.weights @ noise.freedom))
    move = Move(start, start, baseline.level, baseline.level + shift, error, freedom)
    return Evidence(baseline, move, proven, unheard_of and at_best < _CHANCE)


def _holds_throughout(nights: Nights, run: range, level: float, shift: float) -> bool:
    """Heavy tails fool any average, so at least three executions must each show most of the shift."""
    if not shift:
        return False
    shown = [(value - level) / shift > 0.5 for position in run for value in nights.measurements(position)]
    every_night = all((nights.levels[position] - level) / shift > 0.5 for position in run)
    return every_night and sum(shown) >= max(3, 0.7 * len(shown))


def _precedent(nights: Nights, baseline: Baseline, length: int, sign: float, suite: SuiteNoise) -> float:
    """The shift that a run of this length must exceed, given the nights on that side that came and went.

    A machine that is off for a whole night looks exactly like a step until the next night. Where that is
    known to happen, only a far larger shift is believed at once.
    """
    residuals = sign * nights.lasting_residuals(baseline)
    worst, wild_rate = float(residuals.max()), float((residuals > _WILD * baseline.noise).mean())
    if length >= MIN_SEGMENT:
        # Three wild nights in a row do happen by chance where they are common.
        return worst if max(suite.wild_rate, wild_rate) ** length > _CHANCE else 0.0
    of_suite = suite.wild_size * baseline.noise if suite.wild_rate**length > _CHANCE else 0.0
    return 2.5 * max(worst if worst > _WILD * baseline.noise else 0.0, of_suite)
