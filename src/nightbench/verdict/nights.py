"""What the nightly judgement takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from nightbench.verdict.changes import Change

State = Literal["stable", "suspect", "regressed", "improved", "changed", "drifting", "not judged"]
"""Only "regressed" fails a case. "changed" is a confirmed change of a metric with no known direction."""
Confirmation = Literal["confirmed", "did not reproduce", "undecided"]


class Night(NamedTuple):
    """One run of one series. A tuple, since a night's judgement makes millions of them."""

    number: int
    """Any integer that grows from run to run and never changes; `Change.index` holds one of these."""
    value: float | None
    """The median of the repeats. None, NaN and infinity are a missing night."""
    disturbed: bool = False
    """Such a night is judged like any other, but stays out of every baseline."""
    repeats: Sequence[float] = ()
    """The repeats behind `value`. Optional, and read only for the last 60 points: it speeds confirmation."""
    remeasured: Sequence[float] = ()
    """The median of each later execution that same night. Give it for past nights too."""


@dataclass(frozen=True)
class Band:
    """The baseline in the metric's own unit. A night outside `low` to `high` is out of line."""

    level: float
    low: float
    high: float
    noise: float
    """The standard deviation of one night."""
    nights: int


@dataclass(frozen=True)
class OpenChange:
    """A confirmed change that has not recovered, settled or been accepted. `change.index` never moves."""

    change: Change
    baseline: Band
    level_since: int
    """Where its present level began: later than `change.index` if it has moved again."""

    def scaled(self, factor: float) -> "OpenChange":
        """In another unit."""
        change, band = self.change, self.baseline
        return OpenChange(
            replace(change, before=change.before * factor, after=change.after * factor),
            Band(
                band.level * factor, band.low * factor, band.high * factor, band.noise * factor, band.nights
            ),
            self.level_since,
        )


@dataclass(frozen=True)
class Memory:
    """What one night hands to the next. `pydantic.TypeAdapter(Memory)` turns it into JSON and back."""

    baseline_from: int | None = None
    """Earlier points say nothing about the level, only about the noise."""
    open: OpenChange | None = None
    set_aside: tuple[tuple[int, int], ...] = ()
    """The first and last point of each change that was undone."""

    def accepted(self) -> "Memory":
        """The memory in which the open change's level is the baseline."""
        return Memory(self.open.level_since, None, self.set_aside) if self.open else self


@dataclass(frozen=True)
class Judgement:
    state: State
    reason: str
    """A phrase for people, such as "+5.1% (+4.2% to +6.0%) against a baseline of 12.3"."""
    memory: Memory
    """Store it with tonight's final judgement, and pass it in tomorrow."""
    baseline: Band | None = None
    change: Change | None = None
    """The confirmed change or drift; for a suspect, the change that tonight hints at."""
    confirmation: Confirmation | None = None
    """Set on the night a change is confirmed, and for a suspect that was measured again."""
    remeasure: bool = False
    """One more execution tonight could alter the verdict, which stands as it is if there is none."""
    recovered: Change | None = None
    """The regression that ended tonight."""
