"""The connections that the embedded stack has ready."""

import json

from nightbench.stack.postgres import Postgres
from nightbench.stack.sshd import Sshd
from nightbench.stack.state import LOOPBACK

RESULTS_DATABASE = "nightbench"


def own_connections(postgres: Postgres, sshd: Sshd) -> dict[str, str]:
    """As JSON, the way AIRFLOW_CONN_* holds them."""
    database = {
        "conn_type": "postgres",
        "host": LOOPBACK,
        "port": postgres.port,
        "login": postgres.user,
        "password": postgres.password,
        "schema": RESULTS_DATABASE,
    }
    ssh = {
        "conn_type": "ssh",
        "host": sshd.host,
        "port": sshd.port,
        "login": sshd.user,
        "extra": {
            "key_file": str(sshd.key_file),
            "host_key": sshd.host_key,
            "no_host_key_check": False,
        },
    }
    return {"nightbench_db": json.dumps(database), "nightbench_demo_ssh": json.dumps(ssh)}
