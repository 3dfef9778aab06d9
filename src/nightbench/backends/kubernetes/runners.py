"""What runs a case inside its pod: the agent, or where the image cannot run that, a shell script."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from nightbench.agent.plan import Json
from nightbench.agent.state import Unmeasured
from nightbench.backends.protocol import Work
from nightbench.backends.remote import RemoteAgent


@dataclass(frozen=True)
class RunnerState:
    finished: bool = False
    terminating: bool = False
    """The kubelet has told the container to stop."""
    done: int = 0
    running: tuple[str, ...] = ()
    waiting: str = ""
    reading: Json | None = None
    oom_kills: int = 0
    tails: Mapping[str, str] = field(default_factory=dict)
    """The ends of the running case's logs, with secrets masked."""
    why: Unmeasured | None = None
    """A reason to stop that only the caller can see."""


class PodRunner(Protocol):
    async def look(self, wait_s: float) -> RunnerState:
        """Starts the work if nobody has."""

    async def gather(self, into: Path, restarted: bool) -> float | None:
        """Stops the work and fills `into` like a round folder. Returns the pod's clock offset, if it is known."""


class AgentRunner:
    def __init__(self, agent: RemoteAgent, work: Work) -> None:
        self._agent, self._work = agent, work
        self._finished = False

    async def look(self, wait_s: float) -> RunnerState:
        answer = await self._agent.ask("pod.live.look", self._work, wait_s=wait_s)
        if "missing" in answer:
            await self._agent.advance("detached.advance", self._work)
            return RunnerState(waiting="starting")
        progress = answer["progress"]
        self._finished = progress["finished"]
        return RunnerState(
            finished=progress["finished"],
            terminating=answer["terminating"],
            done=progress["done"],
            running=tuple(progress["running"]),
            waiting=progress["waiting"],
            reading=next(iter(progress["readings"].values()), None),
            oom_kills=answer["oom_kills"],
            tails=answer["tails"],
        )

    async def gather(self, into: Path, restarted: bool) -> float | None:
        if not self._finished:
            await self._agent.ask("detached.cancel", self._work)
        return await self._agent.fetch(self._work, into)
