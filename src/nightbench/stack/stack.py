"""Postgres, the demo's sshd and Airflow, started and stopped together."""

import contextlib
import fcntl
import hashlib
import json
import logging
import os
import sys
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from nightbench import locations
from nightbench.backends.transport import CALLERS_PATH
from nightbench.errors import NightbenchError
from nightbench.settings_file import NAME as SETTINGS_FILE
from nightbench.settings_file import read_settings
from nightbench.stack import settings
from nightbench.stack.airflow_server import COMPONENTS, AirflowServer
from nightbench.stack.api import AirflowApi
from nightbench.stack.connections import RESULTS_DATABASE, own_connections
from nightbench.stack.daemon import Daemon
from nightbench.stack.postgres import Postgres
from nightbench.stack.processes import works_in
from nightbench.stack.sshd import Sshd
from nightbench.stack.state import LOOPBACK, write_private
from nightbench.stack.supervisor import Supervisor
from nightbench.tools import ensure_allure, tools_folder

log = logging.getLogger(__name__)

PARTS = ("postgres", "sshd", *COMPONENTS)
_AIRFLOW_DATABASE = "airflow"
_SUPERVISED_START_S = 300


@dataclass(frozen=True)
class StackStatus:
    """`url` is None while the API server is down, and a part's pid while that part is."""

    url: str | None
    pids: dict[str, int | None]

    @property
    def running(self) -> set[str]:
        return {part for part, pid in self.pids.items() if pid}


