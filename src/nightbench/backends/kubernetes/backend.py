"""Moves a round on, one pod at a time, from what the ledger and the cluster say."""

import asyncio
import contextlib
import statistics
import time
from datetime import datetime
from pathlib import Path

from nightbench.agent.plan import Json
from nightbench.agent.state import Unmeasured, cancelled, past_deadline, read_json
from nightbench.backends.checks import Checklist, Needs
from nightbench.backends.kubernetes import checks, manifests, result_store
from nightbench.backends.kubernetes.api import Api
from nightbench.backends.kubernetes.commands import CommandPod
from nightbench.backends.kubernetes.inventory import check_access, list_nodes
from nightbench.backends.kubernetes.ledger import ClaimedPod, Entry, Ledger, Outdated
from nightbench.backends.kubernetes.pods import Pods, Status, put_json
from nightbench.backends.kubernetes.timings import TimedPod, complete_report
from nightbench.backends.protocol import Access, Inventory, Progress, Work
from nightbench.errors import TargetError
from nightbench.suite.kubernetes import KubernetesTarget

# A pod on a lost node is never confirmed gone.
_OVERDUE_S = 120
_CLOSING_S = 5


class KubernetesBackend:
    def __init__(self, target: KubernetesTarget, host: str, access: Access) -> None:
        self._target, self._api, self._zipapp = target, Api(target, access), access.agent
        self._rounds: dict[str, _Round] = {}

    async def probe(self) -> Inventory:
        await check_access(self._api)
        counted = bool(self._target.expect and self._target.expect.nodes)
        return Inventory(None, await list_nodes(self._api, self._target.gpu_resource, counted))

    def checks(self, needs: Needs) -> list[str]:
        return checks.names(self._target, needs)

    async def check(self, needs: Needs, found: Checklist) -> None:
        await checks.check(self._api, self._target, needs, found)

    async def advance(self, work: Work, wait_s: float = 0) -> Progress:
        return await self._round(work).advance(wait_s)

    async def cancel(self, work: Work) -> None:
        await self._round(work).cancel()

    async def fetch(self, work: Work, into: Path) -> float:
        entry = await Ledger(self._api, work).read()
        if entry is None:
            return 0.0
        await result_store.retrieve(self._api, entry.state.newest, into)
        if entry.state.ending is not None:
            put_json(into / "finished.json", entry.state.ending)
        clocks = [(read_json(str(path)) or {})["offset_s"] for path in into.glob("clocks/*.json")]
        offset_s = float(statistics.median(clocks or [0]))
        for step in filter(manifests.is_timed, work.plan.steps):
            complete_report(into, step, offset_s)
        return offset_s

    async def release(self, work: Work) -> None:
        await Ledger(self._api, work).remove()

    async def prune(self, request: Json) -> list[tuple[str, int]]:
        return []

    async def close(self) -> None:
        try:
            for round_ in self._rounds.values():
                await round_.leave()
        finally:
            await self._api.close()

    def _round(self, work: Work) -> "_Round":
        if work.name not in self._rounds:
            self._rounds[work.name] = _Round(Pods(self._api, self._target, work), self._zipapp)
        return self._rounds[work.name]


