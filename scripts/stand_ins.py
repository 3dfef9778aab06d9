"""A private Docker engine with base images made from packages, for a machine that reaches no image registry."""

import contextlib
import ctypes
import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from nightbench.errors import NightbenchError
from nightbench.tools import conda_prefix
from nightbench.tools.servers import conda_postgres_bin

PYTHON = "python:3.11-slim-bookworm"
POSTGRES = "postgres:17"
_PACKAGES = {"dockerd": "docker.io", "mmdebstrap": "mmdebstrap", "slirp4netns": "slirp4netns"}
_SCRIPTS = Path(__file__).resolve().parent
_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"

# The mounts hide the machine's own containerd, and name the resolver that slirp4netns offers.
_START = """
mkdir -p /run/docker /run/containerd
mount -t tmpfs none /run/docker
mount -t tmpfs none /run/containerd
echo 'nameserver 10.0.2.3' > /run/docker/resolv.conf
mount --bind /run/docker/resolv.conf /etc/resolv.conf
echo '{}' > /run/docker/daemon.json
exec dockerd --config-file=/run/docker/daemon.json --pidfile=/run/docker/pid --host="$DOCKER_HOST" \
    --iptables=false --ip-forward=false --ip-masq=false --data-root="$1" --cgroup-parent="$2"
"""


@contextlib.contextmanager
def engine(folder: Path) -> Iterator[None]:
    """Moves this process into the engine's network namespace, and points its `docker` at the engine."""
    missing = [package for program, package in _PACKAGES.items() if not shutil.which(program)]
    if missing or os.geteuid():
        raise NightbenchError(f"--stand-ins needs root, and Debian's {', '.join(_PACKAGES.values())}")
    _refuse_other_bases()
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        fcntl.flock(stack.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightbench-engine-")))
        environment = _environment(folder, scratch)
        stack.callback(_remove_control_group, scratch.name)
        start = ["unshare", "--net", "--mount", "sh", "-ec", _START, "sh", str(folder / "docker")]
        log = folder / "dockerd.log"
        daemon = stack.enter_context(_running([*start, f"/{scratch.name}"], environment, log))
        while not _succeeds(["docker", "info"], environment):
            if daemon.poll() is not None:
                raise NightbenchError(f"dockerd did not start; see {log}")
            time.sleep(0.5)
        # The build's way to the package registries. It changes nothing in the machine's own network.
        uplink = ["slirp4netns", "--configure", "--disable-host-loopback", str(daemon.pid), "tap0"]
        stack.enter_context(_running(uplink, environment, folder / "slirp4netns.log"))
        for name, make in ((PYTHON, _make_python), (POSTGRES, _make_postgres)):
            if not _succeeds(["docker", "image", "inspect", name], environment):
                print(f"Making a stand-in for {name}", flush=True)
                make(folder, scratch, environment)
        with open(f"/proc/{daemon.pid}/ns/net") as namespace:
            if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
                raise OSError(ctypes.get_errno(), "cannot enter the engine's network namespace")
        os.environ.clear()
        os.environ.update(environment)
        yield


def write_override(project: Path) -> None:
    """The engine's containers have no way out, so the build uses the namespace's own network."""
    services = yaml.safe_load((project / "docker-compose.yaml").read_text())["services"]
    changes = {
        name: {"build": {"network": "host"}} if "build" in service else {"pull_policy": "never"}
        for name, service in services.items()
    }
    (project / "docker-compose.override.yaml").write_text(yaml.safe_dump({"services": changes}))


def _refuse_other_bases() -> None:
    for file, line in (("Dockerfile", f"FROM {PYTHON}\n"), ("docker-compose.yaml", f"image: {POSTGRES}\n")):
        if line not in (_SCRIPTS.parent / file).read_text():
            raise NightbenchError(f"{file} no longer says {line.strip()!r}; make {__file__} agree with it")


def _environment(folder: Path, scratch: Path) -> dict[str, str]:
    (scratch / "cli-plugins").mkdir()
    (scratch / "cli-plugins/docker-compose").symlink_to(
        conda_prefix("docker-compose", tools=folder / "tools") / "bin/docker-compose"
    )
    # A newer client elsewhere on PATH may not speak to Debian's engine.
    (scratch / "docker").symlink_to("/usr/bin/docker")
    return {name: value for name, value in os.environ.items() if not name.startswith("DOCKER_")} | {
        "PATH": f"{scratch}{os.pathsep}{os.environ['PATH']}",
        "DOCKER_HOST": f"unix://{scratch}/socket",
        "DOCKER_CONFIG": str(scratch),
        "DOCKER_BUILDKIT": "0",
    }


def _make_python(_folder: Path, scratch: Path, environment: dict[str, str]) -> None:
    """With the real image's few packages, and like it with no compiled standard library."""
    archive = scratch / "python.tar"
    options = [
        "--variant=minbase",
        "--include=ca-certificates,netbase,tzdata,python3,python3-venv,python-is-python3",
        f"--customize-hook=upload {_BUNDLE} {_BUNDLE}",
        "--customize-hook=sync-in /usr/local/share/ca-certificates /usr/local/share/ca-certificates",
        '--customize-hook=find "$1/usr/lib" -name "*.pyc" -delete',
    ]
    subprocess.run(["unshare", "--mount", "mmdebstrap", "--quiet", *options, "bookworm", archive], check=True)
    # The site's own certificate authorities, for pip and npm.
    variables = f"LANG=C.UTF-8 PIP_CERT={_BUNDLE} NODE_EXTRA_CA_CERTS={_BUNDLE}"
    path = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    command = ["docker", "import", f"--change=ENV {path} {variables}", str(archive), PYTHON]
    subprocess.run(command, env=environment, check=True)


def _make_postgres(folder: Path, scratch: Path, environment: dict[str, str]) -> None:
    prefix = conda_postgres_bin(17, folder / "tools").parent
    context = scratch / "postgres"
    shutil.copytree(prefix, context / "prefix", symlinks=True)
    shutil.copy(_SCRIPTS / "stand_in_postgres.sh", context / "entrypoint")
    (context / "Dockerfile").write_text(f"""
        FROM {PYTHON}
        COPY ["prefix", "{prefix}"]
        COPY entrypoint /entrypoint
        RUN useradd --uid 999 postgres
        ENV PATH="{prefix}/bin:$PATH" PGDATA=/var/lib/postgresql/data
        STOPSIGNAL SIGINT
        ENTRYPOINT ["/entrypoint"]
    """)
    subprocess.run(["docker", "build", "-q", f"--tag={POSTGRES}", context], env=environment, check=True)


@contextlib.contextmanager
def _running(
    command: Sequence[str], environment: dict[str, str], log: Path
) -> Iterator["subprocess.Popen[bytes]"]:
    """In a session of its own, so that it outlasts Ctrl-C until the containers are removed."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def _succeeds(command: Sequence[str], environment: dict[str, str]) -> bool:
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


def _remove_control_group(name: str) -> None:
    root = Path("/sys/fs/cgroup")
    for group in (root / name, *root.glob(f"*/{name}")):
        with contextlib.suppress(OSError):
            group.rmdir()
