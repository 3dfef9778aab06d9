"""What the nightly judgement takes and gives."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Literal, NamedTuple

from nightbench.verdict.changes import Change
from nightbench.verdict.scale import Floats, Numbers

State = Literal["stable", "suspect", "regressed", "faint", "improved", "changed", "drifting", "not judged"]
"""Only "regressed" fails a case. "changed" is a confirmed change of a metric with no known direction."""
Confirmation = Literal["confirmed", "did not reproduce", "undecided"]
News = Literal["first", "further", "back"]
"""The only open change of its series, a step on top of another, or one that had gone and is back."""
ByNight = Mapping[int, Sequence[float]]


class History(NamedTuple):
    """One series up to tonight, which is its last point. Runs that must not count are left out."""

    numbers: Numbers
    """Integers that grow from run to run and never change; `Change.index` holds one of these."""
    values: Floats
    """The median of each night's repeats. NaN and infinity are a missing night."""
    disturbed: Collection[int] = ()
    """Such a night is judged like any other, but stays out of every baseline."""
    remeasured: ByNight = MappingProxyType({})
    """The median of each later execution that same night."""
    repeats: ByNight = MappingProxyType({})
    """The repeats behind the last 60 values. Optional: they speed confirmation."""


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
    """Where its present level began: later than `change.index` if it has come back, or was partly mended."""
    listed_since: int | None = None
    """The night that found it, for one that is too faint or too late to fail anything."""
    has_returned: bool = False

    def kind(self, worse: int) -> str:
        """Of its finding, given the series' `worse_sign`."""
        if not worse:
            return "change"
        if worse * (self.change.after - self.change.before) < 0:
            return "improvement"
        return "regression" if self.listed_since is None else "faint"

    def scaled(self, factor: float) -> "OpenChange":
        """In another unit."""
        change, band = self.change, self.baseline
        return replace(
            self,
            change=replace(change, before=change.before * factor, after=change.after * factor),
            baseline=Band(
                band.level * factor, band.low * factor, band.high * factor, band.noise * factor, band.nights
            ),
        )


@dataclass(frozen=True)
class Memory:
    """What one night hands to the next. `pydantic.TypeAdapter(Memory)` turns it into JSON and back."""

    baseline_from: int | None = None
    """Earlier points say nothing about the level, only about the noise."""
    changes: tuple[OpenChange, ...] = ()
    """Oldest first. Each regression stands on the level of the one before."""
    set_aside: tuple[tuple[int, int], ...] = ()
    """The first and last point of each short regression that was undone."""
    recovered: tuple[tuple[int, OpenChange], ...] = ()
    """Regressions that may yet come back, each with the night of its recovery."""
    listed_until: int | None = None
    """The start of the last change that hindsight found, so that it is listed once."""
    drift_since: int | None = None

    def accepted(self, since: int) -> "Memory":
        """With the changes that began by then taken as the baseline."""
        taken = [each.level_since for each in self.changes if each.change.index <= since]
        return replace(
            self,
            baseline_from=max(since, *taken, since if self.baseline_from is None else self.baseline_from),
            changes=tuple(each for each in self.changes if each.change.index > since),
            recovered=tuple(each for each in self.recovered if each[1].change.index > since),
        )

    def scaled(self, factor: float) -> "Memory":
        return replace(
            self,
            changes=tuple(each.scaled(factor) for each in self.changes),
            recovered=tuple((night, each.scaled(factor)) for night, each in self.recovered),
        )


@dataclass(frozen=True)
class Notice:
    """A series' part in one of tonight's findings."""

    kind: str
    """A kind of finding. A "recovery" holds the regression that ended tonight."""
    change: Change
    noise: float
    news: News | None = None
    """On the night that a change is confirmed."""
    since: int | None = None
    """With `news`, the first run of this step."""


@dataclass(frozen=True)
class Judgement:
    state: State
    reason: str
    """A phrase for people, such as "+5.1% (+4.2% to +6.0%) against a baseline of 12.3"."""
    memory: Memory
    """Store it with tonight's final judgement, and pass it in tomorrow."""
    baseline: Band | None = None
    change: Change | None = None
    """The latest change that gives the state; for a suspect, the change that tonight hints at."""
    confirmation: Confirmation | None = None
    """Set on the night a change is confirmed, and for a suspect that was measured again."""
    remeasure: bool = False
    """One more execution tonight could alter the verdict, which stands as it is if there is none."""
    notices: tuple[Notice, ...] = ()
    unproven: Change | None = None
    """A step for the worse that history cannot prove tonight, but pairs with the commit before it could."""
