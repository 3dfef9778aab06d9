"""A round's state in the cluster.

It is an annotation of one Job, changed only by compare-and-swap. The Job starts no pod: it is there to own all of
the round's objects, and to expire, so that the cluster itself removes what a dead caller leaves.
"""

import hashlib
import itertools
import json
import time
from collections.abc import Iterable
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
# The cluster sets these on a Job's template, and refuses other values, as in a manifest copied from a Job's pod.
_SET_BY_JOBS = (
    "job-name",
    "controller-uid",
    "batch.kubernetes.io/job-name",
    "batch.kubernetes.io/controller-uid",
)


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
        self._job_labels: dict[str, str] = {}

    async def read(self) -> Entry | None:
        job = await self._api.get(f"jobs/{self.name}")
        return self._entry(job) if job and not job["metadata"].get("deletionTimestamp") else None

    async def open(self, pods: Iterable[Json], time_left_s: float | None, cancelled: bool = False) -> Entry:
        """The first of several callers wins. `pods` are those that the round will create."""
        if self._uid:
            raise self._gone()
        now = time.time()
        state = State(now, None if time_left_s is None else now + time_left_s)
        notes = {_STATE: json.dumps(asdict(state)), **({_CANCELLED: "true"} if cancelled else {})}
        job = await self._create(pods, notes)
        entry = self._entry(job) if job else await self.read()
        if entry is None:
            raise self._gone()
        return entry

    async def try_out(self, pods: Iterable[Json]) -> None:
        """Raises what `open` would, and makes nothing."""
        await self._create(pods, {}, dryRun="All")

    async def write(self, entry: Entry, **changes: Any) -> Entry:
        """Raises `Outdated` unless the state is still the one on `entry`."""
        before = entry.job["metadata"]["annotations"][_STATE]
        after = json.dumps(asdict(replace(entry.state, **changes)))
        try:
            return await self._patch(_change("test", _STATE, before), _change("replace", _STATE, after))
        except Refusal as refusal:
            # A policy's refusal has this status too.
            now = await self.read() if refusal.status == 422 else entry
            if now is None or now.state != entry.state:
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
        return {"name": name, "labels": self.labels(), "ownerReferences": [owner]}

    def metadata_of_data(self, name: str) -> Json:
        """With the user's labels that the Job has. Never for a pod, which must not get another case's."""
        return self.metadata(name) | {"labels": self._job_labels | self.labels()}

    def labels(self) -> dict[str, str]:
        return {
            "app.kubernetes.io/managed-by": "nightbench",
            "nightbench/suite": self._plan.suite[:63].strip("_.-"),
            "nightbench/run": self._plan.run_id,
            "nightbench/round": self.name,
        }

    async def _create(self, pods: Iterable[Json], notes: dict[str, str], **query: str) -> Json | None:
        """Policies check the template of a Job that starts nothing too, so it is the first pod that they accept.

        A bare one comes last, so that where every pod is faulty, each case can still be told its own fault.
        """
        refusals = []
        for pod in itertools.chain(pods, [self._bare_pod()]):
            try:
                return await self._api.create("jobs", self._job(pod, notes), **query)
            except Refusal as refusal:
                if not refusal.is_of_content():
                    raise
                refusals.append(refusal.said)
        text = f"the cluster refused the round's Job, which has the labels and spec of its pod: {refusals[0]}"
        raise TargetError(f"{text}; correct the template or set", Reason.POD_REFUSED, permanent=True)

    def _bare_pod(self) -> Json:
        steps = self._plan.steps
        image = main_container(PodPlacement.of(steps[0]).pod)["image"] if steps else "none"
        return {
            "metadata": {"labels": self.labels()},
            "spec": {"containers": [{"name": "unused", "image": image}]},
        }

    def _job(self, pod: Json, notes: dict[str, str]) -> Json:
        longest_s = sum(self._plan.queue_timeout_s + step.longest_s() for step in self._plan.steps)
        labels = {key: value for key, value in pod["metadata"]["labels"].items() if key not in _SET_BY_JOBS}
        return {
            "metadata": {"name": self.name, "labels": labels, "annotations": notes},
            "spec": {
                "parallelism": 0,
                "activeDeadlineSeconds": int(min(longest_s, 3 * KEPT_FOR_S)) + KEPT_FOR_S,
                "ttlSecondsAfterFinished": 0,
                "template": {
                    "metadata": pod["metadata"] | {"labels": labels},
                    "spec": pod["spec"] | {"restartPolicy": "Never"},
                },
            },
        }

    async def _patch(self, *changes: Json) -> Entry:
        try:
            return self._entry(await self._api.send("PATCH", f"jobs/{self.name}", list(changes)))
        except Refusal as refusal:
            raise (self._gone() if refusal.status == 404 else refusal) from None

    def _entry(self, job: Json) -> Entry:
        notes, self._uid = job["metadata"]["annotations"], job["metadata"]["uid"]
        self._job_labels = job["metadata"].get("labels", {})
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
