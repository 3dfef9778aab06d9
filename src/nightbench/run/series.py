"""A series: the values of one metric of one case, night after night."""

from collections.abc import Mapping
from typing import NamedTuple

from nightbench.tabular.units import Better

Place = tuple[str, str, str]
"""Target, host and case."""


class Identity(NamedTuple):
    target: str
    host: str
    benchmark: str
    case_id: str
    metric: str
    labels: str
    history: int

    @property
    def place(self) -> Place:
        return self.target, self.host, self.case_id


class Series(NamedTuple):
    identity: Identity
    kind: str
    """Empty when the hardware is unknown."""
    params: Mapping[str, str]
    unit: str | None
    better: Better
    judged: bool
    min_change: float
    id: int | None = None
    """Once it is in the database."""


class Sensitivity(NamedTuple):
    """What a series can detect, going by its own noise."""

    size: float | None = None
    """The smallest change for the worse that it would show, with no sign; None beyond half."""
    nights: int | None = None
    """Within three, or else ten."""
    advice: str | None = None
    """What would help, if it is too noisy to guard anything."""
