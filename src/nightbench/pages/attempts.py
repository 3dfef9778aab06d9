"""A run's earlier attempts."""

from typing import NamedTuple

from nightbench.pages.visit import Visit
from nightbench.run.record import RunRecord
from nightbench.store import pages_attempts
from nightbench.store.pages_attempts import EarlierAttempt

_MOST_SHOWN = 100


class Attempts(NamedTuple):
    shown: list[EarlierAttempt]
    total: int


def earlier_attempts(visit: Visit, run: RunRecord) -> Attempts:
    """Of the cases that were measured again, or that the suite has lost."""
    return Attempts(*pages_attempts.earlier(visit.scope, run, _MOST_SHOWN))
