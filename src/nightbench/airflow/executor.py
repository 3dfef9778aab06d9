"""The executor of the embedded stack and of Compose: Airflow's local one, made to share a machine.

Airflow's scheduler goes round twice a second, at 5% of a core, whether or not anything has happened, and a task
that ends waits for the next round. Here the round is held up until something happens, and then begins at once.
"""

import os
import time
from datetime import date
from pathlib import Path
from typing import Any

from airflow import settings
from airflow.executors import local_executor
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from sqlalchemy import Connection, func, select

from nightbench.agent.stack_marks import SERVER_FOLDER
from nightbench.airflow import preloading
from nightbench.tools import logs

# One round may not do all that a change calls for, so the waits after one grow slowly.
_SHORTEST_WAIT_S = 0.25
# Below the scheduler's heartbeat.
_LONGEST_WAIT_S = 4.0
_LOOK_S = 0.25
_LOOK_WITH_TASKS_S = 0.04
_TRIM_LOGS_S = 300
_WAITING_FOR_A_TIME = ("up_for_retry", "up_for_reschedule")
# Airflow's local executor leaves its own `running` empty.
_WITH_A_WORKER = ("queued", "running")

_IS_ACTIVE = DagRun.state.in_(["queued", "running"])
# A row for each state of each active run's tasks.
_STATES = (
    select(DagRun.dag_id, DagRun.run_id, DagRun.state, TaskInstance.state, func.count())
    .outerjoin(DagRun.task_instances)
    .where(_IS_ACTIVE)
    .group_by(DagRun.dag_id, DagRun.run_id, DagRun.state, TaskInstance.state)
)


class LocalExecutor(local_executor.LocalExecutor):
    """It keeps Airflow's name, by which a task may ask for it."""

    def start(self) -> None:
        self._seen: set[Any] = set()
        self._wait_s = _SHORTEST_WAIT_S
        self._trim_at = 0.0
        preloading.for_tasks()
        super().start()

    def heartbeat(self) -> None:
        super().heartbeat()
        if time.monotonic() > self._trim_at:
            self._trim_logs()
        assert settings.engine
        with settings.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            has_news = self._wait(connection)
        longest_s = 2 * _SHORTEST_WAIT_S if self._saw_a_task(_WAITING_FOR_A_TIME) else _LONGEST_WAIT_S
        self._wait_s = _SHORTEST_WAIT_S if has_news else min(2 * self._wait_s, longest_s)

    def _saw_a_task(self, states: tuple[str, ...]) -> bool:
        return any(task_state in states for *_, task_state, _ in self._seen)

    def _trim_logs(self) -> None:
        """For every part of the embedded stack, since the scheduler is the one with a loop of ours."""
        self._trim_at = time.monotonic() + _TRIM_LOGS_S
        try:
            if folder := os.environ.get(SERVER_FOLDER):
                for file in Path(folder).parent.glob("*/*.log"):
                    logs.rotate(file)
            parsers = self.conf.get_mandatory_value("logging", "dag_processor_child_process_log_directory")
            logs.remove_old_days(Path(parsers), date.today())
        except OSError as error:
            self.log.warning("Could not rotate the logs: %s", error)

    def _wait(self, connection: Connection) -> bool:
        """Whether anything differs from what the scheduler's last round saw."""
        until = time.monotonic() + self._wait_s
        while True:
            before, self._seen = self._seen, set(connection.execute(_STATES).tuples())
            if self._seen != before or self.event_buffer:
                return True
            if time.monotonic() > until:
                return False
            time.sleep(_LOOK_WITH_TASKS_S if self._saw_a_task(_WITH_A_WORKER) else _LOOK_S)
            self.sync()
