"""Drives a suite's DAG on the real stack, as a user would through Airflow's API."""

import contextlib
import json
import os
import subprocess
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psycopg2
import yaml

from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.stack import ApiError
from nightbench.steps.prepare import dag_run_owner, find_run
from tests.rigs.waiting import wait_until

PATIENCE_S = 420
_NIGHTBENCH = str(Path(sys.executable).with_name("nightbench"))
_CAPTURED = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def ssh_target(stack):
    return {
        "backend": "ssh",
        "connection": "nightbench_demo_ssh",
        "lock": False,
        "workdir": str(stack.project / "target"),
    }


def nightbench(stack, *arguments, start=subprocess.run):
    """The command line, in the stack's project."""
    environment = {k: v for k, v in stack.environment().items() if not k.startswith("AIRFLOW")}
    return start([_NIGHTBENCH, *map(str, arguments)], cwd=stack.project, env=environment, **_CAPTURED)


def from_afar(stack, *arguments, start=subprocess.run):
    """The command line with `--server`, and with no way to the stack's folders or database."""
    login = dict(zip(("username", "password"), stack.login, strict=True))
    token = httpx.post(f"{stack.url}/auth/token", json=login, trust_env=False, timeout=60).json()[
        "access_token"
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "NIGHTBENCH"))}
    elsewhere = stack.project.with_name("another machine")
    elsewhere.mkdir(exist_ok=True)
    return start(
        [_NIGHTBENCH, *map(str, arguments), "--server", stack.url],
        cwd=elsewhere,
        env=environment | {"NIGHTBENCH_TOKEN": token},
        **_CAPTURED,
    )


def query(stack, statement, *values):
    with (
        contextlib.closing(psycopg2.connect(stack.database_url)) as connection,
        connection.cursor() as cursor,
    ):
        cursor.execute(statement, values)
        return cursor.fetchall()


def answer(call, *arguments, **options):
    """None while Airflow is down or does not know the thing yet."""
    try:
        return call(*arguments, **options)
    except ApiError as error:
        if error.status in (None, 404, 500, 503):
            return None
        raise


class SuiteDag:
    def __init__(self, stack, name, benchmarks, **settings):
        self.stack, self.name, self.api = stack, name, stack.api()
        self.file = stack.project / "include/suites" / f"{name}.yaml"
        self.shared = stack.project / "shared" / name
        self.shared.mkdir(parents=True, exist_ok=True)
        suite = {
            "name": name,
            "targets": {"rig": ssh_target(stack)},
            "env": {"shared": str(self.shared)},
            **settings,
        }
        suite["benchmarks"] = {key: {"repeats": 1, **keys} for key, keys in benchmarks.items()}
        self.save(yaml.safe_dump(suite, sort_keys=False))

    def save(self, text):
        draft = self.file.with_suffix(".draft")
        draft.write_text(text)
        draft.replace(self.file)

    def details(self, until=bool):
        """Asks for a parse, which Airflow would otherwise do some seconds later."""
        for known in self.api.get("dags", params={"tags": "nightbench", "limit": 1})["dags"]:
            with contextlib.suppress(ApiError):
                self.api.put(f"parseDagFile/{known['file_token']}")

        def found():
            dag = answer(self.api.get, f"dags/{self.name}/details")
            return dag and not dag["is_stale"] and until(dag) and dag

        return wait_until(found, PATIENCE_S, 0.5)

    def trigger(self, **conf):
        self.details()
        return DagRun(self.stack, self.name, conf)

    def lines(self, name):
        path = self.shared / name
        return path.read_text().splitlines() if path.exists() else []


class DagRun:
    def __init__(self, stack, dag_id, conf, run_name=""):
        self.stack, self.dag_id, self.api, self._run_name = stack, dag_id, stack.api(), run_name
        self.id, self._at = f"test_{uuid.uuid4().hex[:8]}", datetime.now(UTC).replace(microsecond=0)
        self.path = f"dags/{dag_id}/dagRuns/{self.id}"
        body = {"dag_run_id": self.id, "logical_date": None, "run_after": self._at.isoformat(), "conf": conf}
        self.api.post(f"dags/{dag_id}/dagRuns", json=body)

    @property
    def run(self):
        runs = RunFolder(self.stack.environment()["NIGHTBENCH_RUNS"])
        return find_run(runs, dag_run_owner(self.dag_id, self.id, self._run_name), self._at)

    def executions(self):
        return read_outcome(self.run.folder).executions

    def task(self, task_id):
        return answer(self.api.get, f"{self.path}/taskInstances/{task_id}") or {}

    def states(self):
        tasks = answer(self.api.get, f"{self.path}/taskInstances") or {"task_instances": []}
        return {task["task_id"]: task["state"] for task in tasks["task_instances"]}

    def state(self):
        return (answer(self.api.get, self.path) or {}).get("state")

    def await_task(self, task_id, state, try_number=1):
        def reached():
            task = self.task(task_id)
            return task.get("state") == state and task["try_number"] >= try_number

        wait_until(reached, PATIENCE_S, 1)

    def await_end(self):
        return wait_until(lambda: (state := self.state()) in ("success", "failed") and state, PATIENCE_S, 1.5)

    def clear(self, task_id):
        body = {
            "dag_run_id": self.id,
            "task_ids": [task_id],
            "include_downstream": True,
            "only_failed": False,
            "dry_run": False,
        }
        self.api.post(f"dags/{self.dag_id}/clearTaskInstances", json=body)

    def mark_failed(self, task_id=None):
        if task_id:
            self.api.patch(f"{self.path}/taskInstances/{task_id}", json={"new_state": "failed"})
        else:
            self.api.patch(self.path, json={"state": "failed"})

    def log(self, task_id):
        folder = Path(
            self.stack.environment()["AIRFLOW_HOME"], "logs", f"dag_id={self.dag_id}", f"run_id={self.id}"
        )
        lines = [
            line
            for path in sorted((folder / f"task_id={task_id}").iterdir())
            for line in path.read_text().splitlines()
        ]
        return "\n".join(f"{each['event']} {each.get('error_detail', '')}" for each in map(json.loads, lines))


class GateCommand(DagRun):
    """The DAG run that `nightbench gate --server` starts."""

    def __init__(self, stack, *arguments):
        self.stack, self.dag_id, self.api, self._run_name = stack, "nightbench_gate", stack.api(), ""
        self.command = from_afar(stack, "gate", *arguments, start=subprocess.Popen)
        said = self.command.stderr.readline()
        assert said.startswith("Triggered"), said + self.command.stderr.read()
        self.id = said.strip().rpartition("/")[2]
        self.path = f"dags/{self.dag_id}/dagRuns/{self.id}"
        self._at = datetime.fromisoformat(self.api.get(self.path)["run_after"])

    def await_end(self):
        self.printed, self.errors = self.command.communicate(timeout=PATIENCE_S)
        return self.state()
