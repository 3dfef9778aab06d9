"""Airflow's four components, as subprocesses around one AIRFLOW_HOME."""

import json
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from nightbench.errors import NightbenchError
from nightbench.stack.api import AirflowApi, ApiError
from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort, kept_key, kept_secret, write_private

log = logging.getLogger(__name__)

# The log servers would listen on every interface, and one machine reads its logs from disk anyway.
_COMMANDS = {
    "api-server": ["api-server"],
    "scheduler": ["scheduler", "--skip-serve-logs"],
    "triggerer": ["triggerer", "--skip-serve-logs"],
    "dag-processor": ["dag-processor"],
}
COMPONENTS = tuple(_COMMANDS)
_AIRFLOW = (sys.executable, "-P", "-m", "airflow")
_START_TIMEOUT_S = 300


class AirflowServer:
    user = "admin"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = KeptPort(folder / "port")
        self.daemons = {name: Daemon(name, folder) for name in COMPONENTS}
        self._migrated = folder / "migrated"

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port.number}"

    @property
    def password(self) -> str:
        return kept_secret(self.folder / "password")

    def api(self) -> AirflowApi:
        return AirflowApi(self.url, self.user, self.password)

    def environment(self) -> dict[str, str]:
        return {
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW__API__HOST": LOOPBACK,
            "AIRFLOW__API__PORT": str(self.port.number),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.folder / "logins.json"),
            "AIRFLOW__CORE__FERNET_KEY": kept_key(self.folder / "fernet_key"),
            "AIRFLOW__API__SECRET_KEY": kept_secret(self.folder / "api_secret"),
            "AIRFLOW__API_AUTH__JWT_SECRET": kept_secret(self.folder / "jwt_secret", size_bytes=64),
            # Airflow writes its defaults to airflow.cfg on first use; that would pin a moved folder's paths.
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(self.folder / "logs"),
            "AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(self.folder / "logs/parsing"),
        }

    def migrate(self, environment: Mapping[str, str], database_id: str) -> None:
        """Skipped when this version of Airflow has already migrated this database."""
        stamp = f"{metadata.version('apache-airflow-core')} {database_id}"
        if not self._migrated.exists() or self._migrated.read_text() != stamp:
            log.info("Preparing Airflow's database")
            self._run(["db", "migrate"], environment)
            write_private(self._migrated, stamp)

    def start(self, names: Collection[str], environment: Mapping[str, str], project: Path) -> None:
        """Start them side by side, and return when each has reported in."""
        log.info("Starting Airflow's %s", ", ".join(names))
        for name in names:
            self.launch(name, environment, project)
        self.wait_for(names)

    def launch(
        self, name: str, environment: Mapping[str, str], project: Path, in_place: bool = False
    ) -> None:
        write_private(self.folder / "logins.json", json.dumps({self.user: self.password}))
        self.daemons[name].start([*_AIRFLOW, *_COMMANDS[name]], environment, in_place, cwd=project)

    def wait_for(self, names: Collection[str]) -> None:
        api = self.api()
        for name in names:
            ready = partial(self._has_reported, name, api)
            self.daemons[name].wait_until(ready, _START_TIMEOUT_S, interval_s=0.25)

    def stop(self, names: Collection[str], grace_s: float = 10) -> None:
        deadline = time.monotonic() + grace_s
        workers = [self.daemons[name] for name in names if name != "api-server"]
        for daemon in workers:
            daemon.ask_to_stop()
        if "triggerer" in names:
            # It waits 10 s for its runner, which in turn waits for a reply from it. Without the runner it
            # signs off in good order, and the next triggerer takes its work over at once.
            self.daemons["triggerer"].kill_children(after_s=1)
        for daemon in workers:
            daemon.stop(grace_s=deadline - time.monotonic())
        # Running tasks report to the API server, so it goes last.
        if "api-server" in names:
            self.daemons["api-server"].ask_to_stop()
            self.daemons["api-server"].stop(grace_s=1.5)

    def stored_connection(self, conn_id: str, environment: Mapping[str, str]) -> str | None:
        found = self._exported("connections", environment).get(conn_id)
        if found is None:
            return None
        found["extra"] = json.loads(found["extra"]) if found.get("extra") else None
        return json.dumps({key: value for key, value in found.items() if value is not None})

    def stored_variable(self, name: str, environment: Mapping[str, str]) -> str | None:
        found = self._exported("variables", environment).get(name)
        if isinstance(found, dict) and found.keys() == {"value", "description"}:
            found = found["value"]
        return found if found is None or isinstance(found, str) else json.dumps(found)

    def _exported(self, kind: str, environment: Mapping[str, str]) -> dict[str, Any]:
        """The REST API masks secrets, so this asks the command line."""
        with tempfile.TemporaryDirectory(dir=self.folder) as private:
            exported = Path(private) / "export.json"
            self._run([kind, "export", str(exported)], environment)
            return dict(json.loads(exported.read_bytes()))

    def _has_reported(self, name: str, api: AirflowApi) -> bool:
        self.daemons["api-server"].require_running()
        try:
            health = api.health()
        except ApiError:
            return False
        if name == "api-server":
            return bool(health["metadatabase"]["status"] == "healthy")
        key = name.replace("-", "_")
        # "healthy" alone is not enough: a predecessor's last heartbeat counts for half a minute.
        heartbeat = health[key][f"latest_{key}_heartbeat"]
        since = self.daemons[name].started_at
        return health[key]["status"] == "healthy" and datetime.fromisoformat(heartbeat) > since

    def _run(self, arguments: list[str], environment: Mapping[str, str]) -> None:
        done = subprocess.run(
            [*_AIRFLOW, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if done.returncode:
            tail = "\n".join(done.stdout.decode(errors="replace").splitlines()[-20:])
            raise NightbenchError(f"`airflow {' '.join(arguments[:2])}` failed:\n{tail}")
