"""What each runtime is asked, and the command that starts a container with it."""

import csv
import functools
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..gpus.driver import Gpu
from ..job_steps import own_step_environment
from ..reasons import Reason
from ..state import Unmeasured
from ..text import encoded, native
from . import gpus
from .spec import RUNTIMES, ContainerSpec, Mount, is_path, runtimes_for

_PATIENCE_S = 30
_GPU_REMEDY = "install NVIDIA's Container Toolkit, or write gpus: 0"
_REMEDIES = (
    (r"could not select device driver|unresolvable CDI", _GPU_REMEDY),
    (r"/bin/sh.*[Nn]o such file|/bin/sh.*not found|no /bin/sh", "the image needs a shell at /bin/sh"),
)


class Image(NamedTuple):
    handle: str  # what is started, so that a tag which moves meanwhile changes nothing
    digest: Optional[str] = None  # None for a file or a folder, which has to be read for it
    source: Optional[str] = None  # NAME@DIGEST in its registry


class Launch(NamedTuple):
    name: str
    image: Image
    mounts: List[Mount]
    gpus: List[Gpu]
    args: Sequence[str]
    shell_args: List[str]  # of /bin/sh


class Runtime:
    """Making one raises unless this user can use it."""

    name = program = ""
    hides_other_gpus = False

    def __init__(self, env: Mapping[str, str], images: str) -> None:
        self.env, self.images = dict(env), images
        self.version = self._version()

    @classmethod
    def is_installed(cls, env: Mapping[str, str]) -> bool:
        return bool(shutil.which(cls.program, path=env.get("PATH")))

    def title(self) -> str:
        return "{} {}".format(self.name, self.version).strip()

    def _version(self) -> str:
        raise NotImplementedError

    def held(self, image: str) -> Optional[Image]:
        """None if this machine lacks it."""
        raise NotImplementedError

    def held_or_pullable(self, image: str) -> Optional[Image]:
        """Raises for a path that does not exist, and for a name that would be read as an option."""
        if not is_path(image) and not re.match(r"\w", _plain(image)):
            reason = '"{}" is not an image; correct the value that container takes'.format(image)
            raise Unmeasured(Reason.IMAGE_MISSING, reason)
        held = self.held(image)
        if not held and is_path(image):
            reason = (
                "the image {} does not exist on the target; correct its path, or make it in the suite's setup"
            )
            raise Unmeasured(Reason.IMAGE_MISSING, reason.format(image))
        return held

    def pull(self, image: str) -> List[List[str]]:
        """The commands that fetch it."""
        raise NotImplementedError

    def command(self, launch: Launch) -> List[str]:
        raise NotImplementedError

    def environment(self, env: Mapping[str, str], given: Sequence[Gpu]) -> Dict[str, str]:
        """Of that command."""
        return dict(env)

    def removal(self, name: str) -> List[str]:
        """Empty where a container is no more than its processes."""
        return []

    def _ask(self, *argv: str) -> str:
        is_good, said = ask(argv, self.env)
        if not is_good:
            remedy = (
                "start its daemon, add this user to the group docker, or set container.runtime to another"
            )
            remedy = remedy if self.name == "docker" else "mend it, or set container.runtime to another"
            raise Unmeasured(Reason.NO_RUNTIME, "{} cannot be used: {}; {}".format(self.name, said, remedy))
        return said


