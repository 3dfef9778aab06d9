"""A real Docker with a real registry, in private namespaces, and a real Apptainer.

Their images are made from this machine's files. Containers with the host's network get that of the daemon.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.rigs.kubernetes_images import BUSYBOX, write_images
from tests.rigs.programs import from_conda, missing
from tests.rigs.runs import Bench, local_target
from tests.rigs.waiting import wait_until

REGISTRY = "127.0.0.1:5000"
USER_ID = os.geteuid() or 65534
# Nobody else has this group, which may use the daemon.
_GROUP = 61234
AS_USER = (
    [] if os.geteuid() else ["setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", f"--groups={_GROUP}"]
)
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_DAEMON = """
mount -t tmpfs none /run
ip link set lo up
docker-registry serve registry.json >registry.log 2>&1 &
dockerd --config-file daemon.json -H "$DOCKER_HOST" --data-root "$PWD/data" --exec-root /run/docker \\
    --bridge=none --iptables=false --ip-forward=false --ip-masq=false --cgroup-parent="/$1" &
cat >/dev/null # Until the test process is gone. The kernel then ends everything in here.
"""


class Docker:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"DOCKER_HOST": f"unix://{folder}/docker.sock", "DOCKER_CONFIG": f"{folder}/config"}
        self.enter = []
        """Runs a command in the daemon's network."""

    def __call__(self, *arguments, check=True, **options):
        env = {**self.env, "PATH": _PATH}
        done = subprocess.run(["docker", *map(str, arguments)], env=env, capture_output=True, **options)
        assert not (check and done.returncode), done.stderr
        return done.stdout.decode().strip()

    def containers(self):
        return self("ps", "--all", "--quiet").split()

    def derive(self, name, *changes):
        """An image that is BUSYBOX with these lines of a Dockerfile. Returns its id."""
        container = self("create", BUSYBOX)
        made = self("commit", *(f"--change={each}" for each in changes), container, name)
        self("rm", container)
        return made


@contextlib.contextmanager
def started_docker(images):
    if absent := [name for name in ("dockerd", "docker-registry") if not shutil.which(name, path=_PATH)]:
        missing(f"a private Docker needs {' and '.join(absent)}")
    if os.geteuid():
        pytest.skip("a private Docker needs root")
    # Short, since it holds sockets.
    with tempfile.TemporaryDirectory(prefix="docker-", dir="/tmp") as name, contextlib.ExitStack() as exits:
        folder, docker = Path(name), Docker(Path(name))
        (folder / "daemon.json").write_text(json.dumps({"deprecated-key-path": f"{folder}/key.json"}))
        storage = {"filesystem": {"rootdirectory": f"{folder}/registry"}}
        settings = {"version": "0.1", "storage": storage, "http": {"addr": REGISTRY}}
        (folder / "registry.json").write_text(json.dumps(settings))
        unshare = ["unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
        with (folder / "log").open("wb") as log:
            outer = subprocess.Popen(
                [*unshare, "bash", "-ec", _DAEMON, "bash", folder.name],
                cwd=folder,
                env={**docker.env, "PATH": _PATH},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        exits.callback(_remove_control_groups, folder.name)
        exits.callback(outer.communicate)

        def has_ended():
            return outer.poll() is not None or "failed to start daemon" in (folder / "log").read_text()

        wait_until(lambda: has_ended() or "API listen on" in (folder / "log").read_text(), 120, 0.1)
        if has_ended():
            pytest.skip(f"this machine refuses a private Docker: {(folder / 'log').read_text()[-500:]}")
        folder.chmod(0o755)
        os.chown(folder / "docker.sock", 0, _GROUP)
        docker.enter = ["nsenter", f"--target={psutil.Process(outer.pid).children()[0].pid}", "--net"]
        for each in ("busybox.tar", "python.tar"):
            docker("load", "--input", images / each)
        yield docker


def _remove_control_groups(name):
    root = Path("/sys/fs/cgroup")
    for top in (*root.glob(name), *root.glob(f"*/{name}")):
        for parent, _, _ in os.walk(top, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(parent)


@contextlib.contextmanager
def _open_folder():
    """Unlike pytest's own, another user can reach it."""
    with tempfile.TemporaryDirectory(prefix="containers-", dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def images(python36):
    """A folder with BUSYBOX and PYTHON as archives, and PYTHON unpacked as `root`."""
    with _open_folder() as folder:
        write_images(folder, python36.resolve().parents[1])
        (folder / "root/usr/bin").mkdir(parents=True)
        (folder / "root/usr/bin/python3").symlink_to("/opt/bin/python3")
        with tarfile.open(folder / "python.tar") as archive:
            for name in json.load(archive.extractfile("manifest.json"))[0]["Layers"]:
                subprocess.run(
                    ["tar", "-xC", folder / "root"], input=archive.extractfile(name).read(), check=True
                )
        yield folder


@pytest.fixture
def user_bench(images):
    """A `local` target whose agent is an ordinary user's, under Python 3.6 and LC_ALL=C."""
    with _open_folder() as folder:
        python = folder / "python"
        python.write_text(
            f"#!/bin/sh\ncd /; export HOME={folder} LC_ALL=C\n"
            f'exec {" ".join(AS_USER)} {images}/root/opt/bin/python3 "$@"\n'
        )
        python.chmod(0o755)
        bench = Bench(
            folder, {**local_target(folder), "workdir": f"{folder}/work, größe", "python": str(python)}
        )
        for each in (folder, bench.shared) if AS_USER else ():
            os.chown(each, USER_ID, USER_ID)
        yield bench


@pytest.fixture(scope="module")
def docker_daemon(images):
    with started_docker(images) as daemon:
        yield daemon


@pytest.fixture
def docker(docker_daemon, monkeypatch):
    """A `local` target finds it. It has BUSYBOX, without bash, and PYTHON. No test may leave a container."""
    for name, value in docker_daemon.env.items():
        monkeypatch.setenv(name, value)
    yield docker_daemon
    assert docker_daemon.containers() == []


@pytest.fixture(scope="module")
def apptainer(images):
    """The `init` of a target that has it, for an ordinary user."""
    (images / "bin").mkdir()
    (images / "bin/apptainer").symlink_to(from_conda("apptainer") / "bin/apptainer")
    (images / "state").mkdir()
    (images / "state").chmod(0o777)
    init = (
        f"export PATH={images}/bin:$PATH APPTAINER_CONFIGDIR={images}/state APPTAINER_CACHEDIR={images}/state"
    )
    script = f"{init}; apptainer exec --no-home {images}/root true"
    tried = subprocess.run([*AS_USER, "bash", "-c", script], cwd="/", capture_output=True, text=True)
    if tried.returncode:
        pytest.skip(f"this machine refuses Apptainer: {tried.stderr}")
    return init
