import asyncio
import json
import tempfile
from typing import Annotated, Any

import typer
import yaml

from nightbench.backends.protocol import open_backend
from nightbench.backends.zipapp import build_agent
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.cli.selection import suite_file
from nightbench.errors import NightbenchError
from nightbench.steps.sites import AT_ONCE
from nightbench.suite.loader import load_suite
from nightbench.suite.targets import LocalTarget, Target
from nightbench.suite.values import suggestion


def command(
    as_json: Annotated[bool, typer.Option("--json", help="One object; for several hosts, a list.")] = False,
    suite: Annotated[str | None, typer.Option(metavar="FILE", help="Probe a target of this suite.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed if the suite has several.")
    ] = None,
) -> None:
    """Show what the agent detects here, or on a suite's target."""
    if target and not suite:
        raise NightbenchError("--target names a target of a suite; add --suite FILE")
    with tempfile.TemporaryDirectory() as workdir:
        chosen = _target(suite, target) if suite else LocalTarget(backend="local", workdir=workdir)
        found = asyncio.run(_probe(chosen))
    shown = found[0] if len(found) == 1 else found
    print(
        json.dumps(shown, indent=1)
        if as_json
        else yaml.safe_dump(shown, sort_keys=False, allow_unicode=True).rstrip()
    )


def _target(suite: str, name: str | None) -> Target:
    targets = load_suite(suite_file(suite)).settings.targets
    if name is None and len(targets) > 1:
        raise NightbenchError(f"the suite has several targets; add --target with one of {', '.join(targets)}")
    if name is not None and name not in targets:
        raise NightbenchError(f'the suite has no target "{name}"; {suggestion(name, targets)}')
    return targets[name or next(iter(targets))]


async def _probe(target: Target) -> list[dict[str, Any]]:
    access, turn = OUTSIDE_AIRFLOW.access(build_agent()), asyncio.Semaphore(AT_ONCE)

    async def probe(host: str) -> dict[str, Any]:
        backend = open_backend(target, host, access)
        try:
            async with turn:
                found = await backend.probe()
        finally:
            await backend.close()
        return {**({"host": host} if host else {}), **(found.hardware or {"nodes": dict(found.nodes)})}

    return list(await asyncio.gather(*map(probe, target.host_keys())))
