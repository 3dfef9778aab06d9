"""Brings the records of a round's jobs up to date with one poll."""

import time
from typing import Dict, List, Optional

from ..reasons import Reason
from ..state import RoundFolder, Unmeasured
from . import queue
from .ledger import DEFERRED, UNSURE, Job, Ledger
from .queue import Row
from .settling import settle

# A request that sbatch gave up on may still reach a busy controller.
_LATE_JOB_S = 60.0
# What a node wrote last may show on the login node a little later.
_LATE_FILES_S = 3.0
# A node that hangs keeps its job COMPLETING.
_STUCK_S = 300.0
_GONE = "GONE"


class Tracker:
    def __init__(self, folder: RoundFolder, ending: Optional[Unmeasured]) -> None:
        self._folder, self._ending, self._ledger = folder, ending, Ledger(folder)

    def updated(self, job: Job, rows: Optional[Dict[str, List[Row]]]) -> Job:
        """`rows` is None when the poll failed. Then only the job's own word can end it."""
        if job.state == DEFERRED:
            return job
        began = self._ledger.marked(job.number, "began")
        job = job._replace(id=job.id or (began["id"] if began else ""))
        if rows is None:
            return self._settle(job, "") if self._ended_by_itself(job) else job
        row = next((row for row in rows.get(job.name, ()) if row.id == job.id or not job.id), None)
        if row is None and not job.id:
            return self._never_arrived(job)
        state = row.state if row else _GONE
        since = job.since if state == job.state else time.time()
        job = job._replace(
            id=row.id if row else job.id, state=state, reason=row.reason if row else "", since=since
        )
        if state == "COMPLETING":
            over = self._ended_by_itself(job) or time.time() - since > _STUCK_S
            return self._settle(job, "") if over else job
        if row and began and row.restarts > began["restarts"]:
            return self._settle(job, "REQUEUED")
        if row and state not in queue.ENDED:
            return job
        if self._ledger.marked(job.number, "ended") or time.time() - since > _LATE_FILES_S:
            return self._settle(job, state if row else "")
        return job

    def _ended_by_itself(self, job: Job) -> bool:
        return self._ledger.marked(job.number, "ended") == {"terminated": False}

    def _settle(self, job: Job, state: str) -> Job:
        return settle(self._folder, job, state, self._ending)

    def _never_arrived(self, job: Job) -> Job:
        if job.state != UNSURE or time.time() - job.since < _LATE_JOB_S:
            return job
        why = Unmeasured(
            Reason.UNREACHABLE, "Slurm did not take the job: " + (job.reason or "sbatch was interrupted")
        )
        return job._replace(ended_at=time.time(), failure=why.as_json())
