"""A series: the values of one metric of one case, night after night."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Identity(NamedTuple):
    target: str
    host: str
    benchmark: str
    case_id: str
    metric: str
    labels: str
    history: int


class Series(NamedTuple):
    identity: Identity
    kind: str
    """Empty when the hardware is unknown."""
    params: Mapping[str, str]
    unit: str | None
    better: Literal["higher", "lower"] | None
    judged: bool
    min_change: float
    id: int | None = None
    """Once it is in the database."""
