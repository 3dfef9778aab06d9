"""The tasks and DAGs of verdicts, in a process of their own with no Airflow running."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from nightbench.run.executions import read_outcome
from nightbench.run.gates import GATE_FILE, read_gate
from nightbench.run.remarks import read_remarks
from nightbench.steps.judging.budget import CONFIRM
from tests.rigs.runs import SCORE, Bench, Sleeper, local_target
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

STEPS = """
import sys
from nightbench.airflow import ConfirmOperator, JudgeOperator
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run

for task in (JudgeOperator(task_id="judge"), ConfirmOperator(task_id="confirm")):
    task.step(Run(RunFolder(sys.argv[1])), {})
"""
DAGS = """
import json, sys
from airflow.sdk import BaseNotifier
from nightbench.airflow import suite_dags

dags = suite_dags(sys.argv[1], notifiers=[BaseNotifier()])
print(json.dumps({
    "has_ref": {dag.dag_id: "ref" in dag.params for dag in dags},
    "notifiers": len(dags[0].get_task("confirm").notifiers),
    "heavy": [name for name in ("numpy", "pandas", "psycopg2") if name in sys.modules],
}))
"""
KILLED = """
import asyncio, sys
from nightbench.airflow.trigger import RoundTrigger

class Failed(RoundTrigger):
    def _task_state(self):
        return "failed"

async def as_the_triggerer_does():
    killing = asyncio.create_task(Failed(sys.argv[1], {"rig": 1}).on_kill())
    await asyncio.sleep(0)
    killing.cancel()
    await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})

asyncio.run(as_the_triggerer_does())
"""
REPORT = """
import contextlib, sys
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowFailException
from nightbench.airflow import ConfirmOperator, ReportOperator
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run

with DAG("any"):
    report = ConfirmOperator(task_id="confirm") >> ReportOperator(task_id="report")
with contextlib.suppress(AirflowFailException):
    report.step(Run(RunFolder(sys.argv[1])), {})
"""
STOPPED_GATE = """
import contextlib, sys
from types import SimpleNamespace
from nightbench.airflow.gate import gate_dag
from nightbench.errors import NightbenchError
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run

ti = SimpleNamespace(dag_id="d", run_id="r", get_task_states=lambda *_, **__: {"r": {"measure": "failed"}})
with contextlib.suppress(NightbenchError):
    gate_dag().get_task("measure").step(Run(RunFolder(sys.argv[1])), {"ti": ti})
"""


def python(script, argument, folder, **variables):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "NIGHTBENCH"))
    }
    environment |= {"AIRFLOW_HOME": str(folder / "airflow"), **variables}
    argv = [sys.executable, "-c", script, str(argument)]
    done = subprocess.run(argv, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_with_postgres_down_both_tasks_succeed_and_the_report_is_told(tmp_path):
    bench = Bench(tmp_path, local_target(tmp_path))
    bench.run({"bench": {"command": "true"}}, notify=[{"variable": "hook"}])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"postgres://nobody@127.0.0.1:{closed.getsockname()[1]}/results"
        python(STEPS, bench.last.folder.url, tmp_path, AIRFLOW_CONN_NIGHTBENCH_DB=nowhere)
    [remark] = read_remarks(bench.last.folder)
    assert remark.startswith("This run was not judged")
    assert read_outcome(bench.last.folder).passed()


@pytest.mark.parametrize("script", [KILLED, REPORT], ids=["on_kill is cut short", "on_kill is never called"])
def test_the_round_of_a_confirm_that_was_marked_failed_ends(tmp_path, script):
    bench, sleeper = Bench(tmp_path, local_target(tmp_path)), Sleeper()
    run = bench.open({"bench": {"command": str(sleeper)}})
    if script == REPORT:
        bench.aggregate(run)
    bench.watch_until(run, bench.submit(run, f"{CONFIRM}:1"), sleeper.processes)
    python(script, run.folder.url, tmp_path)
    wait_until(lambda: not sleeper.processes())


def test_a_gate_gives_no_verdict_between_being_marked_failed_and_being_killed(tmp_path):
    bench = Bench(tmp_path, local_target(tmp_path))
    bench.gate({"bench": {"command": SCORE.format("$n")}}, {"n": "1"}, {"n": "2"}, variables={"n": "1"})
    Path(bench.last.folder.url, GATE_FILE).unlink()
    python(STOPPED_GATE, bench.last.folder.url, tmp_path)
    assert read_gate(bench.last.folder) is None


def test_a_source_brings_the_ref_param_and_the_dag_that_bisects(tmp_path):
    rest = "targets: {here: {backend: local}}\nbenchmarks: {bench: {command: 'true'}}\n"
    (tmp_path / "a.yaml").write_text(f"name: plain\n{rest}")
    (tmp_path / "b.yaml").write_text(f"name: built\nsource: {{git: not-read-yet}}\n{rest}")
    assert json.loads(python(DAGS, tmp_path, tmp_path).splitlines()[-1]) == {
        "has_ref": {"plain": False, "built": True, "nightbench_gate": False, "nightbench_bisect": False},
        "notifiers": 1,
        "heavy": [],
    }
