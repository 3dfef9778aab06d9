"""The stack under CeleryExecutor, with two workers that share no folder with it or with each other."""

import json
import shutil
import sys
from pathlib import Path

from nightbench.stack import Stack
from nightbench.stack.daemon import Daemon

# An Airflow cluster policy. Left to chance, one worker might run every task.
QUEUES = {
    "prepare": "one",
    "detect_hardware": "two",
    "submit": "one",
    "watch": "two",
    "aggregate": "one",
    "load": "two",
    "judge": "one",
    "confirm": "one",
    "report": "two",
}
_POLICY = f"""
def task_policy(task):
    task.queue = {QUEUES!r}.get(task.task_id.rpartition(".")[2], "one")
"""


class CeleryStack(Stack):
    def __init__(self, project, broker_url, runs_url):
        super().__init__(project / ".nightbench", project)
        self._broker_url, self._runs_url = broker_url, runs_url
        self.workers = [Worker(name, project.parent / f"worker {name}") for name in ("one", "two")]

    def environment(self):
        environment = super().environment()
        ssh = json.loads(environment["AIRFLOW_CONN_NIGHTBENCH_DEMO_SSH"])
        ssh["extra"]["private_key"] = Path(ssh["extra"].pop("key_file")).read_text()
        return environment | {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__CELERY__BROKER_URL": self._broker_url,
            "AIRFLOW__CELERY__RESULT_BACKEND": self._broker_url,
            "AIRFLOW__CELERY__SYNC_PARALLELISM": "1",
            "AIRFLOW__CELERY__OPERATION_TIMEOUT": "60",
            "AIRFLOW_CONN_NIGHTBENCH_DEMO_SSH": json.dumps(ssh),
            "NIGHTBENCH_RUNS": self._runs_url,
        }

    def up(self):
        policy = self.home / "stack/airflow/config/airflow_local_settings.py"
        policy.parent.mkdir(parents=True, exist_ok=True)
        policy.write_text(_POLICY)
        started = super().up()
        for worker in self.workers:
            worker.start(self.project, self.environment())
        for worker in self.workers:
            worker.await_ready()
        return started

    def down(self):
        for worker in self.workers:
            worker.daemon.stop(grace_s=0)
        super().down()


class Worker:
    """All that it writes is below `disk`. It is told of no folder of the others but the installed tools."""

    def __init__(self, name, disk):
        self.name, self.disk = name, disk
        self.daemon = Daemon(f"worker-{name}", disk.parent)
        self.logs = disk / "airflow/logs"

    def start(self, project, central):
        shutil.copytree(
            project, self.disk / "project", ignore=shutil.ignore_patterns(".nightbench", "shared")
        )
        own = {
            "HOME": "home",
            "TMPDIR": "tmp",
            "AIRFLOW_HOME": "airflow",
            "NIGHTBENCH_HOME": "nightbench",
            "AIRFLOW__CORE__DAGS_FOLDER": "project/dags",
            "AIRFLOW__CORE__PLUGINS_FOLDER": "project/plugins",
        }
        for folder in own.values():
            (self.disk / folder).mkdir(exist_ok=True)
        environment = {name: value for name, value in central.items() if str(project) not in value}
        environment |= {name: str(self.disk / folder) for name, folder in own.items()}
        del environment["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]
        options = ["--queues", self.name, "--concurrency", "2", "--skip-serve-logs", "--without-mingle"]
        command = [sys.executable, "-P", "-m", "airflow", "celery", "worker", *options, "--without-gossip"]
        self.daemon.start(command, environment | {"C_FORCE_ROOT": "1"}, cwd=self.disk)

    def await_ready(self):
        self.daemon.wait_until(lambda: " ready." in self.daemon.log.read_text(), 300, 0.25)

    def tasks_run(self, dag_id):
        """Airflow keeps a task's log where the task ran."""
        return {path.name.removeprefix("task_id=") for path in self.logs.glob(f"dag_id={dag_id}/*/task_id=*")}
