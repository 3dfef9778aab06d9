"""Gives an outcome to the cases that a job's end cut short, and to those that no job will take."""

import contextlib
import os
import time
from typing import Dict, Iterable, Optional

from ..plan import Json
from ..reasons import Reason
from ..state import RoundFolder, Unmeasured, disk_full, names_in, read_json
from ..text import read_end
from . import endings, queue
from .ledger import Job, Ledger

_LOG_TAIL_BYTES = 65536
_FINAL_CODES = (Reason.CANCELLED, Reason.WORKDIR, Reason.JOB_LOST, Reason.NO_PYTHON)


def job_details(job: Job) -> Json:
    details = {"job_id": job.id, "job_name": job.name, "sbatch": job.arguments, "job_script": job.script}
    return {key: value for key, value in details.items() if value}


def settle(folder: RoundFolder, job: Job, state: str, ending: Optional[Unmeasured]) -> Job:
    """`state` is Slurm's last word, or empty. `ending` is why the round itself is ending, if it is."""
    ledger, outcomes = Ledger(folder), _outcomes(folder, job)
    by_itself = ledger.ended_by_itself(job.number)
    log = _log_tail(ledger.log(job.number))
    if not by_itself:
        state = _cause(job, state, log or "")
    why = endings.why_ended(job, state, log, folder.workdir)
    if folder.met_full_disk(job.number):
        why = disk_full()
    elif ending and (state == "CANCELLED" or not endings.is_telling(state)):
        why = ending
    for number, outcome in outcomes.items():
        for_memory = state == "OUT_OF_MEMORY" and ledger.marked(job.number, "killed-{}".format(number)) == {}
        if outcome is None:
            folder.abandon(number, why)
        elif outcome.get("code") == Reason.TERMINATED or for_memory:
            folder.complete(number, dict(outcome, **why.as_json()))
    _mark_samplers_stopped(folder.path("runners", job.number, "telemetry"))
    return job._replace(
        ended_at=time.time(),
        worked=bool(outcomes),
        failure=None if by_itself else why.as_json(),
        final=not by_itself and why.code in _FINAL_CODES,
    )


def give_up(folder: RoundFolder, numbers: Iterable[int], why: Json, job: Optional[Job] = None) -> None:
    """For steps that never started. `job` is the last that was meant for them."""
    outcome = dict(why)
    if job is not None:
        outcome["details"] = job_details(job)
        if job.id and not job.worked and job.ended_at:
            outcome["queued_s"] = max(0.0, job.ended_at - job.created_at)
    for number in numbers:
        folder.complete(number, outcome)


def _cause(job: Job, state: str, log: str) -> str:
    logged = endings.logged_state(log)
    # A job that is killed for its memory, or requeued, may go on to show any state.
    if logged in ("OUT_OF_MEMORY", "REQUEUED") or not endings.is_telling(state) or state == "REQUEUED":
        state = logged or state
    if job.id and state in ("", "REQUEUED"):
        return queue.accounted_state(job.id, job.name) or state
    return state


def _outcomes(folder: RoundFolder, job: Job) -> Dict[int, Optional[Json]]:
    """Of the steps that this job took. None for one that it did not finish."""
    done = folder.done()
    return {
        number: read_json(folder.path("done", "{}.json".format(number))) if number in done else None
        for number in sorted(folder.claimed().intersection(job.steps))
        if folder.started(number).get("runner") == str(job.number)
    }


def _log_tail(path: str) -> Optional[str]:
    if os.path.basename(path) not in names_in(os.path.dirname(path)):
        return None
    return read_end(path, _LOG_TAIL_BYTES).decode("utf-8", "replace")


def _mark_samplers_stopped(telemetry: str) -> None:
    """Or the last reading of one that was killed would be shown as live."""
    for node in names_in(telemetry):
        with contextlib.suppress(OSError), open(os.path.join(telemetry, node, "stopped"), "ab"):
            pass
