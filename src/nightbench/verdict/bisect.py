"""Decides whether code or machine is behind a regression, and which commit to measure next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from nightbench.run.gates import DEFAULT_MARGIN
from nightbench.verdict.pairs import GATE_ERROR, Paired

BLAME_ERROR = 0.05
"""The regression is proven already, so its cause takes less proof than a gate does."""
NIGHT_ERROR = GATE_ERROR / 10
"""For a step that only pairs prove. Nights come again and again, and a false one is sent to people."""
MOST_PAIRS = 40
"""Of two commits, in a night or in one step of a bisection."""
LEAST_SHARE = 0.25
"""Of a regression. Less than this is not its cause."""

State = Literal["good", "bad", "unusable"]


@dataclass(frozen=True)
class Levels:
    """In the metric's unit: a change's `before` and `after`, and its baseline's `noise`."""

    good: float
    bad: float
    noise: float

    def share(self, difference: float) -> float:
        """Of the change."""
        return difference / (self.bad - self.good)

    @property
    def size(self) -> float:
        return abs(self.bad / self.good - 1) if self.good else 1.0


@dataclass(frozen=True)
class Blame:
    cause: Literal["code", "machine", "both", "gone", "undecided"]
    """With "gone", neither commit is slow now."""
    paired: Paired
    machine_share: float = 0
    """The part of the regression that the good commit now shows too; 1 is all of it."""

    @property
    def is_code(self) -> bool:
        return self.cause in ("code", "both")


def code_or_machine(
    judge: Callable[[float, float], Paired], levels: Levels, error: float = BLAME_ERROR, least: float = 0
) -> Blame:
    """`judge(margin, error)` holds tonight's commit against the good one. Under `least`, code is not blamed."""
    paired = judge(max(least, LEAST_SHARE * levels.size), error)
    # A small part of a large change is still a regression, if it is proven as one.
    part = judge(max(least, DEFAULT_MARGIN), min(error, NIGHT_ERROR))
    paired = part if part.verdict == "slower" else paired
    if paired.base is None or paired.head is None:
        return Blame("undecided", paired)
    machine = levels.share(paired.base - levels.good)
    if paired.verdict == "slower":
        has_machine = machine > max(LEAST_SHARE, 2.5 * abs(levels.share(levels.noise)))
        return Blame("both" if has_machine else "code", paired, machine)
    if paired.verdict == "undecided":
        return Blame("undecided", paired)
    return Blame("machine" if levels.share(paired.head - levels.good) >= 0.5 else "gone", paired, machine)


@dataclass(frozen=True)
class NextCommit:
    measure: str | None
    """The commit that needs pairs, or more of them; None when the search is over."""
    suspects: tuple[str, ...]
    """The first bad commit is among these, oldest first. It holds at any step, so stop when time is up."""


def next_step(commits: Sequence[str], state_of: Callable[[str], State | None]) -> NextCommit:
    """`commits` runs from the last good commit to the known bad one, both included."""
    good, bad, unusable = 0, len(commits) - 1, set[int]()
    while True:
        open_ = [at for at in range(good + 1, bad) if at not in unusable]
        at = min(open_, key=lambda at: abs(2 * at - good - bad), default=None)
        state = None if at is None else state_of(commits[at])
        if at is None or state is None:
            suspects = tuple(commits[good + 1 : bad + 1])
            return NextCommit(None if at is None else commits[at], suspects)
        if state == "unusable":
            unusable.add(at)
        good, bad = at if state == "good" else good, at if state == "bad" else bad
