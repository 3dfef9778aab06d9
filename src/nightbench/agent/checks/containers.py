"""Whether a plan's containers can start. Nothing is pulled, and on a login node nothing is started."""

import os
import time
from typing import Dict, List, Mapping, Optional, Sequence, Tuple

from ..containers.runtimes import Launch, Runtime, ask, explained, runtime_for
from ..containers.spec import ContainerSpec, in_order, is_path
from ..gpus.driver import Gpu
from ..hardware import given_gpus
from ..plan import Json, Plan, Step
from ..state import RoundFolder, Unmeasured
from ..text import native
from .rows import Part, by_outcome, row

_ONE_S, _ALL_S = 15.0, 25.0
_MARK = "nightbench-found:"
# As the command's own shell would find it.
_LOOK_UP = """shell=$(command -v bash) || { shell=/bin/sh; set -- "$1" -c; }
echo "$0$("$shell" "$2" 'command -v "$0"' "$1" 2>/dev/null | tail -n 1)"
"""


class Containers:
    def __init__(self, runs: RoundFolder, plan: Plan, gpus: Sequence[Gpu], on_login_node: bool) -> None:
        self._workdir = os.path.dirname(os.path.normpath(runs.root))
        self._plan, self._gpus, self._on_login_node = plan, gpus, on_login_node
        cache = os.path.join(self._workdir, "cache", native(plan.suite))
        self._env = {**os.environ, **plan.env, "NIGHTBENCH_CACHE": cache}
        self._tried: Dict[Tuple[ContainerSpec, bool], Part] = {}
        self._startable: Dict[ContainerSpec, Tuple[Runtime, Launch]] = {}
        self._found: Dict[object, Optional[str]] = {}
        self._until = time.monotonic() + _ALL_S

    def rows(self, running: Sequence[Step]) -> List[Json]:
        """None for a plan without containers."""
        if not any(step.containers() for step in self._plan.steps):
            return []
        parts = by_outcome(
            (step.benchmark + "'s service" * (role == "service"), self._part(spec, step))
            for step in running
            for role, spec in step.containers().items()
        )
        return [row("container", parts or [(None, "not tried, since no such case would run here")])]

    def look_up(
        self, container: Json, variables: Mapping[str, str], program: str, login: bool
    ) -> Optional[str]:
        """After `rows`: where the image has it, or "" if it has not. None if it cannot be asked."""
        try:
            spec = ContainerSpec(**container).filled({**self._env, **variables})
        except Unmeasured:
            return None
        key = (spec, program, login)
        if key not in self._found and spec in self._startable:
            is_good, said = self._start(spec, ["-c", _LOOK_UP, _MARK, program, "-lc" if login else "-c"])
            self._found[key] = said.rpartition(_MARK)[2] if is_good and _MARK in said else None
        return self._found.get(key)

    def _part(self, container: Json, step: Step) -> Part:
        try:
            key = (ContainerSpec(**container).filled({**self._env, **step.env}), step.gpus != 0)
            if key not in self._tried:
                self._tried[key] = self._try(*key)
            ok, text = self._tried[key]
        except Unmeasured as why:
            ok, text = False, why.reason
        if ok is False and self._on_login_node:
            return None, "on the login node, which may differ from the others, " + text
        if ok is False and self._plan.setup:
            return None, "unless the suite's setup sees to it, " + text
        return ok, text

    def _try(self, spec: ContainerSpec, has_gpus: bool) -> Part:
        runtime = runtime_for(spec, self._env, self._workdir, self._on_login_node)
        mounts, name = in_order(spec.existing_mounts()), os.path.expanduser(spec.image)
        if is_path(name) and not os.path.isabs(name):
            return None, "{} is there; {} is looked for in the case's folder".format(runtime.title(), name)
        image = runtime.held_or_pullable(name)
        if not image:
            return None, "{} is there, and the first run would pull {}".format(runtime.title(), name)
        if self._on_login_node:
            return None, "{} has {}, which is started only inside a job".format(runtime.title(), name)
        gpus = given_gpus(self._gpus, self._env) if has_gpus else []
        launch = Launch("nightbench-check-" + os.urandom(4).hex(), image, mounts, gpus, spec.args, [])
        self._startable[spec] = (runtime, launch)
        is_good, said = self._start(spec, ["-c", ":"])
        if is_good:
            return True, "{} starts {}".format(runtime.title(), name)
        del self._startable[spec]
        failed = "{} cannot start {}; it said: {}".format(runtime.title(), name, said)
        return is_good, said if is_good is None else explained(failed, [])

    def _start(self, spec: ContainerSpec, shell_args: List[str]) -> Tuple[Optional[bool], str]:
        (runtime, launch), began = self._startable[spec], time.monotonic()
        if began > self._until:
            return None, "there was no time to start " + spec.image
        is_good, said = ask(runtime.command(launch._replace(shell_args=shell_args)), self._env, _ONE_S)
        if not is_good and runtime.removal(launch.name):
            ask(runtime.removal(launch.name), self._env, _ONE_S)
        if not is_good and time.monotonic() - began >= _ONE_S:
            return None, "{} did not start within {:g} s, and a run waits longer".format(spec.image, _ONE_S)
        return is_good, said
