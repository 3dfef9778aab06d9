"""A plain host, on which the agent runs in the background."""

from pathlib import Path

from nightbench.agent.plan import Json
from nightbench.backends.protocol import Inventory, Progress, Work
from nightbench.backends.remote import RemoteAgent


class HostBackend:
    def __init__(self, agent: RemoteAgent) -> None:
        self._agent = agent

    async def probe(self) -> Inventory:
        return Inventory((await self._agent.ask("probe"))["hardware"])

    async def advance(self, work: Work, wait_s: float = 0) -> Progress:
        return await self._agent.advance("detached.advance", work, wait_s=wait_s)

    async def cancel(self, work: Work) -> None:
        await self._agent.ask("detached.cancel", work)

    async def fetch(self, work: Work, into: Path) -> float:
        return await self._agent.fetch(work, into)

    async def prune(self, request: Json) -> list[tuple[str, int]]:
        return list((await self._agent.ask("prune.prune", None, **request))["dropped"])

    async def close(self) -> None:
        await self._agent.transport.close()
