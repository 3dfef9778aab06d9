"""A run whose verdict never came. It fails, since nothing says that it is fine."""

from psycopg2.extensions import connection as Connection

from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.store import runs


def end_unjudged(run: Run, connection: Connection | None) -> str | None:
    """After the last task that could have judged it. Returns why it has no verdict, or None if it has one."""
    if not connection:
        return None
    with connection:
        task = runs.awaited(connection, run.info.run_id)
        if task:
            runs.give_up(connection, run.info.run_id)
    reason = task and f"the task {task} gave no verdict; see its log, and clear it to judge the run"
    write_remarks(run.folder, "unjudged", [f"This run failed, since {reason}."] if reason else [])
    return reason
