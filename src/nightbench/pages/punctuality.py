"""Whether a scheduled suite has stopped running, or never began."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from croniter import croniter

from nightbench.pages.dags import Dag
from nightbench.run.record import RunRecord

# A run may wait for a worker, or for the one before it.
GRACE = timedelta(hours=1)


def missed_start(newest_first: Sequence[RunRecord], now: datetime, dag: Dag | None = None) -> datetime | None:
    """The first scheduled start of one suite that did not happen, going by its runs. A manual run hides none.

    Its DAG knows better, where the schedule has changed since or has started runs that were never stored.
    """
    started = [run for run in newest_first if run.trigger in ("scheduled", "manual")]
    if not started or not started[0].schedule:
        return None
    schedule = (started[0].schedule, started[0].timezone)
    if dag and (dag.last_scheduled_at or dag.schedule != schedule[0]):
        return None
    last = next((run for run in started if run.trigger == "scheduled"), None)
    if last is None or (last.schedule, last.timezone) != schedule:
        *_, last = takewhile(lambda run: (run.schedule, run.timezone) == schedule, started)
    local = last.started_at.astimezone(ZoneInfo(last.timezone or "UTC"))
    due: datetime = croniter(last.schedule or "", local).get_next(datetime).astimezone(UTC)
    return _if_late(due, last.ended_at, now)


def overdue(dag: Dag, now: datetime) -> datetime | None:
    """The same, going by Airflow's runs."""
    ended_at = next((run.ended_at for run in dag.runs if run.is_scheduled), None)
    return dag.due_at and _if_late(dag.due_at, ended_at, now)


def _if_late(due: datetime, busy_until: datetime | None, now: datetime) -> datetime | None:
    """Starts that come while a run is going wait for its end."""
    return due if now > max(due, busy_until or due) + GRACE else None
