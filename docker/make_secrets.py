"""Generate the secrets of docker-compose.yaml. Those that exist are kept.

Usage: make_secrets.py SECRETS DEMO_KEYS. The demo's target is given only the second folder.
"""

import json
import subprocess
import sys
from pathlib import Path

from nightbench.stack.state import kept_key, kept_secret, write_private


def public_key(private: Path) -> str:
    if not private.exists():
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", private], check=True)
    return private.with_suffix(".pub").read_text().strip()


def main(secrets: Path, demo_keys: Path) -> None:
    kept_key(secrets / "fernet_key")
    kept_secret(secrets / "api_secret")
    kept_secret(secrets / "jwt_secret", size_bytes=64)
    login = {"admin": kept_secret(secrets / "admin_password")}
    write_private(secrets / "logins.json", json.dumps(login), replace=False)

    password = kept_secret(secrets / "postgres_password")
    write_private(
        secrets / "airflow_database", f"postgresql+psycopg2://nightbench:{password}@postgres/airflow"
    )

    write_private(demo_keys / "client_key.pub", public_key(secrets / "client_key") + "\n")
    connections = {
        "nightbench_db": {
            "conn_type": "postgres",
            "host": "postgres",
            "port": 5432,
            "login": "nightbench",
            "password": password,
            "schema": "nightbench",
        },
        "nightbench_demo_ssh": {
            "conn_type": "ssh",
            "host": "demo-target",
            "port": 2222,
            "login": "nightbench",
            "extra": {
                "key_file": str(secrets / "client_key"),
                "host_key": public_key(demo_keys / "host_key"),
                "no_host_key_check": False,
            },
        },
    }
    write_private(secrets / "connections.json", json.dumps(connections))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
