"""A private Postgres server in a folder, on a loopback port."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg2

from nightbench.errors import NightbenchError
from nightbench.stack.daemon import Daemon
from nightbench.stack.processes import all_processes, own_children, works_in
from nightbench.stack.state import LOOPBACK, KeptPort, kept_secret, write_private
from nightbench.tools import postgres_bin
from nightbench.tools.servers import conda_postgres_bin

# For root alone, and only when the tools folder is out of reach of the account that runs the server.
_PUBLIC_TOOLS = Path("/var/lib/nightbench/tools")
_WORKERS_END_S = 15  # The workers of a killed server take a moment to notice.


class Postgres:
    """`durable=False` never waits for the disk: for tests."""

    user = "nightbench"

    def __init__(self, folder: Path, *, durable: bool = True, tools: Path | None = None) -> None:
        self.folder = folder.absolute()
        self._cluster = self.folder / "cluster"
        self._durable = durable
        self._tools = tools
        self.daemon = Daemon("postgres", self.folder)
        self._port = KeptPort(self.folder / "port")

    @property
    def pid(self) -> int | None:
        return self.daemon.pid

    @property
    def port(self) -> int:
        return self._port.number

    @property
    def password(self) -> str:
        return kept_secret(self.folder / "password")

    @property
    def url(self) -> str:
        return self.url_of("postgres")

    @property
    def cluster_id(self) -> str:
        """Changes when the data is thrown away and made anew."""
        return kept_secret(self.folder / "cluster_id")

    def url_of(self, database: str) -> str:
        return f"postgresql://{self.user}:{self.password}@{LOOPBACK}:{self.port}/{database}"

    def programs(self) -> Path:
        """The folder with the programs that fit this server's data."""
        version = self._cluster / "data" / "PG_VERSION"
        major = int(version.read_text()) if version.exists() else None
        programs = postgres_bin(major, self._tools)
        if os.geteuid() != 0 or self._can_run(programs / "postgres"):
            return programs
        if not os.environ.get("NIGHTBENCH_POSTGRES_BIN"):
            programs = conda_postgres_bin(major, _public_folder(_PUBLIC_TOOLS))
            if self._can_run(programs / "postgres"):
                return programs
        raise NightbenchError(
            f"Postgres refuses to run as root, and the account {self._account().pw_name} cannot run "
            f"{programs / 'postgres'}. Set NIGHTBENCH_POSTGRES_BIN to programs that it can reach."
        )

    def claim_port(self) -> int:
        """Before a start: the old port, or another if that is taken."""
        return self._port.claim()

    def start(self, in_place: bool = False) -> None:
        if self.pid:
            return
        programs = self.programs()
        if not self._cluster.exists():
            self._initialise(programs)
        self._clear_remains()
        settings = {
            "listen_addresses": LOOPBACK,
            "port": self.claim_port(),
            "unix_socket_directories": "",
            "max_connections": 200,
            "timezone": "UTC",
            "fsync": "on" if self._durable else "off",
        }
        with self._entered(self._cluster) as (cluster, options):
            command = [str(programs / "postgres"), "-D", f"{cluster}/data"]
            command += [f"--{name}={value}" for name, value in settings.items()]
            self.daemon.start(command, _environment(), in_place, **options)
        try:
            self.daemon.wait_until(self.is_ready, timeout_s=300)
        except BaseException:
            self.stop()
            raise

    def is_ready(self) -> bool:
        return self._accepts("postgres")

    def stop(self) -> None:
        workers = own_children(self.pid, "postgres")
        self.daemon.ask_to_stop(signal.SIGINT)  # A fast shutdown: it does not wait for clients.
        self.daemon.stop(grace_s=60, also=workers)

    def ensure_database(self, name: str) -> None:
        if not self._accepts(name):
            login = {"PGHOST": LOOPBACK, "PGPORT": str(self.port), "PGUSER": self.user}
            _run([self.programs() / "createdb", "--", name], login | {"PGPASSWORD": self.password})

    def _accepts(self, database: str) -> bool:
        try:
            psycopg2.connect(self.url_of(database), connect_timeout=5, sslmode="disable").close()
        except psycopg2.OperationalError:
            return False
        return True

    def _initialise(self, programs: Path) -> None:
        """Built under another name, so that an interrupted initdb never passes for a database."""
        new = self.folder / "cluster.new"
        shutil.rmtree(new, ignore_errors=True)
        password = self.password
        write_private(new / "password", password)
        if os.geteuid() == 0:
            account = self._account()
            for path in (new / "password", new):
                os.chown(path, account.pw_uid, account.pw_gid)
        with self._entered(new) as (cluster, options):
            command: list[str | Path] = [programs / "initdb", f"--pgdata={cluster}/data"]
            command += [f"--username={self.user}", f"--pwfile={cluster}/password", "--auth=scram-sha-256"]
            command += ["--encoding=UTF8", "--locale=C", *([] if self._durable else ["--no-sync"])]
            _run(command, {}, **options)
        (new / "password").unlink()
        (self.folder / "cluster_id").unlink(missing_ok=True)
        new.rename(self._cluster)

    def _clear_remains(self) -> None:
        """After a crash the lock file's pid may be a stranger's, and Postgres would refuse to start."""
        data = (self._cluster / "data").resolve()
        deadline = time.monotonic() + _WORKERS_END_S
        while users := [p.pid for p in all_processes() if p.name == "postgres" and works_in(p.pid, data)]:
            if time.monotonic() > deadline:
                raise NightbenchError(f"another Postgres (pid {min(users)}) is using {data}; stop it first")
            time.sleep(0.1)
        lock = data / "postmaster.pid"
        # A lock that we have no record of may belong to another machine that shares this folder.
        if self.daemon.was_started_here():
            lock.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _entered(self, cluster: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        """The name by which Postgres reaches `cluster`, and the Popen options that make it so.

        Under root it runs as another account, which may not pass through the folders above (/root is
        private). It is handed the folder already open, so that no permission needs loosening.
        """
        if os.geteuid() != 0:
            yield str(cluster), {"cwd": "/"}
            return
        handle = os.open(cluster, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield f"/proc/self/fd/{handle}", {**self._as_account(), "pass_fds": [handle]}
        finally:
            os.close(handle)

    def _account(self) -> pwd.struct_passwd:
        with contextlib.suppress(FileNotFoundError, KeyError):
            if owner := self._cluster.stat().st_uid:
                return pwd.getpwuid(owner)
        for name in ("postgres", "nobody"):
            with contextlib.suppress(KeyError):
                return pwd.getpwnam(name)
        raise NightbenchError("Postgres refuses to run as root; add an account named postgres or nobody")

    def _as_account(self) -> dict[str, Any]:
        account = self._account()
        return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "cwd": "/"}

    def _can_run(self, program: Path) -> bool:
        try:
            _run([program, "--version"], {}, **self._as_account())
        except (OSError, NightbenchError):
            return False
        return True


def _public_folder(folder: Path) -> Path:
    """Make what is missing of it open to all, whatever the umask."""
    for step in [*reversed(folder.parents), folder]:
        with contextlib.suppress(FileExistsError):
            step.mkdir()
            step.chmod(0o755)
    return folder


def _environment() -> dict[str, str]:
    """Nothing of the caller's PG* settings or locale, and none of its secrets."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    return {**kept, "LC_ALL": "C"}


def _run(command: list[str | Path], variables: dict[str, str], **options: Any) -> None:
    done = subprocess.run(
        command, env=_environment() | variables, stdin=subprocess.DEVNULL, capture_output=True, **options
    )
    if done.returncode:
        raise NightbenchError(f"{command[0]} failed:\n{done.stderr.decode(errors='replace').strip()}")
