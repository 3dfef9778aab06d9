"""`backend: slurm`: a cluster, through its login node or from a machine that has sbatch."""

import sys

from nightbench.backends.checks import Checklist, Needs, node_count
from nightbench.backends.host import HostBackend
from nightbench.backends.protocol import Access, Inventory, Progress, Work
from nightbench.backends.remote import RemoteAgent
from nightbench.backends.transport import transport_for
from nightbench.suite.slurm import SlurmLogin, SlurmTarget


def login_agent(login: SlurmLogin, access: Access) -> RemoteAgent:
    (host,) = login.host_keys()
    python = None if host or login.connection else sys.executable
    return RemoteAgent(transport_for(login, host, access), login, access.agent, python)


class SlurmBackend(HostBackend):
    """The workdir is on the login node, so fetching and pruning are as on any host."""

    _other_workdir = "; the nodes must share it, as in `workdir: /SCRATCH/$USER/nightbench`"

    def __init__(self, target: SlurmTarget, host: str, access: Access) -> None:
        super().__init__(login_agent(target, access))
        self._target = target

    async def probe(self) -> Inventory:
        options = self._target.options()
        answer = await self._agent.ask(
            "slurm.nodes.probe",
            partition=options.get("partition"),
            constraint=options.get("constraint"),
            reserved="reservation" in options,
        )
        return Inventory(None, answer["nodes"])

    def checks(self, needs: Needs) -> list[str]:
        names = super().checks(needs)
        names.insert(names.index("workdir") + 1, "slurm")
        return [*names, *["nodes"] * bool(self._target.expect and self._target.expect.nodes)]

    async def check(self, needs: Needs, found: Checklist) -> None:
        assert needs.plan_for is not None  # Only ssh targets are sampled from outside.
        await self._check_basics(needs, found)
        nodes = (await self.probe()).nodes
        plan = needs.plan_for(nodes).as_json()
        answer = await self._agent.ask(
            "checks.cluster.cases", plan=plan, files=needs.files, secrets=needs.secrets
        )
        found.add_rows(answer["rows"])
        if self._target.expect and self._target.expect.nodes:
            found.add_rows([node_count(nodes, self._target.expect.nodes)])

    async def advance(self, work: Work, wait_s: float = 0) -> Progress:
        """Returns at once: the caller does the waiting, so that no process stays on the login node."""
        return await self._agent.advance("slurm.dispatch.advance", work)

    async def cancel(self, work: Work) -> None:
        await self._agent.ask("slurm.dispatch.cancel", work)


BACKEND = SlurmBackend
