"""Hands `nightbench check` the connections and Variables that Airflow holds. It is run like `channel_check`."""

import contextlib
import json
import sys
from pathlib import Path

from airflow.sdk import Connection, Variable
from airflow.sdk.exceptions import AirflowNotFoundException


def main() -> None:
    asked, found = json.load(sys.stdin), {}
    for name in asked["connections"]:
        with contextlib.suppress(AirflowNotFoundException):
            found[f"AIRFLOW_CONN_{name.upper()}"] = Connection.get(name).as_json()
    for name in asked["variables"]:
        if value := Variable.get(name, default=None):
            found[f"AIRFLOW_VAR_{name.upper()}"] = value
    Path(asked["answers"]).write_text(json.dumps(found))


if __name__ == "__main__":
    main()
