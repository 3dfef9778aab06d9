"""A round's state in the cluster.

It is an annotation of one Job, changed only by compare-and-swap. The Job starts no pod: it is there to own all of
the round's objects, and to expire, so that the cluster itself removes what a dead caller leaves.
"""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.backends.kubernetes.api import Api, Refusal
from nightbench.backends.protocol import Work
from nightbench.errors import TargetError
from nightbench.suite.kubernetes import PodPlacement
from nightbench.suite.pod_template import main_container

FORMAT = 1
KEPT_FOR_S = 7 * 86400
"""How long results wait to be fetched, beyond the round's worst case."""
_STATE, _CANCELLED, _HEARTBEAT = "nightbench/state", "nightbench/cancelled", "nightbench/heartbeat"


@dataclass(frozen=True)
class ClaimedPod:
    """The one pod that the round may have now. Times are Unix times."""

    name: str
    since: float
    uid: str | None = None
    scheduled_at: float | None = None
    occupant: str | None = None
    """Its runner, `agent` or `shell`, once work may have started in it. Stored ledgers have this name."""


@dataclass(frozen=True)
class State:
    opened_at: float
    deadline: float | None = None
    done: int = 0
    """Steps end in the plan's order."""
    turns: int = 0
    """Timings that the current step has so far."""
    interruptions: int = 0
    """Timings of the current turn that were thrown away."""
    pods: int = 0
    claim: ClaimedPod | None = None
    node: str | None = None
    """Where the last pod ran."""
    newest: str | None = None
    """The last link in the chain of stored results."""
    ending: Json | None = None
    """The content of finished.json, once nothing more will run."""
    format: int = FORMAT


@dataclass(frozen=True)
class Entry:
    """The ledger as it was read."""

    state: State
    cancelled: bool
    heartbeat: str
    job: Json = field(repr=False)


class Outdated(Exception):
    """Another caller has moved the round on."""


class Ledger:
    def __init__(self, api: Api, work: Work) -> None:
        self.name = "nightbench-" + hashlib.sha256(work.name.encode()).hexdigest()[:16]
        self._api, self._plan = api, work.plan
        self._uid: str | None = None

    async def read(self) -> Entry | None:
        job = await self._api.get(f"jobs/{self.name}")
        return self._entry(job) if job and not job["metadata"].get("deletionTimestamp") else None

    async def open(self, time_left_s: float | None, cancelled: bool = False) -> Entry:
        """The first of several callers wins."""
        if self._uid:
            raise self._gone()
        now = time.time()
        state = State(now, None if time_left_s is None else now + time_left_s)
        notes = {_STATE: json.dumps(asdict(state)), **({_CANCELLED: "true"} if cancelled else {})}
        job = await self._api.create("jobs", self._job(notes))
        entry = self._entry(job) if job else await self.read()
        if entry is None:
            raise self._gone()
        return entry

    async def write(self, entry: Entry, **changes: Any) -> Entry:
        """Raises `Outdated` unless the state is still the one on `entry`."""
        before = entry.job["metadata"]["annotations"][_STATE]
        after = json.dumps(asdict(replace(entry.state, **changes)))
        try:
            return await self._patch(_change("test", _STATE, before), _change("replace", _STATE, after))
        except Refusal as refusal:
            if refusal.status == 422:
                raise Outdated from None
            raise

    async def request_cancel(self) -> None:
        await self._patch(_change("add", _CANCELLED, "true"))

    async def beat(self) -> None:
        await self._patch(_change("add", _HEARTBEAT, repr(time.time())))

    async def remove(self) -> None:
        if entry := await self.read():
            await self._api.delete("jobs", entry.job, propagationPolicy="Background")

    async def pods(self) -> list[Json]:
        """Only those that this round made, whatever labels others carry."""
        found = await self._api.items("pods", labelSelector=f"nightbench/round={self.name}")
        return [pod for pod in found if self.owns(pod)]

    def owns(self, found: Json) -> bool:
        return any(owner["uid"] == self._uid for owner in found["metadata"].get("ownerReferences", ()))

    def metadata(self, name: str) -> Json:
        """For an object that goes when the Job does. The owner is no controller, so the Job ignores it."""
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": self.name, "uid": self._uid}
        return {"name": name, "labels": self._labels(), "ownerReferences": [owner]}

    def _labels(self) -> dict[str, str]:
        return {
            "app.kubernetes.io/managed-by": "nightbench",
            "nightbench/suite": self._plan.suite[:63].strip("_.-"),
            "nightbench/run": self._plan.run_id,
            "nightbench/round": self.name,
        }

    def _job(self, notes: dict[str, str]) -> Json:
        plan = self._plan
        longest_s = sum(plan.queue_timeout_s + step.longest_s() for step in plan.steps)
        # A policy may check the template of a Job that starts nothing, so it is given the benchmark's image.
        image = main_container(PodPlacement.of(plan.steps[0]).pod)["image"] if plan.steps else "none"
        template = {"restartPolicy": "Never", "containers": [{"name": "unused", "image": image}]}
        return {
            "metadata": {"name": self.name, "labels": self._labels(), "annotations": notes},
            "spec": {
                "parallelism": 0,
                "activeDeadlineSeconds": int(min(longest_s, 3 * KEPT_FOR_S)) + KEPT_FOR_S,
                "ttlSecondsAfterFinished": 0,
                "template": {"spec": template},
            },
        }

    async def _patch(self, *changes: Json) -> Entry:
        try:
            return self._entry(await self._api.send("PATCH", f"jobs/{self.name}", list(changes)))
        except Refusal as refusal:
            raise (self._gone() if refusal.status == 404 else refusal) from None

    def _entry(self, job: Json) -> Entry:
        notes, self._uid = job["metadata"]["annotations"], job["metadata"]["uid"]
        said = json.loads(notes[_STATE])
        if said["format"] > FORMAT:
            raise TargetError("a newer nightbench started this round; upgrade nightbench", permanent=True)
        state = State(**(said | {"claim": said["claim"] and ClaimedPod(**said["claim"])}))
        return Entry(state, _CANCELLED in notes, notes.get(_HEARTBEAT, ""), job)

    def _gone(self) -> TargetError:
        text = (
            f"the Job {self.name}, which holds this round and its results, was deleted; run the suite again"
        )
        return TargetError(text, Reason.CANCELLED, permanent=True)


def _change(operation: str, annotation: str, value: str) -> Json:
    return {"op": operation, "path": f"/metadata/annotations/{annotation.replace('/', '~1')}", "value": value}
