"""Why a suite is not known to be fine, where no case or finding says so: it is invalid, late, or not done."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from nightbench.pages.dags import Dag, DagRun, DagState
from nightbench.pages.punctuality import GRACE
from nightbench.pages.rendering import ago, moment
from nightbench.pages.visit import Viewer
from nightbench.presentation.palette import Tone
from nightbench.run.record import RunRecord

Kind = Literal[
    "invalid",
    "unstarted",
    "late",
    "unfinished",
    "idle",
    "paused",
    "unproven",
    "unjudged",
    "hidden",
    "running",
]
# What the headline and a card say after "1 suite" and the suite's name. Most important first.
KINDS: dict[Kind, tuple[str, str, Tone]] = {
    "invalid": ("invalid", "is invalid", "bad"),
    "unstarted": ("could not start", "could not start", "bad"),
    "late": ("not running", "is not running", "bad"),
    "unfinished": ("without a verdict", "has a run without a verdict", "bad"),
    "idle": ("measured nothing", "measured nothing", "bad"),
    "paused": ("paused", "is paused", "warn"),
    "unproven": ("yet to run on schedule", "has never run on its schedule", "warn"),
    "unjudged": ("not judged", "was not judged", "warn"),
    "hidden": ("not all in sight", "has an open finding that you may not see", "warn"),
    "running": ("still running", "is still running", "warn"),
}


class Trouble(NamedTuple):
    kind: Kind
    name: str
    """Of the suite, or else of its DAG."""
    text: str
    """What is the matter and what to do, in whole sentences."""
    error: str | None = None
    dag_id: str | None = None
    """With `dag_run_id`, where to look in Airflow."""
    dag_run_id: str | None = None
    run_id: str | None = None

    @property
    def word(self) -> str:
        """For a badge."""
        return KINDS[self.kind][0].removeprefix("still ")

    @property
    def title(self) -> str:
        return KINDS[self.kind][1]

    @property
    def tone(self) -> Tone:
        return KINDS[self.kind][2]


def invalid(dag: Dag, viewer: Viewer) -> Trouble | None:
    if dag.import_error is not None:
        # Airflow's own rule, since the error may quote any DAG of the file.
        is_open = len(viewer.readable(dag.same_file)) == len(dag.same_file)
        text = "Airflow cannot import its DAG file, so nothing runs."
        text += "" if is_open else " The error needs the permission to see every DAG of that file."
        return Trouble("invalid", dag.id, text, dag.import_error if is_open else None)
    if dag.suite_error:
        return Trouble(
            "invalid", dag.id, "Its runs fail until the suite file is mended.", dag.suite_error, dag.id
        )
    return None


def unstarted(dag_id: str, run: DagRun, stored: int, viewer: Viewer) -> Trouble | None:
    """`stored` is the number of runs that the database has of this DAG run."""
    failed = [each for each in run.starts if each.state == "failed"]
    said, error = f"Its run of {moment(run.at)}", None
    if failed:
        said += f" failed in the task {failed[0].task_id}."
        if viewer.may_read_logs(dag_id):
            error = "\n".join(each.error for each in failed if each.error) or None
        said += "" if error else " That task's log says why."
    elif any(each.state == "upstream_failed" for each in run.starts):
        said += " measured nothing, since a task before prepare failed."
    elif run.has_ended and stored < sum(each.state == "success" for each in run.starts):
        said += " never reached the results database. See the log of load, and clear that task."
    elif run.state == "failed" and not stored and run.starts:
        said += " was stopped before it began."
    else:
        return None
    return Trouble("unstarted", dag_id, said, error, dag_id, run.id)


def last_unstarted(dag: Dag, stored: Sequence[RunRecord], viewer: Viewer) -> Trouble | None:
    """Only a whole run makes up for a night. Any run makes up for a manual one, which may have had a wrong choice."""
    has_later = False
    for run in dag.runs:
        own = [each for each in stored if each.dag_run_id == run.id]
        trouble = unstarted(dag.id, run, len(own), viewer)
        if trouble and (run.is_scheduled or not has_later):
            return trouble
        if not trouble and any(each.baseline and each.whole_suite for each in own):
            break
        has_later |= bool(own)
    return None


def waiting(dag: Dag, stored: Sequence[RunRecord], now: datetime) -> Iterator[Trouble]:
    """DAG runs that are at work with no running run to show for it: not yet begun, or cleared."""
    told = {each.dag_run_id for each in stored if each.status == "running"}
    for run in dag.runs:
        if run.has_ended or not run.has_steps_left or run.id in told or run.at > now:
            continue
        is_again = any(each.dag_run_id == run.id for each in stored)
        said = f"Its run of {moment(run.at)} is {'being run again' if is_again else run.state}."
        said += " It waits, since its DAG is paused." * (dag.state == "paused")
        is_first = all(each.state != "running" for each in dag.runs)
        if is_first and not is_again and now - run.at > GRACE:
            said += " Check the scheduler." * (dag.state != "paused")
            yield Trouble("late", dag.id, said, None, dag.id, run.id)
        else:
            yield Trouble("running", dag.id, said, None, dag.id, run.id)


def unended(run: RunRecord, awaits: str | None, is_left: bool) -> Trouble:
    """A run that is running, or awaits a task. `is_left` says that Airflow has nothing more to do for it."""
    said = f"Its run of {moment(run.started_at)}"
    kind: Kind = "unfinished"
    if run.status == "running" and not is_left:
        doing = {"judge": "is being judged", "confirm": "is measuring its doubtful cases again"}
        kind, said = "running", f"{said} {doing.get(awaits or '', 'is being measured')}."
    elif awaits:
        said += f" got no verdict from the task {awaits}. See that task's log, and clear it."
    else:
        said += (
            " has ended in Airflow, but its results were never loaded. See the log of load, and clear that task; "
            "or else the suite's next run loads them."
        )
    return Trouble(kind, run.suite, said, None, run.dag_id, run.dag_run_id, run.run_id)


def unscheduled(dag: Dag, runs: Sequence[RunRecord]) -> Trouble | None:
    """A schedule that is not late yet, and gives no reason to trust it. `runs` are the DAG's, newest first."""
    due = (
        f"Its {'next' if dag.last_scheduled_at else 'first'} start is due at {moment(dag.due_at)}."
        if dag.due_at
        else ""
    )
    has_run = dag.last_scheduled_at or any(run.trigger == "scheduled" for run in runs)
    if dag.schedule and dag.state == "paused":
        never = "" if has_run else "Its schedule has never started a run. "
        return Trouble(
            "paused", dag.id, f"{never}Nothing starts until its DAG is turned on. {due}", None, dag.id
        )
    if dag.schedule and not has_run:
        return Trouble("unproven", dag.id, f"Its schedule has never started a run. {due}", None, dag.id)
    if not dag.schedule and not has_run and runs and runs[0].schedule and runs[0].suite == dag.id:
        text = (
            "Its last run's suite file had a schedule, but its DAG has none. "
            "Only a file in include/suites/ is scheduled."
        )
        return Trouble("unproven", dag.id, text, None, dag.id)
    return None


def late(
    name: str, dag_id: str, state: DagState, missed_at: datetime, is_busy: bool, now: datetime
) -> Trouble:
    said = f"Its run of {moment(missed_at)}, {ago(missed_at, now)}, never started. "
    if state == "gone":
        return Trouble(
            "late", name, said + "Its DAG is gone: check the suite file and the DAG's import errors."
        )
    cause = "The run before it has not ended." if is_busy else "Check the scheduler."
    return Trouble("late", name, said + ("Its DAG is paused." if state == "paused" else cause), None, dag_id)


def loaded_late(run: RunRecord) -> Trouble:
    said = (
        f"Its run of {moment(run.started_at)} was loaded late, and held only against its limits. "
        "Clear its task judge to hold it against its history."
    )
    return Trouble("unjudged", run.suite, said, None, run.dag_id, run.dag_run_id)


def hidden(suite: str) -> Trouble:
    said = "It is also run by a DAG whose runs you may not read, and the finding holds that DAG's results."
    return Trouble("hidden", suite, f"{said} Ask someone who may.")
