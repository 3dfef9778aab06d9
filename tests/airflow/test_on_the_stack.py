"""Suites under the real scheduler, triggerer and DAG processor. The scenarios run side by side, to save time."""

import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from tests.rigs.dags import PATIENCE_S, DagRun, SuiteDag, answer, nightbench, query
from tests.rigs.runs import SCORE, Sleeper
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

COUNTED = 'echo "$NIGHTBENCH_CASE" >> "$shared/executions"; '
GATED = COUNTED + 'until [ -e "$shared/go" ]; do sleep 0.1; done; ' + SCORE.format(7)
OWN_DAG = """
from pathlib import Path
from airflow.sdk import DAG, task
from nightbench.airflow import SuiteTaskGroup, suite_params

suite = Path(__file__).parent.parent / "include/suites/grouped.yaml"
with DAG("own_dag", params=suite_params(suite)):
    group = SuiteTaskGroup(suite)
    group.report >> task(lambda report: report["passed"], task_id="after")(group.report.output)
"""


def the_demo_runs_over_ssh_into_postgres_and_a_report(stack):
    done = nightbench(stack, "demo")
    assert done.returncode == 0, done.stderr
    report = done.stdout.splitlines()[-1].removeprefix("Report: ")
    ((run_id, status, folder),) = query(
        stack, "SELECT run_id, status, folder FROM nightbench.runs WHERE suite = 'demo'"
    )
    assert (status, report) == ("passed", f"{folder}/report/index.html")
    cases = query(
        stack, 'SELECT "case", status, duration_s > 0 FROM nightbench.cases WHERE run_id = %s', run_id
    )
    assert {("cpu[kernel=hash]", "passed", True), ("disk", "passed", True)} < set(cases)
    speeds = "SELECT value FROM nightbench.results WHERE run_id = %s"
    speeds += " AND \"case\" = 'cpu[kernel=hash]' AND metric = 'throughput'"
    assert [value > 0 for (value,) in query(stack, speeds, run_id)] == [True] * 3
    assert query(stack, "SELECT cpu_threads > 0 FROM nightbench.hardware WHERE run_id = %s", run_id) == [
        (True,)
    ]
    assert query(
        stack, "SELECT max(own_cpu_cores) > 0 FROM nightbench.telemetry WHERE run_id = %s", run_id
    ) == [(True,)]
    with open(report) as page, open(f"{folder}/trend.png", "rb") as trend:
        assert "Allure" in page.read()
        assert trend.read(4) == b"\x89PNG"


def a_typo_or_a_cleared_watch_during_a_run_loses_nothing_and_other_suites_still_trigger(stack):
    dag = SuiteDag(stack, "edited", {"b": {"command": GATED}})
    run = dag.trigger()
    run.await_task("rig.watch", "deferred")
    dag.save(dag.file.read_text().replace("repeats", "repeat"))
    # The API reads the text first and the tags later, so one answer may mix two versions of the DAG.
    shown = dag.details(lambda found: "broken" in found["doc_md"] and len(found["tags"]) == 2)
    assert {tag["name"] for tag in shown["tags"]} == {"nightbench", "invalid"}
    assert 'unknown key "repeat"; did you mean "repeats"?' in shown["doc_md"]
    run.clear("rig.watch")
    run.await_task("rig.watch", "deferred", try_number=2)
    (dag.shared / "go").touch()
    assert run.await_end() == "success"
    assert dag.lines("executions") == ["b"]
    assert "case 1 of 1" in run.log("rig.watch")
    assert "cores" in run.log("rig.watch")
    assert query(
        stack, "SELECT value FROM nightbench.points WHERE suite = 'edited' AND metric = 'score'"
    ) == [(7,)]
    broken = dag.trigger()
    assert broken.await_end() == "failed"
    assert 'did you mean "repeats"' in broken.log("prepare")
    # Another test breaks a DAG file of its own.
    assert "benchmarks.py" not in [
        each["filename"] for each in stack.api().get("importErrors")["import_errors"]
    ]


def marking_watch_failed_cancels_and_clearing_submit_measures_only_what_broke(stack):
    sleeper = Sleeper()
    slow = {"command": f'{COUNTED}[ -e "$shared/go" ] || {sleeper}'}
    dag = SuiteDag(stack, "cleared", {"quick": {"command": COUNTED + "true"}, "slow": slow})
    run = dag.trigger()
    run.await_task("rig.watch", "deferred")
    wait_until(sleeper.processes, PATIENCE_S, 0.5)
    run.mark_failed("rig.watch")
    run.await_task("report", "failed")
    assert (run.await_end(), sleeper.processes()) == ("failed", [])
    assert run.run.folder.exists("report/index.html")
    (dag.shared / "go").touch()
    run.clear("rig.submit")
    run.await_task("report", "success", try_number=2)
    assert dag.lines("executions") == ["quick", "slow", "slow"]
    stored = (
        'SELECT "case", attempt, status, reason_code FROM nightbench.cases WHERE suite = %s ORDER BY 1, 2'
    )
    assert query(stack, stored, "cleared") == [
        ("quick", 1, "passed", None),
        ("slow", 1, "broken", "cancelled"),
        ("slow", 2, "passed", None),
    ]
    assert query(stack, "SELECT status FROM nightbench.runs WHERE suite = 'cleared'") == [("passed",)]


