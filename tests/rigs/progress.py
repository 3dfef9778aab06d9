"""Made-up states of a run's tasks and sites, where a test has no Airflow."""

from datetime import UTC, datetime, timedelta

from nightbench.run.progress import SiteProgress, TargetProgress, write_progress
from nightbench.run.stages import DagRunTasks, Task

STAGES = {
    "prepare": "starting",
    "submit": "starting",
    "watch": "measuring",
    "aggregate": "reading",
    "judge": "judging",
    "confirm": "confirming",
    "report": "reporting",
}


def ago(seconds, now=None):
    return (now or datetime.now(UTC)) - timedelta(seconds=seconds)


def tasks_at(task_id, state="running", *, queued_at=None, has_ended=False, group=""):
    """Those before it have succeeded."""
    place = list(STAGES).index(task_id)
    states = ["success"] * place + [state] + [None] * (len(STAGES) - place - 1)
    tasks = [
        Task(group + name, stage, each) for (name, stage), each in zip(STAGES.items(), states, strict=True)
    ]
    return DagRunTasks(tasks, has_ended, queued_at or ago(100))


def publish(folder, *sites, target="rig", occasion="submit 5"):
    """Each site is given by its fields."""
    usual = {"target": target, "host": "", "heard_at": ago(0), "done": 1, "total": 4}
    write_progress(
        folder, TargetProgress(target, 1, occasion, tuple(SiteProgress(**usual | e) for e in sites))
    )
