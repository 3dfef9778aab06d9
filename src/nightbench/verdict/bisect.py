"""Decides whether code or machine is behind a regression, and which commit to measure next."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nightbench.errors import NightbenchError
from nightbench.verdict.scale import LEAST_NOISE, Floats, finite, median, median_variance

Measured = Sequence[float | None]
"""The median of each execution."""

_CERTAINTY = 0.99
_MOST_ONE_EXECUTION_PROVES = math.log(40)
"""Any execution may be a fluke, however clear it looks, so the deciding commits are measured twice."""
_MOST_EXECUTIONS_OF_A_COMMIT = 12
_LEAST_PAIRS, _MOST_PAIRS = 2, 8


@dataclass(frozen=True)
class Levels:
    """In the metric's unit: a change's `before` and `after`, and its baseline's `noise`."""

    good: float
    bad: float
    noise: float

    def __post_init__(self) -> None:
        if len(finite([self.good, self.bad, self.noise])) < 3 or self.good == self.bad or self.noise < 0:
            raise NightbenchError(f"cannot tell good from bad with {self}; give two different finite levels")

    def badness(self, values: Measured) -> Floats:
        """0 at the good level and 1 at the bad one."""
        return np.array([(value - self.good) / (self.bad - self.good) for value in finite(values)])

    @property
    def relative_noise(self) -> float:
        return max(self.noise / abs(self.bad - self.good), LEAST_NOISE)


@dataclass(frozen=True)
class NextCommit:
    measure: str | None
    """The commit to measure next, perhaps again; None when the search is over."""
    suspects: tuple[str, ...]
    """The first bad commit is among these, oldest first. It holds at any step, so stop when time is up."""


@dataclass(frozen=True)
class Blame:
    cause: Literal["code", "machine", "both", "gone", "undecided"]
    """With "gone", neither commit is slow now."""
    code_share: float | None
    machine_share: float | None
    """With `code_share`, the part of the regression that each accounts for; 1 is all of it."""
    remeasure: bool
    """Another pair of executions may decide it."""


def next_step(commits: Sequence[str], measured: Mapping[str, Measured], levels: Levels) -> NextCommit:
    """`commits` runs from the last good commit to the known bad one, both included.

    Every commit keeps a probability of being the first bad one, so a misleading measurement is outvoted
    later instead of sending the search astray. A commit whose executions gave no value counts as unbuildable.
    """
    if len(commits) < 2 or len(set(commits)) < len(commits):
        raise NightbenchError(
            "bisecting needs two or more different commits, from the last good to the bad one"
        )
    badness = [levels.badness(measured.get(commit, ())) for commit in commits]
    chances = _chances(badness, levels.relative_noise)
    bad_by = chances.cumsum()
    testable = [
        at
        for at, commit in enumerate(commits[1:-1], start=1)
        if (len(badness[at]) or not measured.get(commit))
        and len(measured.get(commit, ())) < _MOST_EXECUTIONS_OF_A_COMMIT
    ]
    tail = (1 - _CERTAINTY) / 2
    first, last = int(bad_by.searchsorted(tail)), int(bad_by.searchsorted(1 - tail))
    in_doubt = [at for at in testable if first <= at < last]
    best = min(in_doubt, key=lambda at: abs(bad_by[at] - 0.5), default=None)
    return NextCommit(None if best is None else commits[best], tuple(commits[first : last + 1]))


def _chances(badness: Sequence[Floats], noise: float) -> Floats:
    """For each commit, the probability that it is the first bad one."""
    freedom = sum(len(values) - 1 for values in badness if len(values))
    squares = sum(_squares(values) for values in badness if len(values))
    # The machine may be noisier now than in the baseline's nights.
    variance = max(noise**2, (3 * noise**2 + squares) / (3 + freedom))
    limit = _MOST_ONE_EXECUTION_PROVES
    evidence = np.array([np.clip((values - 0.5) / variance, -limit, limit).sum() for values in badness])
    logs = evidence[::-1].cumsum()[::-1]
    logs[0] = -np.inf
    chances = np.exp(logs - logs.max())
    return np.asarray(chances / chances.sum())


def _squares(badness: Floats) -> float:
    """Squared deviations, capped so that one wild execution does not drown all the others."""
    return float(np.minimum((badness - median(badness)) ** 2, 0.75**2).sum())


def code_or_machine(good_commit: Measured, tonights_commit: Measured, levels: Levels) -> Blame:
    """Judge executions of the two commits that took turns on one host, against the old baseline.

    Each side needs two executions. Call again after every further pair while `remeasure` is set.
    """
    old, new = levels.badness(good_commit), levels.badness(tonights_commit)
    pairs = min(len(old), len(new))
    can_go_on = max(len(good_commit), len(tonights_commit)) < _MOST_PAIRS
    if pairs < _LEAST_PAIRS:
        return Blame("undecided", None, None, can_go_on)
    code, machine, noise = median(new) - median(old), median(old), levels.relative_noise
    squares = _squares(old) + _squares(new)
    variance = (2 * noise**2 + squares) / (len(old) + len(new))
    code_error = math.sqrt(variance * (median_variance(len(old)) + median_variance(len(new))))
    # Taking turns cancels the night's own noise between the commits, but not against the old baseline.
    machine_error = max(noise, math.sqrt(variance * median_variance(len(old))))
    has_code, has_machine = code > max(3 * code_error, 0.25), machine > max(2.5 * machine_error, 0.25)
    no_code = code + 2 * code_error < 0.5
    if has_code:
        return Blame("both" if has_machine else "code", code, machine, False)
    if no_code and (has_machine or machine > 0.5):
        return Blame("machine", code, machine, False)
    if no_code and median(new) < 0.5:
        return Blame("gone", code, machine, False)
    return Blame("undecided", code, machine, can_go_on)
