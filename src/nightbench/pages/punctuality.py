"""Whether a scheduled suite has stopped running."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter

from nightbench.run.record import RunRecord

# A run may wait for a worker, or for the one before it.
GRACE = timedelta(hours=1)


def missed_start(newest_first: Sequence[RunRecord], now: datetime) -> datetime | None:
    """The first scheduled start of one suite that did not happen. A manual run hides none."""
    started = [run for run in newest_first if run.trigger not in ("import", "backfill")]
    last = next((run for run in started if run.trigger == "scheduled"), None)
    if last is None or not started[0].schedule:
        return None
    newest = started[0]
    if (last.schedule, last.timezone) != (newest.schedule, newest.timezone):
        last = newest
    # Starts that come while a run is going wait for its end.
    busy_until = last.ended_at or last.started_at
    local = last.started_at.astimezone(ZoneInfo(last.timezone or "UTC"))
    due: datetime = croniter(last.schedule or "", local).get_next(datetime).astimezone(UTC)
    return due if now > max(due, busy_until) + GRACE else None
