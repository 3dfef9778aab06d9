"""`backend: slurm`: a cluster, through its login node or from a machine that has sbatch."""

import sys
from pathlib import Path

from nightbench.backends.protocol import Access, Inventory, Progress, Work
from nightbench.backends.remote import RemoteAgent
from nightbench.backends.transport import transport_for
from nightbench.suite.slurm import SlurmLogin, SlurmTarget


def login_agent(login: SlurmLogin, access: Access) -> RemoteAgent:
    (host,) = login.host_keys()
    python = None if host or login.connection else sys.executable
    return RemoteAgent(transport_for(login, host, access.connect_ssh), login, access.agent, python)


class SlurmBackend:
    def __init__(self, target: SlurmTarget, host: str, access: Access) -> None:
        self._target, self._agent = target, login_agent(target, access)

    async def probe(self) -> Inventory:
        options = self._target.options()
        answer = await self._agent.ask(
            "slurm.nodes.probe",
            partition=options.get("partition"),
            constraint=options.get("constraint"),
            reserved="reservation" in options,
        )
        return Inventory(None, answer["nodes"])

    async def advance(self, work: Work, wait_s: float = 0) -> Progress:
        """Returns at once: the caller does the waiting, so that no process stays on the login node."""
        return await self._agent.advance("slurm.dispatch.advance", work)

    async def cancel(self, work: Work) -> None:
        await self._agent.ask("slurm.dispatch.cancel", work)

    async def fetch(self, work: Work, into: Path) -> float:
        return await self._agent.fetch(work, into)

    async def close(self) -> None:
        await self._agent.transport.close()


BACKEND = SlurmBackend
