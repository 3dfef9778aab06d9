"""The checks that need to know where Airflow is: the database and the channels."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg2

from nightbench.backends.checks import Check
from nightbench.cli.database import connect
from nightbench.cli.stack import embedded_stack
from nightbench.store.readiness import readiness
from nightbench.suite.model import Settings

_DATABASE = "AIRFLOW_CONN_NIGHTBENCH_DB"
_CHANNELS_PATIENCE_S = 120


def check_database(settings: Settings) -> list[Check]:
    if not os.environ.get(_DATABASE) and not embedded_stack().status().pids["postgres"]:
        remedy = (
            "run `nightbench up`, or for a database of your own add the line "
            f"`{_DATABASE}=postgresql://USER:PASSWORD@HOST/DATABASE` to nightbench.env"
        )
        # `nightbench run` starts the stack by itself, but a schedule does not.
        if settings.schedule:
            return [
                Check("database", False, f"the embedded stack is down, so no night would start; {remedy}")
            ]
        return [Check("database", None, f"not tried, since the embedded stack is down; {remedy}")]
    with contextlib.closing(connect()) as connection:
        try:
            return [Check("database", True, readiness(connection))]
        except psycopg2.Error as error:
            return [Check("database", False, str(error).strip().partition("\n")[0])]


def check_channels(settings: Settings, send: bool) -> list[Check]:
    if not settings.notify:
        remedy = "add `notify: [{variable: chat_webhook}]` to it"
        return [Check("message", False, f"the suite has no channel; {remedy}")] if send else []
    channels = [each.model_dump(mode="json", exclude_defaults=True) for each in settings.notify]
    with tempfile.TemporaryDirectory(prefix="nightbench-check-") as folder:
        answers = Path(folder, "answers")
        answers.touch()
        asked = {"suite": settings.name, "channels": channels, "send": send, "answers": str(answers)}
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "nightbench.airflow.channel_check"],
                input=json.dumps(asked).encode(),
                env=_airflows_environment(folder),
                capture_output=True,
                timeout=_CHANNELS_PATIENCE_S,
            )
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            trouble = f"Airflow could not try the channels: {said}" if done.returncode else None
        except subprocess.TimeoutExpired:
            trouble = f"the channels were not all tried within {_CHANNELS_PATIENCE_S}s; see whether one hangs"
        found = [Check(**json.loads(line)) for line in answers.read_text().splitlines()]
    return [*found, Check("channel", False, trouble)] if trouble else found


def _airflows_environment(spare_home: str) -> dict[str, str]:
    """As a server, Airflow also looks in its own database."""
    stack = embedded_stack()
    if stack.status().pids["postgres"]:
        return {**stack.environment(), "_AIRFLOW_PROCESS_CONTEXT": "server"}
    if os.environ.get("AIRFLOW_HOME"):
        return {**os.environ, "_AIRFLOW_PROCESS_CONTEXT": "server"}
    return {**os.environ, "AIRFLOW_HOME": spare_home}
