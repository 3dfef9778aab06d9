"""Times one pod from its creation until it is Ready, by when a watch reports each step.

The times in a pod's status have whole seconds, and come from several clocks.
"""

import asyncio
import contextlib
import json
import time
from dataclasses import dataclass

from nightbench.agent.plan import Json, Step
from nightbench.agent.reasons import Reason
from nightbench.agent.state import Unmeasured
from nightbench.backends.kubernetes import diagnosis
from nightbench.backends.kubernetes.pods import OverQuota, Pods
from nightbench.backends.kubernetes.shell_report import fatal_output
from nightbench.errors import TargetError
from nightbench.suite.pod_template import main_container
from nightbench.suite.values import describe_seconds

_CHECK_EVERY_S = 1.5
_TICK_S = 0.1
# News is late by as long as this process was busy, so after a longer pause it times nothing.
_LONGEST_STALL_S = 1.0


class Interrupted(Exception):
    """The watch may have missed, or delayed, a step."""


@dataclass(frozen=True)
class Timing:
    """Seconds are counted from the pod's creation."""

    created_at: float
    scheduled_s: float
    started_s: float
    ready_s: float


class ReadyTimer:
    def __init__(self, pods: Pods, step: Step, manifest: Json) -> None:
        self.pod: Json | None = None
        """As the watch last showed it."""
        self.waiting = "starting"
        self._pods, self._step, self._manifest = pods, step, manifest
        self._name, self._container = manifest["metadata"]["name"], main_container(manifest)["name"]
        self._marks: dict[str, float] = {}
        self._watching = asyncio.Event()
        self._began = self._ticked_at = time.monotonic()
        self._doubtful_until = 0.0
        self._asked = False
        """Whether the pod may exist."""

    async def run(self) -> Timing:
        """Raises `Unmeasured` for a pod that will not get Ready, and `Interrupted`."""
        self._began = self._ticked_at = time.monotonic()
        tasks = [asyncio.ensure_future(each) for each in (self._watch(), self._supervise(), self._tick())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            next(task for task in tasks if task.done()).result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        created = self._marks["created"]
        return Timing(
            time.time() - (time.monotonic() - created),
            *(self._marks[name] - created for name in ("scheduled", "started", "ready")),
        )

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK_S)
            now = time.monotonic()
            if now - self._ticked_at > _LONGEST_STALL_S:
                self._doubtful_until = now + 2 * _TICK_S
            self._ticked_at = now
            self._check_time()

    async def _watch(self) -> None:
        while True:
            try:
                if await self._read_events():
                    return
            except TargetError as error:
                if error.permanent:
                    raise
                self.waiting = str(error)
            self._watching.clear()
            # In the queue nothing is being timed but the wait itself, so the watch may resume.
            if self._asked and list(self._marks) != ["created"]:
                raise Interrupted
            await asyncio.sleep(0.2)

    async def _read_events(self) -> bool:
        """True once the pod is Ready, and False when the watch ends."""
        # Listed first: a watch that starts with the current state is refused by servers with an older etcd.
        chosen = {"fieldSelector": f"metadata.name={self._name}"}
        listed = await self._pods.api.send("GET", "pods", None, **chosen)
        if any(
            self._on_event({"type": "ADDED", "object": pod}, is_old=True) for pod in listed["items"] or ()
        ):
            return True
        query = {
            "resourceVersion": listed["metadata"]["resourceVersion"],
            "timeoutSeconds": f"{self._pods.plan.queue_timeout_s + self._step.timeout_s + 60:.0f}",
            "allowWatchBookmarks": "true",
        }
        async with self._pods.api.watch("pods", **chosen, **query) as lines:
            self._watching.set()
            async for line in lines:
                # A line without its end is what a cut connection leaves.
                if line.endswith(b"\n") and self._on_event(json.loads(line), is_old=False):
                    return True
        return False

    def _on_event(self, event: Json, is_old: bool) -> bool:
        """True once the pod is Ready."""
        now = time.monotonic()
        if event["type"] not in ("ADDED", "MODIFIED", "DELETED"):
            return False
        pod = self.pod = event["object"]
        self.waiting = self.waiting if diagnosis.is_scheduled(pod) else diagnosis.waiting_for(pod)
        if why := diagnosis.trouble(pod) or (event["type"] == "DELETED" and diagnosis.vanished(())):
            raise why
        reached = {
            "created": True,
            "scheduled": diagnosis.is_scheduled(pod),
            "started": diagnosis.is_running(pod, self._container) or diagnosis.is_ready(pod),
            "ready": diagnosis.is_ready(pod),
        }
        new = [name for name, there in reached.items() if there and name not in self._marks]
        if new and (is_old or now < self._doubtful_until or now - self._ticked_at > _LONGEST_STALL_S):
            raise Interrupted
        self._marks |= dict.fromkeys(new, now)
        return "ready" in self._marks

    async def _supervise(self) -> None:
        await self._create()
        unheard = None
        while True:
            await asyncio.sleep(_CHECK_EVERY_S)
            # A connection that dies without a word looks like a pod that does nothing.
            if unheard and unheard[0] is self.pod and _version(unheard[1]) != _version(self.pod):
                raise Interrupted
            with contextlib.suppress(TargetError):
                unheard = (self.pod, await self._check())

    async def _create(self) -> None:
        while True:
            await self._watching.wait()
            self._asked = True
            try:
                await self._pods.create(self._manifest)
                return
            except OverQuota as full:
                self.waiting, self._asked = str(full), False
            await asyncio.sleep(_CHECK_EVERY_S)

    async def _check(self) -> Json:
        pod, events = await self._pods.get(self._name), await self._pods.events(self._name)
        if pod is None:
            raise diagnosis.vanished(events)
        if why := diagnosis.trouble(pod, events):
            raise why
        logs = await self._pods.logs(pod) if self._step.fail_on else {}
        if why := fatal_output(self._step, logs.values()):
            raise why
        self.waiting = diagnosis.waiting_for(pod, events)
        return pod

    def _check_time(self) -> None:
        now = time.monotonic()
        queue_timeout_s, timeout_s = self._pods.plan.queue_timeout_s, self._step.timeout_s
        if "scheduled" not in self._marks and now - self._began > queue_timeout_s:
            raise diagnosis.never_scheduled(self.waiting, queue_timeout_s)
        if now - self._marks.get("scheduled", now) > timeout_s:
            reason = f"the pod was not Ready within {describe_seconds(timeout_s)}: {self.waiting}"
            raise Unmeasured(Reason.TIMEOUT, f"{reason}; raise timeout, or see its log")


def _version(pod: Json | None) -> str | None:
    return pod["metadata"]["resourceVersion"] if pod else None