class _Round:
    def __init__(self, pods: Pods, zipapp: bytes) -> None:
        self._pods, self._ledger, self._steps, self._zipapp = pods, pods.ledger, pods.plan.steps, zipapp
        self._current: CommandPod | TimedPod | None = None
        self._stays = False
        """Whether this caller is one that watches, and so may begin a timing."""
        self._ended: Progress | None = None

    async def advance(self, wait_s: float) -> Progress:
        until = time.monotonic() + wait_s
        self._stays = self._stays or wait_s > 0
        while self._ended is None:
            entry = await self._ledger.read() or await self._open((await self._pods.payload()).time_left_s)
            try:
                progress, pause_s = await self._move(entry, max(0.0, until - time.monotonic()))
            except Outdated:
                continue
            if progress.finished:
                self._ended = progress
            elif time.monotonic() + pause_s >= until:
                self._stays = True
                return progress
            else:
                await asyncio.sleep(pause_s)
        return self._ended

    async def cancel(self) -> None:
        entry = await self._ledger.read() or await self._open(None, cancelled=True)
        if entry.state.ending is None and not entry.cancelled:
            await self._ledger.request_cancel()
        while not (await self.advance(5)).finished:
            pass

    async def leave(self) -> None:
        """Frees a timing at once for the next caller, who would otherwise wait to see that this one is silent."""
        if isinstance(self._current, TimedPod) and self._current.is_owned():
            await self._current.halt()
            with contextlib.suppress(TargetError, Outdated, TimeoutError):
                await asyncio.wait_for(self._current.give_up(), _CLOSING_S)

    async def _open(self, time_left_s: float | None, cancelled: bool = False) -> Entry:
        pods = manifests.pods_of(self._pods.plan, self._pods.target, {"labels": self._ledger.labels()})
        return await self._ledger.open(pods, time_left_s, cancelled)

    async def _move(self, entry: Entry, wait_s: float) -> tuple[Progress, float]:
        state, stop = entry.state, _reason_to_stop(entry)
        if self._current and (state.claim is None or state.claim.name != self._current.name):
            if isinstance(self._current, TimedPod):
                await self._current.halt()
            self._current = None
        lingering, status = await self._delete_spent(entry), Status()
        if state.claim is None and state.ending is None:
            if stop or state.done == len(self._steps):
                unfinished = stop if state.done < len(self._steps) else None
                entry = await self._ledger.write(entry, ending=unfinished.as_json() if unfinished else {})
            elif not manifests.is_timed(self._steps[state.done]) or (self._stays and not lingering):
                entry = await self._claim(entry)
        state = entry.state
        if state.claim:
            self._current = self._current or self._handler(entry, owned=False)
            status = await self._current.advance(entry, stop, wait_s)
        elif lingering:
            status = Status(f"waiting for the pod {lingering[0]} to go", pause_s=0.1)
        progress = Progress(
            total=len(self._steps),
            done=state.done + status.done,
            finished=state.ending is not None and not lingering,
            running=status.running,
            waiting=status.waiting,
            readings=status.readings or {},
            measuring_s=max(0.0, time.time() - state.opened_at),
        )
        return progress, status.pause_s

    async def _claim(self, entry: Entry) -> Entry:
        count = entry.state.pods + 1
        claim = ClaimedPod(f"{self._ledger.name}-{count}", time.time())
        entry = await self._ledger.write(entry, pods=count, claim=claim)
        self._current = self._handler(entry, owned=True)
        return entry

    def _handler(self, entry: Entry, owned: bool) -> CommandPod | TimedPod:
        if manifests.is_timed(self._steps[entry.state.done]):
            return TimedPod(self._pods, entry, owned)
        return CommandPod(self._pods, self._zipapp, entry)

    async def _delete_spent(self, entry: Entry) -> list[str]:
        """Deletes the pods that the ledger has given up, and names those that are still there."""
        spent = [pod for pod in await self._ledger.pods() if _is_spent(pod, entry)]
        for pod in spent:
            if not pod["metadata"].get("deletionTimestamp") or _is_idle(pod):
                options = {"gracePeriodSeconds": 1} if _is_idle(pod) else {}
                await self._pods.api.delete("pods", pod, **options)
        return [pod["metadata"]["name"] for pod in spent if not _is_overdue(pod)]


def _reason_to_stop(entry: Entry) -> Unmeasured | None:
    late = entry.state.deadline is not None and time.time() > entry.state.deadline
    return cancelled() if entry.cancelled else past_deadline() if late else None


def _is_spent(pod: Json, entry: Entry) -> bool:
    """A pod with a higher number was claimed after the entry was read."""
    name, claim = pod["metadata"]["name"], entry.state.claim
    return int(name.rpartition("-")[2]) <= entry.state.pods and (claim is None or claim.name != name)


def _is_idle(pod: Json) -> bool:
    """One that ran commands, and has not yet been told to go at once."""
    ran_commands = any(volume["name"] == "nightbench" for volume in pod["spec"].get("volumes", ()))
    return ran_commands and pod["metadata"].get("deletionGracePeriodSeconds", 2) > 1


def _is_overdue(pod: Json) -> bool:
    due = pod["metadata"].get("deletionTimestamp")
    return bool(due) and time.time() > datetime.fromisoformat(due).timestamp() + _OVERDUE_S