def ctrl_c_on_run_stops_the_work_and_keeps_what_finished(stack):
    sleeper, out = Sleeper(), stack.project / "copy of the run"
    dag = SuiteDag(
        stack, "interrupted", {"quick": {"command": SCORE.format(7)}, "slow": {"command": str(sleeper)}}
    )
    outside = shutil.move(dag.file, stack.project / "elsewhere.yaml")
    command = nightbench(stack, "run", outside, "--out", out, start=subprocess.Popen)
    wait_until(lambda: sleeper.processes() or command.poll() is not None, PATIENCE_S, 0.5)
    command.send_signal(signal.SIGINT)
    printed, errors = command.communicate(timeout=PATIENCE_S)
    assert (command.returncode, sleeper.processes()) == (130, []), errors
    assert "1 passed, 1 broken" in printed
    assert ",score,{},7.0," in (out / "results.csv").read_text()


def a_task_group_in_a_users_dag_takes_params_and_keeps_a_secret(stack):
    stack.api().post("variables", json={"key": "planted", "value": "s3cret-planted-value"})
    leaky = {
        "command": 'echo "$TOKEN"; echo "$TOKEN" >&2; ' + SCORE.format('"$((${#TOKEN} + extra))"'),
        "tags": ["wanted"],
    }
    benchmarks = {"leaky": leaky, "other": {"command": "false"}}
    SuiteDag(
        stack, "grouped", benchmarks, variables={"extra": "0"}, secrets={"TOKEN": {"variable": "planted"}}
    )
    (stack.project / "dags/own.py").write_text(OWN_DAG)
    wait_until(lambda: answer(stack.api().get, "dags/own_dag"), PATIENCE_S, 1)
    run = DagRun(
        stack, "own_dag", {"tags": ["wanted"], "repeats": 2, "var_extra": "100", "build": "rc1"}, "grouped"
    )
    assert run.await_end() == "success", run.states()
    assert run.states()["after"] == "success"
    assert query(
        stack, "SELECT value FROM nightbench.results WHERE suite = 'grouped' AND metric = 'score'"
    ) == [(120,), (120,)]
    assert query(stack, "SELECT build, baseline FROM nightbench.runs WHERE suite = 'grouped'") == [
        ("rc1", False)
    ]
    places = [
        run.run.folder.local_path,
        stack.home / "stack/airflow/logs",
        stack.project / "target/runs" / run.run.info.run_id,
    ]
    assert [
        p for place in places for p in place.rglob("*") if p.is_file() and b"s3cret-planted" in p.read_bytes()
    ] == []
    tables = query(stack, "SELECT tablename FROM pg_tables WHERE schemaname = 'nightbench_data'")
    for (table,) in tables:
        assert (
            query(stack, f"SELECT 1 FROM nightbench_data.{table} t WHERE t::text LIKE %s", "%s3cret-planted%")
            == []
        )


def an_unreachable_target_still_gets_a_report(stack):
    targets = {"rig": {"backend": "ssh", "connection": "absent"}}
    done = nightbench(
        stack, "run", SuiteDag(stack, "unreachable", {"b": {"command": "true"}}, targets=targets).file
    )
    assert done.returncode == 1, done.stderr
    assert 'there is no connection "absent"' in done.stdout
    assert done.stdout.rstrip().endswith("report/index.html")


def run_never_turns_a_paused_schedule_on(stack):
    month = (date.today().month + 5) % 12 + 1
    dag = SuiteDag(
        stack, "paused", {"b": {"command": "true"}}, schedule=f"0 2 15 {month} *", timezone="Asia/Tokyo"
    )
    start = dag.details(lambda found: found["next_dagrun_run_after"])["next_dagrun_run_after"]
    assert start[4:] == f"-{month:02}-14T17:00:00Z"
    stack.api().patch("dags/paused", json={"is_paused": True})
    done = nightbench(stack, "run", "paused")
    assert (done.returncode, dag.details()["is_paused"]) == (2, True)
    assert "Unpause it in Airflow" in done.stderr


SCENARIOS = [
    the_demo_runs_over_ssh_into_postgres_and_a_report,
    a_typo_or_a_cleared_watch_during_a_run_loses_nothing_and_other_suites_still_trigger,
    marking_watch_failed_cancels_and_clearing_submit_measures_only_what_broke,
    ctrl_c_on_run_stops_the_work_and_keeps_what_finished,
    a_task_group_in_a_users_dag_takes_params_and_keeps_a_secret,
    an_unreachable_target_still_gets_a_report,
    run_never_turns_a_paused_schedule_on,
]


@pytest.fixture(scope="module")
def running(stack, request):
    chosen = [
        item.callspec.params["scenario"] for item in request.session.items if item.module is request.module
    ]
    with ThreadPoolExecutor(len(chosen)) as pool:
        yield {scenario: pool.submit(scenario, stack) for scenario in chosen}


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.__name__)
def test_that(running, scenario):
    running[scenario].result()
