"""A second API server on the shared stack, under a base path and with the FAB auth manager."""

import contextlib
import json
import subprocess
import sys

import httpx

from nightbench.stack.daemon import Daemon
from nightbench.stack.state import LOOPBACK, KeptPort
from tests.rigs.dags import PATIENCE_S

PASSWORD = "password"
# One process for all of them, since each of Airflow's own commands takes seconds to start.
_ADD_USERS = """
import json, sys
from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder
with get_application_builder() as builder:
    manager = builder.sm
    for name, rights in json.loads(sys.argv[1]).items():
        role = manager.add_role(name)
        for action, resource in rights:
            manager.add_permission_to_role(role, manager.create_permission(action, resource))
        assert manager.add_user(name, name, name, f"{name}@example.invalid", role, sys.argv[2])
"""


@contextlib.contextmanager
def fab_server(stack, folder, users):
    """Gives its address. `users` has each one's permissions, as pairs of an action and a resource."""
    port, server = KeptPort(folder / "port").claim(), Daemon("api-server", folder)
    url = f"http://{LOOPBACK}:{port}/airflow"
    environment = stack.environment() | {
        "AIRFLOW__CORE__AUTH_MANAGER": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
        "AIRFLOW__FAB__AUTH_RATE_LIMITED": "false",
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__API__BASE_URL": url,
    }
    python = [sys.executable, "-P"]
    added = subprocess.run(
        [*python, "-c", _ADD_USERS, json.dumps(users), PASSWORD],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert added.returncode == 0, added.stdout + added.stderr

    def answers():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{url}/api/v2/monitor/health", trust_env=False).is_success

    server.start([*python, "-m", "airflow", "api-server", "--apps", "core"], environment)
    try:
        server.wait_until(answers, PATIENCE_S, 0.5)
        yield url
    finally:
        server.stop(grace_s=1)


def client_of(url, user):
    client = httpx.Client(base_url=url, trust_env=False, timeout=120)
    token = httpx.post(
        f"{url}/auth/token", json={"username": user, "password": PASSWORD}, trust_env=False, timeout=120
    )
    client.headers["Authorization"] = f"Bearer {token.raise_for_status().json()['access_token']}"
    return client
