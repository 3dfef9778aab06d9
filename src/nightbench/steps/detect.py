"""Probes each host of a target before anything is started there."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from nightbench.errors import TargetError
from nightbench.presentation.wording import line
from nightbench.run.record import Run
from nightbench.run.rounds import Probe, write_probes
from nightbench.steps.credentials import Credentials
from nightbench.steps.reported import checked_facts, probe_errors
from nightbench.steps.sites import BRIEF_PATIENCE_S, Sites, loss_from, patiently
from nightbench.suite.identity import site_name

log = logging.getLogger(__name__)


async def detect_hardware(run: Run, target: str, credentials: Credentials) -> dict[str, Probe]:
    """A host that cannot be reached is recorded as such, and costs only its own cases."""
    sites, hosts = Sites(run, credentials), run.suite.settings.targets[target].host_keys()
    # One of several hosts must not hold up the others, so it is left to `watch`.
    waits = sites.waits_for_silent_hosts() and len(hosts) == 1
    patience_s = sites.lost_after_s(target) if waits else BRIEF_PATIENCE_S

    async def probe(host: str) -> Probe:
        name = site_name(target, host)
        async with sites.turn, sites.backend(target, host) as backend:
            try:
                found = await patiently(backend.probe, patience_s, name)
            except TargetError as error:
                log.error("%s: %s", name, error)
                return Probe(loss=loss_from(error))
        hardware = checked_facts(found.hardware)
        log.info("%s: %s", name, describe_hardware(hardware) if hardware else f"{len(found.nodes)} nodes")
        for problem in probe_errors(hardware or {}):
            log.warning("%s: %s", name, line(problem))
        return Probe(hardware, dict(found.nodes))

    probes = dict(zip(hosts, await asyncio.gather(*map(probe, hosts)), strict=True))
    write_probes(run.folder, target, probes)
    return probes


def describe_hardware(facts: Mapping[str, Any]) -> str:
    cpu, gpus = facts["cpu"], facts["gpus"]
    models = [str(gpu["model"] or "unknown GPU") for gpu in gpus or ()]
    cards = ", ".join(f"{models.count(model)} x {model}" for model in dict.fromkeys(models))
    parts = [
        f"{cpu['model'] or 'unknown CPU'} ({cpu['threads'] or 'unknown'} threads)",
        f"{facts['memory_bytes'] / 2**30:.0f} GiB" if facts["memory_bytes"] else "unknown memory",
        "the GPU probe failed" if gpus is None else cards or "no GPU",
        f"{facts['os']}, kernel {facts['kernel']}",
    ]
    return "; ".join(parts)
