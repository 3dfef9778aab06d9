"""A run's earlier attempts, as its page reads them."""

from dataclasses import dataclass
from datetime import datetime

from nightbench.run.record import RunRecord
from nightbench.store.pages_runs import Scope


@dataclass(frozen=True)
class EarlierAttempt:
    id: int
    target: str
    host: str
    case: str
    attempt: int
    status: str
    reason: str | None
    started_at: datetime | None
    standing_id: int | None
    """With `standing_status`, of the attempt that counts."""
    standing_status: str | None
    is_removed: bool


def earlier(scope: Scope, run: RunRecord, most: int) -> tuple[list[EarlierAttempt], int]:
    """Those that did not pass come first. Beside them, how many there are in all."""
    rows = scope.rows("attempts.earlier", run_id=run.run_id, most=most)
    return [EarlierAttempt(*row[:-1]) for row in rows], rows[0][-1] if rows else 0