class Stack:
    """State is kept under `home`. Airflow reads the `dags/` and `plugins/` of `project`."""

    def __init__(self, home: Path, project: Path) -> None:
        self.home = home.absolute()
        self.project = project.absolute()
        self.suites = self.home / "suites"
        self._folder = self.home / "stack"
        self._tools = tools_folder(self.home)
        self.postgres = Postgres(self._folder / "postgres", tools=self._tools)
        self.sshd = Sshd(self._folder / "sshd", tools=self._tools)
        self._airflow = AirflowServer(self._folder / "airflow")
        self.supervisor = Supervisor(self._folder)

    @property
    def url(self) -> str:
        return self._airflow.url

    @property
    def login(self) -> tuple[str, str]:
        """The UI's user and password."""
        return self._airflow.user, self._airflow.password

    @property
    def database_url(self) -> str:
        """The results database."""
        return self.postgres.url_of(RESULTS_DATABASE)

    @property
    def dags_folder(self) -> Path:
        return self._own_or_shipped("dags")

    def api(self) -> AirflowApi:
        return self._airflow.api()

    def status(self) -> StackStatus:
        with self._file_errors():
            pids = {part: daemon.pid for part, daemon in self._daemons().items()}
            return StackStatus(self.url if pids["api-server"] else None, pids)

    def up(self) -> set[str]:
        """Start what is not running, and return those parts. A start that fails is undone."""
        with self.turn():
            if not self.supervisor.pid:
                return self._start_missing()
            self._stop_outdated()
        self.await_supervised()
        return set()

    def take_output(self, part: str) -> None:
        """From now on, what this process prints goes to that part's log."""
        self._daemons()[part].take_output()

    def become(self, part: str) -> None:
        """For supervisord's child: this process turns into that part."""
        while part in COMPONENTS and not self.postgres.is_ready():
            time.sleep(0.5)
        with self.turn():  # The lock ends with the exec.
            if part in COMPONENTS:
                self._settle_addresses()
                self._airflow.launch(part, self.environment(), self.project, in_place=True)
            else:
                server = self.postgres if part == "postgres" else self.sshd
                if server.port != server.claim_port():  # Airflow would go on trying the old one.
                    self._stop_outdated()
                server.start(in_place=True)

    def has_old_settings(self) -> bool:
        """Whether Airflow is running with another nightbench.env than the project has now."""
        return (
            not self.status().running.isdisjoint(COMPONENTS) and self._started_with()[3:] != self._given()[3:]
        )

    def down(self, parts: Collection[str] | None = None) -> None:
        """Stop these parts, or all. Benchmarks that have started go on."""
        if unknown := set(parts or ()) - set(PARTS):
            raise NightbenchError(f"the stack has no part {min(unknown)!r}; it has {', '.join(PARTS)}")
        if self._folder.exists():
            with self.turn():
                self.stop_all() if parts is None else self._stop(parts)

    def environment(self) -> dict[str, str]:
        """The whole environment of this stack's Airflow, the caller's own included."""
        given = read_settings(self.project) | dict(os.environ)
        inherited = {k: v for k, v in given.items() if not k.startswith(settings.FOREIGN_PREFIXES)}
        connections = {
            f"AIRFLOW_CONN_{name.upper()}": value
            for name, value in own_connections(self.postgres, self.sshd).items()
        }
        runs = given.get("NIGHTBENCH_RUNS") or str(self.home / "runs")
        database = self.postgres.url_of(_AIRFLOW_DATABASE).replace("postgresql:", "postgresql+psycopg2:", 1)
        path = given.get(CALLERS_PATH) or given.get("PATH", os.defpath)
        direct = ",".join(filter(None, [given.get("no_proxy") or given.get("NO_PROXY"), LOOPBACK]))
        return {
            **settings.TUNING,
            **connections,
            **inherited,
            **settings.FIXED,
            **self._airflow.environment(),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            "AIRFLOW__CORE__DAGS_FOLDER": str(self.dags_folder),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(self._own_or_shipped("plugins")),
            "NIGHTBENCH_HOME": str(self.home),
            "NIGHTBENCH_RUNS": runs if "://" in runs else str(Path(runs).expanduser().absolute()),
            "NIGHTBENCH_TOOLS": str(self._tools),
            "NIGHTBENCH_SUITES": str(self.suites),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), path]),
            CALLERS_PATH: path,
            "no_proxy": direct,
            "NO_PROXY": direct,
        }

    def connection(self, conn_id: str) -> str | None:
        """As JSON, the way AIRFLOW_CONN_* holds it: the stack's own, or one stored in its Airflow."""
        if not self._folder.exists():
            return None
        if own := own_connections(self.postgres, self.sshd).get(conn_id):
            return own
        return self._airflow.stored_connection(conn_id, self.environment()) if self.postgres.pid else None

    def variable(self, name: str) -> str | None:
        """One that is stored in this stack's Airflow."""
        running = self._folder.exists() and self.postgres.pid
        return self._airflow.stored_variable(name, self.environment()) if running else None

    def _daemons(self) -> dict[str, Daemon]:
        return {"postgres": self.postgres.daemon, "sshd": self.sshd.daemon, **self._airflow.daemons}

    def _start_missing(self) -> set[str]:
        missing = set(PARTS) - self.status().running
        try:
            if missing or self.has_old_settings():
                self._start(self._start_airflow)
        except BaseException:
            self._stop(missing)
            raise
        return missing

    def await_supervised(self) -> None:
        deadline = time.monotonic() + _SUPERVISED_START_S
        while missing := [daemon for daemon in self._daemons().values() if not daemon.pid]:
            if time.monotonic() > deadline or not self.supervisor.pid:
                raise missing[0].failure("was not started by the supervisor")
            time.sleep(0.1)
        self.sshd.daemon.wait_until(self.sshd.is_ready, _SUPERVISED_START_S)
        self._airflow.wait_for(COMPONENTS)

    def _start(self, with_database: Callable[[], None]) -> None:
        self.suites.mkdir(exist_ok=True)
        with ThreadPoolExecutor() as background:
            allure = background.submit(self._install_allure)
            sshd = background.submit(self.sshd.start)
            self.postgres.start()
            self.postgres.ensure_database(_AIRFLOW_DATABASE)
            self.postgres.ensure_database(RESULTS_DATABASE)
            sshd.result()
            with_database()
            allure.result()

    def prepare(self) -> None:
        """All that comes before Airflow's components can start."""
        self._start(self._migrate)

    def _migrate(self) -> None:
        self._airflow.migrate(self.environment(), self.postgres.cluster_id)

    def _start_airflow(self) -> None:
        self._settle_addresses()
        running = self.status().running
        if missing := [name for name in COMPONENTS if name not in running]:
            self._migrate()
            self._airflow.start(missing, self.environment(), self.project)

    def _settle_addresses(self) -> None:
        if "api-server" not in self.status().running:
            self._airflow.daemons["api-server"].stop(grace_s=0)
            self._airflow.port.claim()
        self._stop_outdated()

    def _stop_outdated(self) -> None:
        """Running components know the old address of a part that had to move, and the old settings."""
        if self._started_with() != (given := self._given()):
            if self.has_old_settings():
                log.info("Restarting Airflow, since %s has changed", SETTINGS_FILE)
            self._airflow.stop(COMPONENTS, grace_s=2)
            write_private(self._folder / "ports", " ".join(given))

    def _given(self) -> list[str]:
        """Three ports, and a checksum of any settings."""
        given = [str(port) for port in (self.postgres.port, self.sshd.port, self._airflow.port.number)]
        if self._serves_another_folder():
            return given + self._started_with()[3:]
        if kept := read_settings(self.project):
            given.append(hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest())
        return given

    def _serves_another_folder(self) -> bool:
        """NIGHTBENCH_HOME reaches a stack from anywhere. A restart from there would cost it its project's DAGs."""
        pids = [pid for daemon in self._airflow.daemons.values() if (pid := daemon.pid)]
        return bool(pids) and not any(works_in(pid, self.project) for pid in pids)

    def _started_with(self) -> list[str]:
        record = self._folder / "ports"
        return record.read_text().split() if record.exists() else []

    def _install_allure(self) -> None:
        try:
            ensure_allure(self._tools)
        except NightbenchError as error:
            log.warning("Runs will have no Allure report: %s", error)

    def stop_all(self) -> None:
        self.supervisor.stop(grace_s=0)
        self._stop(PARTS)

    def _stop(self, parts: Collection[str]) -> None:
        self._airflow.stop([name for name in COMPONENTS if name in parts])
        if "sshd" in parts:
            self.sshd.stop()
        if "postgres" in parts:
            self.postgres.stop()

    def _own_or_shipped(self, name: str) -> Path:
        return self.project / name if (self.project / name).is_dir() else locations.shipped() / name

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """One `up` or `down` at a time."""
        with self._file_errors():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self._folder / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield

    @contextlib.contextmanager
    def _file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NightbenchError(
                f"cannot use the stack in {self.home}: {error}. "
                "NIGHTBENCH_HOME must be a folder of your own, with room on its disk."
            ) from error