def ask(argv: Sequence[str], env: Mapping[str, str], patience_s: float = _PATIENCE_S) -> Tuple[bool, str]:
    """Whether it ended well, and then its output, or else its last words."""
    try:
        done = subprocess.run(  # Python 3.6 has no capture_output
            list(map(encoded, argv)),
            env={encoded(name): encoded(value) for name, value in env.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            timeout=patience_s,
        )
    except subprocess.TimeoutExpired:
        return False, "it gave no answer in {:g} s".format(patience_s)
    except OSError as error:
        return False, "{}: {}".format(argv[0], error.strerror)
    out, err = (each.decode("utf-8", "replace").strip() for each in (done.stdout, done.stderr))
    return (
        (False, " | ".join(list(filter(None, (err or out).splitlines()))[-3:]))
        if done.returncode
        else (True, out)
    )


def explained(reason: str, said: Sequence[str]) -> str:
    """Why a container did not start. Of the lines that Pyxis prints, the last say the least."""
    errors = [line for line in said if re.search(r"\[ERROR\]|enroot-\w+:", line)]
    errors += [line for line in said if "error: pyxis:" in line]
    reason = reason.partition("it said: ")[0] + "it said: " + errors[0] if errors else reason
    return reason + next(("; " + words for sign, words in _REMEDIES if re.search(sign, reason)), "")


def _row(fields: Sequence[str]) -> str:
    """These options are read as CSV, so a path may hold a comma."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(fields)
    return text.getvalue()


def _binds(mounts: Sequence[Mount]) -> List[str]:
    return [
        "--mount=" + _row(["type=bind", "source=" + source, "destination=" + target, *["ro"] * read_only])
        for source, target, read_only in mounts
    ]


def _unless_given(args: Sequence[str], *defaults: str) -> List[str]:
    aliases = {"--net": "--network", "-u": "--user"}
    given = {aliases.get(flag, flag) for flag in (each.partition("=")[0] for each in args)}
    return [each for each in defaults if each.partition("=")[0] not in given]


class Docker(Runtime):
    name = program = "docker"
    hides_other_gpus = True

    @classmethod
    def is_installed(cls, env: Mapping[str, str]) -> bool:
        """Podman has a package that answers to this name."""
        return super().is_installed(env) and "podman" not in ask(["docker", "--version"], env)[1]

    def _version(self) -> str:
        version = self._ask("docker", "version", "--format", "{{.Server.Version}}")
        self._is_rootless = "rootless" in self._ask("docker", "info", "--format", "{{.SecurityOptions}}")
        return version

    def held(self, image: str) -> Optional[Image]:
        is_there, said = ask([self.program, "image", "inspect", _plain(image)], self.env)
        if not is_there:
            return None
        found = json.loads(said)[0]
        digest = "sha256:" + found["Id"].rpartition(":")[2]
        repository = re.sub(r"(:[^/@]*)?(@.*)?$", "", _plain(image))
        sources = sorted(found.get("RepoDigests") or (), key=lambda each: repository + "@" not in each)
        return Image(digest, digest, sources[0] if sources else None)

    def pull(self, image: str) -> List[List[str]]:
        return [[self.program, "pull", _plain(image)]]

    def command(self, launch: Launch) -> List[str]:
        argv = [self.program, "run", "--rm", "--interactive", "--name=" + launch.name, "--sig-proxy=false"]
        argv += ["--entrypoint=/bin/sh", "--no-healthcheck", "--security-opt=label=disable"]
        # Its own network would hide a service, and its own 64 MB of shared memory are too few for NCCL.
        shared = ["--network=host", *["--ipc=host"] * bool(_unless_given(launch.args, "--shm-size"))]
        argv += _unless_given(launch.args, *shared, "--log-driver=none", *self._identity(launch.gpus))
        argv += ["--device=" + path for path in gpus.device_paths(launch.gpus)] + self._gpus(launch.gpus)
        return [*argv, *_binds(launch.mounts), *launch.args, launch.image.handle, *launch.shell_args]

    def _identity(self, given: Sequence[Gpu]) -> List[str]:
        if self._is_rootless:  # there root is this user
            return ["--user=0:0"]
        argv = ["--user={}:{}".format(os.getuid(), os.getgid())]
        argv += ["--group-add={}".format(group) for group in os.getgroups()]
        # The daemon's children do not inherit what a job, or taskset, allows us.
        cpus = sorted(os.sched_getaffinity(0))
        return argv + ["--cpuset-cpus=" + ",".join(map(str, cpus))] * (len(cpus) < (os.cpu_count() or 0))

    def _gpus(self, given: Sequence[Gpu]) -> List[str]:
        if gpus.device_paths(given) and "SLURM_JOB_ID" in self.env:
            reason = "docker cannot be held to a job's AMD or Intel GPUs; set container.runtime to apptainer"
            raise Unmeasured(Reason.NO_RUNTIME, reason)
        ids = gpus.nvidia_ids(given)
        return ["--gpus=" + _row(["device=" + ",".join(ids)])] if ids else []

    def removal(self, name: str) -> List[str]:
        return [self.program, "rm", "--force", "--volumes", name]


class Podman(Docker):
    name = program = "podman"

    @classmethod
    def is_installed(cls, env: Mapping[str, str]) -> bool:
        return bool(shutil.which(cls.program, path=env.get("PATH")))

    def _version(self) -> str:
        version, runtime = self._ask(
            "podman", "info", "--format", "{{.Version.Version}} {{.Host.OCIRuntime.Name}}"
        ).split()[-2:]
        self._keeps_groups = runtime == "crun"
        return version

    def _identity(self, given: Sequence[Gpu]) -> List[str]:
        return ["--user=0:0", *["--group-add=keep-groups"] * self._keeps_groups]  # root there is this user

    def _gpus(self, given: Sequence[Gpu]) -> List[str]:
        return ["--device=nvidia.com/gpu=" + each for each in gpus.nvidia_ids(given)]


class _OfFiles(Runtime):
    """It runs a file, into which an image from a registry is converted once."""

    suffix = ""

    def held(self, image: str) -> Optional[Image]:
        path = image if is_path(image) else self._file(image)
        return Image(path) if os.path.exists(native(path)) else None

    def pull(self, image: str) -> List[List[str]]:
        file = self._file(image)
        return [
            ["rm", "-f", file + ".part"],
            self._convert(image, file + ".part"),
            ["mv", file + ".part", file],
        ]

    def _convert(self, image: str, file: str) -> List[str]:
        raise NotImplementedError

    def _file(self, image: str) -> str:
        name = re.sub(r"[^A-Za-z0-9.]+", "-", _plain(image))[-100:]
        unique = hashlib.sha256(_plain(image).encode("utf-8")).hexdigest()[:8]
        return os.path.join(self.images, "{}-{}{}".format(name, unique, self.suffix))


class Apptainer(_OfFiles):
    name = program = "apptainer"
    suffix = ".sif"

    def _version(self) -> str:
        return self._ask("apptainer", "--version").rpartition(" ")[2]

    def _convert(self, image: str, file: str) -> List[str]:
        return ["apptainer", "pull", file, image if "://" in image else "docker://" + image]

    def command(self, launch: Launch) -> List[str]:
        argv = ["apptainer", "exec", "--cleanenv", "--pid", "--no-mount=home,cwd", "--pwd=/"]
        vendors = {each["vendor"] for each in launch.gpus}
        argv += ["--nv"] * ("nvidia" in vendors) + ["--rocm"] * ("amd" in vendors)
        return [
            *argv,
            *_binds(launch.mounts),
            *launch.args,
            launch.image.handle,
            "/bin/sh",
            *launch.shell_args,
        ]


class Pyxis(_OfFiles):
    name, program = "pyxis", "srun"
    suffix = ".sqsh"

    @classmethod
    def is_installed(cls, env: Mapping[str, str]) -> bool:
        return "--container-image" in ask(["srun", "--help"], env)[1]

    def _version(self) -> str:
        # A login node may have the plugin and not Enroot.
        is_there, said = ask(["enroot", "version"], self.env)
        return "with enroot " + said if is_there else ""

    def _convert(self, image: str, file: str) -> List[str]:
        # Enroot has a # where Docker has the / after a registry.
        name = re.sub(r"^([^/#]*[.:][^/#]*|localhost)/", r"\1#", _plain(image))
        return ["enroot", "import", "--output", file, "docker://" + name]

    def command(self, launch: Launch) -> List[str]:
        argv = ["srun", "--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--mem=0", "--mpi=none"]
        argv += ["--cpus-per-task=" + self.env.get("SLURM_CPUS_ON_NODE", "1"), "--cpu-bind=none"]
        argv += ["--export=ALL", "--input=all", "--job-name=" + launch.name]
        argv += ["--container-image=" + launch.image.handle, "--no-container-entrypoint"]
        argv += ["--no-container-mount-home"] * ("--container-mount-home" not in launch.args)
        argv += ["--container-mounts=" + ",".join(map(_enroot_mount, launch.mounts))]
        return [*argv, *launch.args, "/bin/sh", *launch.shell_args]

    def environment(self, env: Mapping[str, str], given: Sequence[Gpu]) -> Dict[str, str]:
        """Enroot's hook for NVIDIA goes by these, which only some images set."""
        return {
            "NVIDIA_DRIVER_CAPABILITIES": "compute,utility,video",
            **own_step_environment(env),
            "NVIDIA_VISIBLE_DEVICES": "all" if gpus.nvidia_ids(given) else "void",
        }


def _enroot_mount(mount: Mount) -> str:
    for path in (each for each in mount[:2] if re.search(r"[\s,:\\]", each)):
        reason = "Pyxis cannot mount {}; choose a workdir and mounts with no space, comma, colon or backslash"
        raise Unmeasured(Reason.CONTAINER_FAILED, reason.format(path))
    return ":".join([mount.source, mount.target, *["ro"] * mount.read_only])


def _plain(image: str) -> str:
    return re.sub(r"^docker://", "", image)


def runtime_for(spec: ContainerSpec, env: Mapping[str, str], workdir: str, on_slurm: bool) -> Runtime:
    """The one that it names, or else the first that is installed and can run its image."""
    order = RUNTIMES[::-1] if on_slurm else RUNTIMES[:-1]
    names = [name for name in order if name in runtimes_for(spec.image) and spec.runtime in (None, name)]
    if not names:
        reason = "{} cannot run {}; remove container.runtime".format(spec.runtime, spec.image)
        raise Unmeasured(Reason.NO_RUNTIME, reason)
    return _first(tuple(names), tuple(env.items()), os.path.join(workdir, "images"))


@functools.lru_cache(maxsize=None)
def _first(names: Tuple[str, ...], variables: Tuple[Tuple[str, str], ...], images: str) -> Runtime:
    kinds, env = {each.name: each for each in (Docker, Podman, Apptainer, Pyxis)}, dict(variables)
    for name in names:
        if kinds[name].is_installed(env):
            return kinds[name](env, images)
    reason = "the target has no {}; install it, or put it on the PATH with the target's init, such as `module load {}`"
    raise Unmeasured(Reason.NO_RUNTIME, reason.format(" or ".join(names), "apptainer"))
