"""Checks every site of a suite, side by side."""

import asyncio
import contextlib
import io
import os
import shlex
import tarfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import IO

from nightbench.agent.plan import Json, Plan
from nightbench.backends.checks import Check, Checklist, Needs
from nightbench.backends.protocol import open_backend
from nightbench.backends.zipapp import build_agent
from nightbench.errors import NightbenchError, TargetError
from nightbench.run.record import Run
from nightbench.run.rounds import Probe
from nightbench.steps.credentials import Credentials
from nightbench.steps.planning import build_plan, first_attempts, telemetry_setting
from nightbench.steps.secrets import declared_sources
from nightbench.steps.sites import AT_ONCE
from nightbench.suite.cases import Suite
from nightbench.suite.targets import Target

# For each answer. It is longer than ssh's and Slurm's own limits, whose messages say more.
PATIENCE_S = 60.0
# A host that has not answered by then is not logging in, and so gives its turn to the next.
_TURN_S = 2.0


def sites_of(suite: Suite) -> list[tuple[str, str]]:
    """Each target and host that measures, or is sampled."""
    used = {name for case in suite.cases for name in (case.target, telemetry_setting(suite, case, "from_"))}
    targets = suite.settings.targets
    return [(name, host) for name in targets if name in used for host in targets[name].host_keys()]


class SiteChecks:
    def __init__(self, run: Run, bundle: bytes, credentials: Credentials) -> None:
        self._run, self._access = run, credentials.access(build_agent())
        self._files, self._files_bytes = _listed(bundle)
        self._turn = asyncio.Semaphore(AT_ONCE)
        self._one_login: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failed_logins: dict[object, str] = {}

    async def check(self, name: str, host: str) -> list[Check]:
        """Targets with the same way in take turns, so that a login which failed is not tried again."""
        target = self._run.suite.settings.targets[name]
        way_in = target.way_in(host) or name
        async with self._one_login[way_in]:
            answers = await self._check(name, target, host, self._failed_logins.get(way_in))
            if answers[0].ok is False:
                self._failed_logins[way_in] = answers[0].detail
        return answers

    async def _check(self, name: str, target: Target, host: str, failed: str | None) -> list[Check]:
        loop, needs = asyncio.get_running_loop(), self._needs(name, host)
        backend = open_backend(target, host, self._access)
        found = Checklist(backend.checks(needs), lambda: limit.reschedule(loop.time() + PATIENCE_S))
        if failed:
            found.stop(failed)
            return found.answers
        await self._turn.acquire()
        passing_on = loop.call_later(_TURN_S, self._turn.release)
        try:
            async with asyncio.timeout(PATIENCE_S) as limit:
                await backend.check(needs, found)
        except TimeoutError:
            found.stop(
                f"no answer within {PATIENCE_S:.0f}s; see whether a login script, a disk or a driver hangs"
            )
        except NightbenchError as error:
            found.stop(str(error))
        except Exception as error:  # Whatever one site does, the others are shown.
            found.stop(f"the check itself failed, with {type(error).__name__}: {error}")
        finally:
            if loop.time() < passing_on.when():
                passing_on.cancel()
                self._turn.release()
            with contextlib.suppress(TargetError):
                await backend.close()
        return found.answers

    def _needs(self, name: str, host: str) -> Needs:
        suite = self._run.suite
        cases = tuple(case for case in suite.cases if case.target == name)
        wanted = declared_sources(replace(suite, cases=cases)) if cases else []
        own = [
            s for s in wanted if s.startswith("file:") or (s.startswith("env:") and not os.environ.get(s[4:]))
        ]
        plan_for = partial(self._plan, name, host) if cases else None
        has_containers = any(case.container or case.service_container for case in cases)
        return Needs(plan_for, self._files, self._files_bytes, own, has_containers)

    def _plan(self, name: str, host: str, nodes: Mapping[str, Json]) -> Plan:
        attempts = first_attempts(self._run, name, {host: Probe(nodes=dict(nodes))})
        plan = build_plan(self._run, 1, [each for each in attempts if each.site == host])
        pythons = {case.id: case.spec.pytest.python for case in self._run.suite.cases if case.spec.pytest}
        # Of the script that runs pytest, only its Python is the user's.
        return plan._replace(
            steps=[s._replace(command=_word(pythons[s.case])) if s.case in pythons else s for s in plan.steps]
        )


def _word(path: str) -> str:
    return "~/" + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)


def _interpreter_line(content: IO[bytes]) -> str:
    line = content.readline(256).removesuffix(b"\n")  # Linux reads no more.
    return line.decode(errors="replace") if line.startswith(b"#!") else ""


def _listed(bundle: bytes) -> tuple[dict[str, dict[str, str | None]], int]:
    files, total = dict[str, dict[str, str | None]](), 0
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            _, folder, name = member.name.split("/", 2)
            content = archive.extractfile(member) if member.mode & 0o100 else None
            files.setdefault(folder, {})[name] = _interpreter_line(content) if content else None
            total += member.size
    return files, total
