"""A run's earlier attempts."""

from nightbench.pages.visit import Visit
from nightbench.run.record import RunRecord


def earlier_attempts(visit: Visit, run: RunRecord) -> None:
    """Of the cases that were measured again."""
