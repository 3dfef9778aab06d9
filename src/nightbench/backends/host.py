"""A plain host, on which the agent runs in the background."""

from pathlib import Path

from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.backends.checks import Checklist, Needs
from nightbench.backends.protocol import Inventory, Progress, Work
from nightbench.backends.remote import RemoteAgent
from nightbench.errors import TargetError

_INSTALL_PYTHON = ", or run there `sudo apt-get install python3` or `sudo dnf install python3`"


class HostBackend:
    _other_workdir = "; one that may serve is `workdir: /var/tmp/nightbench-$USER`"

    def __init__(self, agent: RemoteAgent) -> None:
        self._agent = agent

    async def probe(self) -> Inventory:
        return Inventory((await self._agent.ask("probe"))["hardware"])

    def checks(self, needs: Needs) -> list[str]:
        of_cases = ["hardware", *["container"] * needs.has_containers, "programs"] if needs.plan_for else []
        of_cases += ["secrets"] * bool(needs.secrets)
        return ["login", *["init"] * bool(self._agent.target.init), "python", "workdir", *of_cases]

    async def check(self, needs: Needs, found: Checklist) -> None:
        await self._check_basics(needs, found)
        if needs.plan_for:
            plan = needs.plan_for({}).as_json()
            answer = await self._agent.ask(
                "checks.host.cases", plan=plan, files=needs.files, secrets=needs.secrets
            )
            found.add_rows(answer["rows"])

    async def _check_basics(self, needs: Needs, found: Checklist) -> None:
        """One request tries them all, and its error shows how far it came."""
        target, transport = self._agent.target, self._agent.transport
        try:
            answer = await self._agent.ask(
                "checks.host.basics", files_bytes=needs.files_bytes, lock=target.lock
            )
        except TargetError as error:
            stage, remedy = self._stage_of(error.code) or ("login", await transport.remedy(error.code))
            self._passed_before(stage, found)
            if stage == "workdir":
                found.add("python", True, "3.6 or later")
            raise TargetError(f"{error}{remedy}") from None
        self._passed_before("python", found)
        found.add_rows(answer["rows"])

    def _stage_of(self, code: str) -> tuple[str, str] | None:
        """For an error that comes after the login: the check that it belongs to, and what completes its remedy."""
        stages: dict[str, tuple[str, str]] = {
            Reason.INIT_FAILED: ("init", "; correct the target's `init`"),
            # No other Python is looked for once the target names one.
            Reason.NO_PYTHON: ("python", "" if self._agent.target.python else _INSTALL_PYTHON),
            Reason.WORKDIR: ("workdir", self._other_workdir),
            Reason.DISK_FULL: ("workdir", self._other_workdir),
        }
        return stages.get(code)

    def _passed_before(self, stage: str, found: Checklist) -> None:
        if stage != "login":
            found.add("login", True, f"reached {self._agent.transport.name}")
        if stage not in ("login", "init") and self._agent.target.init:
            found.add("init", True, "it ran without an error")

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
