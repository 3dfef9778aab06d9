"""One container, from finding its image to its removal."""

import contextlib
import glob
import os
import pwd
import re
import shlex
import time
from typing import Callable, Dict, List, Optional, Sequence

from .. import keeping
from ..context import RunnerContext
from ..gpus.driver import Gpu
from ..hardware import given_gpus, visibility
from ..launch import agent_file
from ..plan import Json, Plan, Step
from ..reasons import Reason
from ..sampling.process_tree import read_bytes
from ..shell import HOOK_LIMIT_S, Environment, Ran, Shell, exported
from ..source import trees_folder
from ..state import Unmeasured
from ..text import last_lines, native
from . import gpus, leftovers
from .digests import digest_of
from .inside import Inside, Line, shell_args
from .pulling import pulled
from .runtimes import Image, Launch, Runtime, explained, runtime_for
from .spec import ContainerSpec, Mount, in_order, is_path

# They name the host's programs and libraries, and would hide the image's.
_OF_THE_HOST = re.compile(
    r"((LD_)?LIBRARY_|PKG_CONFIG_|PYTHON|MODULE|MAN|C)?PATH$|LD_PRELOAD$|HOME$|BASH_ENV$"
)


class Container:
    """`open` it, run commands with its `shell` in its `env`, and in any case `close` it."""

    shell: Shell
    env: Environment
    """The image's, with the suite's values."""
    spec: ContainerSpec
    """With its values filled in."""
    image: Image
    runtime: Runtime
    gpus: List[Gpu]
    """As they are numbered in there."""
    gpu_variables: Dict[str, str]
    """What gives the case its own among them."""

    def __init__(
        self, context: RunnerContext, plan: Plan, step: Step, spec: Json, scope: str, log: str
    ) -> None:
        """`scope` is that of the case or service, below which its commands run."""
        self._context, self._plan, self._step = context, plan, step
        self._spec, self._log = ContainerSpec(**spec), log
        self._owner, self._scope = scope, scope + "container/"
        self._name = "nightbench-{}-{}".format(plan.run_id, os.urandom(4).hex())
        self._home = context.folder.path("work", self._name + ".home")
        # A registry's login may be a secret.
        self._client_env = {**context.env.values, **context.secret_values(step.secrets)}
        self._line: Optional[Line] = None
        self._inside: Optional[Inside] = None
        self.notes: List[str] = []
        self.described: Json = {}

    def open(
        self, env: Environment, cwd: str, folders: Sequence[str], record: Callable[[str, Ran], None]
    ) -> None:
        """`env` is what commands would have on the host, and `folders` are mounted besides the usual ones."""
        spec = self._spec.filled(env.values)
        if is_path(spec.image):
            spec = spec._replace(image=os.path.normpath(os.path.join(cwd, os.path.expanduser(spec.image))))
        self.spec, workdir = spec, self._context.folder.workdir
        self.runtime = runtime_for(spec, self._client_env, workdir, on_slurm=bool(self._step.placement))
        self.image = self._find(spec.image, record)
        self.described = {
            "image": spec.image,
            "digest": self.image.digest,
            **({"from": self.image.source} if self.image.source else {}),
            "runtime": self.runtime.title(),
        }
        started_at, began = time.time(), time.monotonic()
        try:
            self._start(spec, env, folders)
        except Unmeasured as why:
            if why.code != Reason.CONTAINER_FAILED:
                raise
            said = last_lines(self._log, 100).split(" | ")
            raise Unmeasured(why.code, explained(why.reason, said), killed_by=why.killed_by) from None
        record("container", Ran(0, started_at, time.monotonic() - began, None))

    def close(self) -> None:
        line, self._line = self._line, None
        if line:
            if self._inside:
                self._inside.end(self._owner)
            if line.close(has_daemon=bool(self.runtime.removal(self._name))):
                leftovers.forget(self._context.folder, self._name)
            self._context.shell.processes.end(self._scope)
            self.notes += filter(None, [leftovers.remove(self._context.folder, self._name)])
        keeping.remove(self._home)

    def _find(self, name: str, record: Callable[[str, Ran], None]) -> Image:
        context, runtime, limit_s = self._context, self.runtime, max(HOOK_LIMIT_S, self._step.timeout_s)
        image = runtime.held_or_pullable(name)
        image = image or pulled(context, runtime, name, self._scope, self._log, limit_s, record)
        digest = image.digest or digest_of(native(image.handle), runtime.images, context.shell.interruption)
        return image._replace(digest=digest)

    def _start(self, spec: ContainerSpec, env: Environment, folders: Sequence[str]) -> None:
        context, runtime, work = self._context, self.runtime, self._context.folder.path("work")
        every, lasting = context.hardware["gpus"] or [], self._lasting_folders()
        given = given_gpus(every, env.values)
        self.gpus = gpus.renumbered(every, given) if runtime.hides_other_gpus else every
        writable = [Mount(each, each) for each in (work, *folders, *lasting)]
        mounts = in_order([*writable, *self._further_mounts(spec)])
        argv = runtime.command(
            Launch(self._name, self.image, mounts, given, spec.args, shell_args(self._scope))
        )
        client_env = runtime.environment(self._client_env, given)
        self._line = Line(context.host, argv, self._scope, work, client_env, self._log)
        removal = runtime.removal(self._name)
        leftovers.note(context.folder, context.runner, self._name, self._line.client, removal, client_env)
        inside = self._inside = Inside(self._line, self._scope, HOOK_LIMIT_S, context.shell.interruption)
        inside.image_env = self._image_env(self._line)
        self._give_files_back(inside, self._line, [work, *folders], lasting)
        self.shell = context.shell.elsewhere(inside, inside.facts["bash"] or None)
        self.gpu_variables = visibility(gpus.as_seen(given, self.gpus)) if every else {}
        self.env = Environment(inside.image_env, {}).plus({**self._carried(), **self.gpu_variables})
        self._note_limits(given)

    def _lasting_folders(self) -> List[str]:
        cache = native(self._context.env.values["NIGHTBENCH_CACHE"])
        folders = [cache, *[trees_folder(self._context, self._plan)] * bool(self._step.revision)]
        for each in (*folders, self._home, os.path.join(cache, ".cache")):
            os.makedirs(each, exist_ok=True)
        os.symlink(os.path.join(cache, ".cache"), os.path.join(self._home, ".cache"))
        return folders

    def _further_mounts(self, spec: ContainerSpec) -> List[Mount]:
        ours = [self._context.bundled("plugins"), *[agent_file()] * bool(self._step.profile)]
        return [*(Mount(each, each, True) for each in ours if os.path.exists(each)), *spec.existing_mounts()]

    def _image_env(self, line: Line) -> Dict[str, str]:
        path = self._home + ".env"
        line.ask("cat /proc/self/environ >{} </dev/null".format(shlex.quote(path)))
        values = exported(path, Environment({}, {})).values
        if not values:
            reason = (
                "the container cannot write to the case's folder; remove --user from container.args, "
                "and check that the image has cat and that its runtime is on the target itself"
            )
            raise Unmeasured(Reason.CONTAINER_FAILED, reason)
        return values

    def _give_files_back(
        self, inside: Inside, line: Line, own: Sequence[str], lasting: Sequence[str]
    ) -> None:
        """What root writes in there, the agent could neither mask nor remove."""

        def chown(folders: Sequence[str]) -> str:
            return "chown -Rh {}:{} {} </dev/null".format(
                os.getuid(), os.getgid(), " ".join(map(shlex.quote, folders))
            )

        if "other" in line.ask("[ -O {} ] || echo other".format(shlex.quote(own[0]))):
            _refuse_mounts_within(self.spec.existing_mounts(), [*own, *lasting])
            inside.after_each = chown(own)
            line.ask("trap {} EXIT".format(shlex.quote(chown([*own, *lasting]))))

    def _carried(self) -> Dict[str, str]:
        """The suite's values, and what its setup itself names. The rest of a login shell describes the host."""
        plan, env = self._plan, self._context.env
        named = set(re.findall(r"\w+", plan.setup or ""))
        names = {name for name in env.pinned if name in named and not _OF_THE_HOST.match(name)}
        names |= {*plan.env_of(self._step), *plan.secrets, "NIGHTBENCH_CACHE"}
        carried = {
            name: value for name, value in env.values.items() if name in names or name.startswith("SLURM_")
        }
        user = str(os.getuid())
        with contextlib.suppress(KeyError):
            user = pwd.getpwuid(os.getuid()).pw_name
        # The image's /etc/passwd lacks this user, and Python's getpass takes the name from here.
        return {"USER": user, "LOGNAME": user, **carried, "HOME": self._home}

    def _note_limits(self, given: Sequence[Gpu]) -> None:
        if not self.shell.bash:
            self.notes.append("{} has no bash, so its commands ran under sh".format(self.described["image"]))
        nvidia = [each for each in given if each["vendor"] == "nvidia"]
        if self._context.hardware["gpus"] is None or len(gpus.nvidia_ids(given)) < len(nvidia):
            self.notes.append("the container may lack GPUs, since the driver did not list them all")
        mark = b"\0-s\0" + os.fsencode(shell_args(self._scope)[-1])
        if not any(mark in read_bytes(path) for path in glob.glob("/proc/[0-9]*/cmdline")):
            self.notes.append(
                "the agent cannot see the container's processes, so their CPU use counts as foreign"
            )


def _refuse_mounts_within(mounts: Sequence[Mount], folders: Sequence[str]) -> None:
    """chown would go on into them, and take other people's files."""
    for source, target, read_only in mounts:
        is_within = any((native(target) + "/").startswith(each + "/") for each in folders)
        if is_within and source != target and not read_only:
            reason = "the files of {} would become yours, as root's do at {}; mount it elsewhere, or add :ro"
            raise Unmeasured(Reason.CONTAINER_FAILED, reason.format(source, target))
