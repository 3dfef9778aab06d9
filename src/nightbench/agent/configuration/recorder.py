"""Writes each distinct part of a configuration once. What cannot have changed since the last case is not read again."""

import hashlib
import json
import os
import re
import shlex
import time
from typing import Callable, Dict, Iterable, List, Optional, Tuple

from .. import secrets
from ..containers.container import Container
from ..context import RunnerContext
from ..keeping import unlink
from ..plan import Plan, Step
from ..shell import Command, Environment, Shell
from ..state import Unmeasured, write_json
from ..text import native, read_text, readable
from . import packages, settings, variables

FOLDER = "configuration"
UNREAD = "unread"
"""A kind whose entries say why another kind is missing."""

Part = Dict[str, Dict[str, str]]
"""By kind, and then by name."""

_LIMIT_S = 20.0
_FRESH_S = 1.0
_CHOOSES_PYTHON = re.compile(r"PYTHON|PYENV_|CONDA_PREFIX$|VIRTUAL_ENV$|HOME$|PATH$")


class Recorder:
    def __init__(self, context: RunnerContext, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._names: Dict[object, str] = {}
        self._pythons: Dict[object, packages.Python] = {}
        self._latest: Tuple[object, float, List[str]] = (None, 0, [])
        self._system_env = Environment(dict(os.environ, LC_ALL="C"), {})

    def record(
        self, step: Step, env: Environment, cwd: str, container: Optional[Container] = None
    ) -> List[str]:
        """The names of the parts. `env` is what the case's setup left."""
        # A hook may change anything, and costs more than looking again does.
        has_hook = step.setup or step.before_each or step.suite_env is not None
        if container:
            return self._in_container(step, env, cwd, container, step.number if has_hook else None)
        python = packages.python_of(step.command, env.values, cwd)
        alike = (step.benchmark, python, _choosing_python(step.env), step.number if has_hook else None)
        if self._latest[0] == alike and time.monotonic() < self._latest[1]:  # one of many short cases
            return self._latest[2]
        names = [
            self._once(("system", _changed_at(packages.SYSTEM_DATABASES)), self._system),
            self._once(("settings", step.number if has_hook else None), self._settings),
            self._environment(python, env, cwd),
            self._tuning(step, env),
        ]
        self._latest = (alike, time.monotonic() + _FRESH_S, names)
        return names

    def _in_container(
        self, step: Step, env: Environment, cwd: str, container: Container, after_hook: Optional[int]
    ) -> List[str]:
        """The packages are those of the image and its mounts, as the case left them."""
        key, shell = (container.image.digest, container.spec, after_hook), container.shell
        script = packages.listing_script(step.command, env.values)
        runtime = {"settings": {"container runtime": container.described["runtime"]}}

        def python() -> Part:
            try:
                return packages.from_listing(self._output("asking Python", script, env, cwd, shell))
            except Unmeasured as why:
                return {UNREAD: {"python": why.reason}}

        return [
            self._once(("system", *key), lambda: self._system(container.env.plus({"LC_ALL": "C"}), shell)),
            self._once(("settings", after_hook), self._settings),
            self._once(json.dumps(runtime), lambda: runtime),
            self._once((script, _choosing_python(step.env), *key), python),
            self._tuning(step, env),
        ]

    def _once(self, key: object, read: Callable[[], Part]) -> str:
        if key not in self._names:
            part = read()
            name = hashlib.sha256(json.dumps(part, sort_keys=True).encode("ascii")).hexdigest()[:16]
            path = self._context.folder.path("runners", self._context.runner, FOLDER, name + ".json")
            if not os.path.exists(path):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                write_json(path, part)
            self._names[key] = name
        return self._names[key]

    def _system(self, env: Optional[Environment] = None, shell: Optional[Shell] = None) -> Part:
        try:
            listed = self._output("listing them", packages.LIST_SYSTEM, env or self._system_env, "/", shell)
        except Unmeasured as why:
            return {UNREAD: {"system": why.reason}}
        found = packages.system_packages(listed)
        return {"system": found} if found else {UNREAD: {"system": "neither dpkg nor rpm lists any"}}

    def _settings(self) -> Part:
        return {"settings": settings.settings(), "kernel": self._masked(settings.kernel_parameters())}

    def _environment(self, python: Optional[str], env: Environment, cwd: str) -> str:
        # A setup may make its venv anew, in the same place.
        key = (python, _changed_at([os.path.dirname(python or "/")]), _choosing_python(env.values))
        if key not in self._pythons:
            self._pythons[key] = self._ask(python, env, cwd) if python else packages.Python()
        folders, prefix, version, trouble = self._pythons[key]
        metas = [
            os.path.join(native(each), "conda-meta")
            for each in (prefix, env.values.get("CONDA_PREFIX"))
            if each
        ]

        def read() -> Part:
            conda = {"conda": next(filter(None, map(packages.conda_packages, metas)), {})}
            if trouble:
                return {UNREAD: {"python": trouble}, **conda}
            itself = {"python": version} if version else {}
            return {"python": {**packages.python_packages(folders), **itself}, **conda}

        return self._once((trouble, version, *folders, *metas, _changed_at([*folders, *metas])), read)

    def _ask(self, python: str, env: Environment, cwd: str) -> packages.Python:
        script = " ".join(map(shlex.quote, [readable(python), "-c", packages.LIST_PYTHON_PATHS]))
        try:
            return packages.described_python(self._output("asking Python", script, env, cwd))
        except Unmeasured as why:
            return packages.Python(trouble=why.reason)

    def _tuning(self, step: Step, env: Environment) -> str:
        """What the suite itself sets is among a case's inputs already."""
        given = {**self._plan.env_of(step), **step.env}
        tuning = {
            name: value
            for name, value in variables.tuning_variables(env.values).items()
            if given.get(name) != env.values[name]
        }
        part = {
            "variables": self._masked(self._lasting(tuning, env)),
            "modules": variables.modules(env.values),
        }
        return self._once(json.dumps(part, sort_keys=True), lambda: part)

    def _lasting(self, values: Dict[str, str], env: Environment) -> Dict[str, str]:
        """Without the paths and numbers that differ from run to run."""
        passing = [
            (re.escape(self._context.folder.path("work")) + r"/\w+", "."),
            (r"/tmp\.\w{10}\b", "/tmp.*"),
        ]
        passing += [
            (r"(?<!\d){}(?!\d)".format(re.escape(env.values[name])), "$" + name)
            for name in ("NIGHTBENCH_SOURCE", "SLURM_JOB_ID")
            if len(env.values.get(name, "")) > 4  # a short job id could be a tuning value
        ]
        for pattern, stand_in in passing if values else ():
            values = {name: re.sub(pattern, stand_in, value) for name, value in values.items()}
        return values

    def _masked(self, values: Dict[str, str]) -> Dict[str, str]:
        return {name: secrets.masked(value, self._context.secrets.values()) for name, value in values.items()}

    def _output(
        self, title: str, script: str, env: Environment, cwd: str, shell: Optional[Shell] = None
    ) -> str:
        """Raises with a reason that quotes no output, which anyone who sees the pages could read."""
        context, shell = self._context, shell or self._context.shell
        out, scope = context.folder.path("work", context.runner + ".listed"), context.scope + "listing/"
        command = Command(title, script, scope, cwd if os.path.isdir(cwd) else "/", env, out, out + "-errors")
        ran = shell.run(command, _LIMIT_S, [shell.interruption])
        shell.processes.end(scope)
        said = read_text(out) or ""
        for path in (command.out, command.err):
            unlink(path)
        if ran.why:
            how = "ended with exit code {}".format(ran.exit_code) if ran.exit_code else "did not end in time"
            raise Unmeasured(ran.why.code, "{} {}".format(title, how))
        return said


def _choosing_python(env: Dict[str, str]) -> Tuple[Tuple[str, str], ...]:
    return tuple(item for item in env.items() if _CHOOSES_PYTHON.match(item[0]))


def _changed_at(paths: Iterable[str]) -> Tuple[Optional[int], ...]:
    def of(path: str) -> Optional[int]:
        try:
            return os.stat(path).st_ctime_ns
        except OSError:
            return None

    return tuple(map(of, paths))
