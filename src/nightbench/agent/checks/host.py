"""The checks of a host, or of a cluster's login node."""

import os
import platform
import shutil
import sys
from typing import List, Sequence, Tuple

from .. import hardware, requirements, secrets
from ..locks import open_host_lock
from ..plan import Json, Plan, Step, plan_from_json
from ..state import RoundFolder, Unmeasured
from ..text import readable
from . import programs
from .containers import Containers
from .rows import Part, by_outcome, row, some

# For logs, samples and results, beside the files that are sent.
_LEAST_FREE_BYTES = 100_000_000
HARDWARE_REMEDY = "If the hardware is as it should be, correct `requires`, `gpus`, `targets` or `expect`"


def basics(folder: RoundFolder, request: Json) -> Json:
    """`folder` is the workdir's `runs`, which this leaves as it was."""
    python = "{} ({})".format(platform.python_version(), readable(sys.executable))
    parts = [_room(folder, request["files_bytes"])]
    if request["lock"]:
        parts += _lock(request["lock"])
    return {"rows": [row("python", [(True, python)]), row("workdir", parts)]}


def cases(folder: RoundFolder, request: Json) -> Json:
    plan, facts = plan_from_json(request["plan"]), hardware.probe()
    parts, running = _fit(plan, facts)
    containers = Containers(folder, plan, facts["gpus"] or (), on_login_node=False)
    rows = [row("hardware", parts, HARDWARE_REMEDY), *containers.rows(running)]
    rows.append(programs.check(plan, running, request["files"], in_image=containers.look_up))
    return {"rows": rows + secret_rows(request["secrets"])}


def secret_rows(sources: Sequence[str]) -> List[Json]:
    return [row("secrets", map(_secret, sources))] if sources else []


def _room(folder: RoundFolder, files_bytes: int) -> Part:
    folder.require_room()
    workdir = readable(os.path.dirname(os.path.normpath(folder.root)))
    # Each case gets a copy of its files.
    free, needed = shutil.disk_usage(folder.root).free, _LEAST_FREE_BYTES + 2 * files_bytes
    if free >= needed:
        return True, "{} has {:,.1f} GB free".format(workdir, free / 1e9)
    return False, (
        "{} has {:,.0f} MB free, and a run should have {:,.0f} MB; drop old work with "
        "`nightbench prune SUITE --remote 1d`, or set another workdir".format(
            workdir, free / 1e6, needed / 1e6
        )
    )


def _lock(path: str) -> List[Part]:
    try:
        os.close(open_host_lock(path))
    except Unmeasured as why:
        return [(False, why.reason + ", such as `lock: ~/nightbench.lock`")]
    return []


def _fit(plan: Plan, facts: Json) -> Tuple[List[Part], List[Step]]:
    """Also the steps that would run."""
    parts: List[Part] = []
    outcomes: List[Tuple[str, Part]] = []
    running, shared = [], {**os.environ, **plan.env}
    try:
        if plan.expect:
            requirements.expect(plan.expect, facts, hardware.given_gpus(facts["gpus"], shared))
    except Unmeasured as why:
        parts.append((False, why.reason))
    for step in plan.steps:
        wanted = requirements.of_step(step)
        try:
            gpus = requirements.require(
                wanted, facts, hardware.given_gpus(facts["gpus"], {**shared, **step.env})
            )
        except Unmeasured as why:
            skipped = "would be skipped, since it " + why.reason
            outcomes.append((step.benchmark, (False, skipped if why.status == "skipped" else why.reason)))
            continue
        running.append(step)
        outcomes += [(step.benchmark, (None, note)) for note in requirements.unchecked(wanted, facts, gpus)]
    return [*parts, *by_outcome(outcomes), (True, _summary(facts))], running


def _summary(facts: Json) -> str:
    models = [gpu["model"] or "unknown GPU" for gpu in facts["gpus"] or ()]
    cards = some(["{} x {}".format(models.count(model), model) for model in sorted(set(models))])
    gpus = "the GPUs could not be listed, and no case asks for one" if facts["gpus"] is None else cards
    return "{} CPU threads; {}".format(facts["cpu"]["threads"] or "unknown", gpus or "no GPU")


def _secret(source: str) -> Part:
    kind, _, name = source.partition(":")
    try:
        secrets.look_up(source)
    except Unmeasured as why:
        if kind == "env":
            return (
                False,
                "{0} is set neither here nor there; add the line `{0}=VALUE` to nightbench.env".format(name),
            )
        path = '"{}"'.format("$HOME" + name[1:] if name.startswith("~/") else name)
        write = 'mkdir -p "$(dirname {0})" && (umask 077; cat > {0})'.format(path)
        return False, "{}; run there `{}`, type the value, and press Ctrl-D".format(
            why.reason.replace("; set it", ""), write
        )
    return True, "{} is set".format(name) if kind == "env" else "{} can be read".format(name)
