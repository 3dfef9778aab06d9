"""The checks that need to know where Airflow is: the embedded stack, the database and the channels."""

import contextlib
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psycopg2

from nightbench.backends.checks import Check
from nightbench.backends.transport import CALLERS_PATH
from nightbench.cli.database import connect
from nightbench.cli.stack import embedded_stack
from nightbench.stack.processes import environment_of, has_variable
from nightbench.steps.secrets import declared_sources
from nightbench.store.readiness import readiness
from nightbench.suite.cases import Suite
from nightbench.suite.model import Settings

log = logging.getLogger(__name__)

_DATABASE = "AIRFLOW_CONN_NIGHTBENCH_DB"
_SSH_AGENT = "SSH_AUTH_SOCK"
_AIRFLOWS_PATIENCE_S = 120


def given_here(suite: Suite) -> dict[str, str]:
    """The variables of this process on which the suite's checks depend."""
    channels = suite.settings.notify
    connections = [*_connections(suite), *(each.connection for each in channels if each.connection)]
    variables = [*_secrets(suite, "variable"), *(each.variable for each in channels if each.variable)]
    names = [f"AIRFLOW_CONN_{name.upper()}" for name in connections]
    names += [*(f"AIRFLOW_VAR_{name.upper()}" for name in variables), *_secrets(suite, "env")]
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def take_the_stacks_place() -> None:
    """A night has the PATH and the ssh-agent that the stack was started with, and not this terminal's."""
    scheduler = embedded_stack().status().pids["scheduler"]
    if not (theirs := environment_of(scheduler) if scheduler else {}):
        return
    if os.environ.pop(_SSH_AGENT, None) not in (None, theirs.get(_SSH_AGENT)):
        log.info("Logging in without this terminal's ssh-agent, since Airflow does not have it.")
    os.environ.update({name: theirs[name] for name in (CALLERS_PATH, _SSH_AGENT) if name in theirs})


def borrow_from_airflow(suite: Suite) -> None:
    """Puts what only Airflow holds into this process's environment, from which no target inherits it."""
    if not (known := _airflow_at_hand()):
        return
    asked = {
        "connections": [
            name for name in _connections(suite) if not known.get(f"AIRFLOW_CONN_{name.upper()}")
        ],
        "variables": [n for n in _secrets(suite, "variable") if not known.get(f"AIRFLOW_VAR_{n.upper()}")],
    }
    if any(asked.values()):
        answers, trouble = _ask_airflow("lookup", asked)
        if trouble:
            log.warning("Going on without the connections and Variables that Airflow holds: %s", trouble)
        for found in answers:
            os.environ.update(found)


def check_stack(given: Mapping[str, str]) -> list[Check]:
    """One that is down is left to the database's check, since another Airflow may be meant."""
    status = embedded_stack().status()
    if not status.running:
        return []
    if down := [part for part, pid in status.pids.items() if not pid]:
        return [Check("stack", False, f"not running: {', '.join(down)}; run `nightbench up`")]
    scheduler = status.pids["scheduler"] or 0
    if differing := [name for name, value in given.items() if not has_variable(scheduler, name, value)]:
        said = f"Airflow was started without the {', '.join(differing)} that this check used"
        remedy = "see that nightbench.env has that, and run `nightbench up`"
        return [Check("stack", False, f"{said}; {remedy}")]
    return [Check("stack", True, f"all parts are running, at {status.url}")]


def check_database(settings: Settings) -> list[Check]:
    if not os.environ.get(_DATABASE) and not embedded_stack().status().pids["postgres"]:
        said = (
            "the embedded stack is down; run `nightbench up`, or for a database of your own add the line "
            f"`{_DATABASE}=postgresql://USER:PASSWORD@HOST/DATABASE` to nightbench.env"
        )
        # `nightbench run` starts the stack by itself, but a schedule does not.
        if settings.schedule:
            return [Check("database", False, f"a night would have none, since {said}")]
        return [Check("database", None, f"not tried, since {said}")]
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
    asked = {"suite": settings.name, "channels": channels, "send": send}
    answers, trouble = _ask_airflow("channel_check", asked)
    unfinished = [Check("channel", False, f"not all channels were tried: {trouble}")] if trouble else []
    return [*(Check(**each) for each in answers), *unfinished]


def _connections(suite: Suite) -> list[str]:
    named = (getattr(target, "connection", None) for target in suite.settings.targets.values())
    return list(dict.fromkeys(["nightbench_db", *filter(None, named)]))


def _secrets(suite: Suite, kind: str) -> list[str]:
    return [each.partition(":")[2] for each in declared_sources(suite) if each.startswith(f"{kind}:")]


def _airflow_at_hand() -> dict[str, str] | None:
    """Its environment. As a server, it also looks in its own database."""
    stack = embedded_stack()
    if stack.status().pids["postgres"]:
        return {**stack.environment(), "_AIRFLOW_PROCESS_CONTEXT": "server"}
    return {**os.environ, "_AIRFLOW_PROCESS_CONTEXT": "server"} if os.environ.get("AIRFLOW_HOME") else None


def _ask_airflow(module: str, asked: Mapping[str, Any]) -> tuple[list[Any], str | None]:
    """The answers that it gave, and why it did not finish."""
    with tempfile.TemporaryDirectory(prefix="nightbench-check-") as folder:
        answers = Path(folder, "answers")
        answers.touch()
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", f"nightbench.airflow.{module}"],
                input=json.dumps({**asked, "answers": str(answers)}).encode(),
                env=_airflow_at_hand() or {**os.environ, "AIRFLOW_HOME": folder},
                capture_output=True,
                timeout=_AIRFLOWS_PATIENCE_S,
            )
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            trouble = f"Airflow ended with exit code {done.returncode}: {said}" if done.returncode else None
        except subprocess.TimeoutExpired:
            trouble = (
                f"Airflow took over {_AIRFLOWS_PATIENCE_S}s; see whether its database or a notifier hangs"
            )
        return list(map(json.loads, answers.read_text().splitlines())), trouble
