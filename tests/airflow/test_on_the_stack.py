"""Suites under the real scheduler, triggerer and DAG processor. The scenarios run side by side, to save time."""

import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

from nightbench.run.remarks import read_remarks
from tests.rigs.dags import PATIENCE_S, DagRun, SuiteDag, answer, from_afar, nightbench, query, ssh_target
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
    assert done.stderr.endswith("nightbench demo --regression\n")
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


def the_regression_demo_ends_on_the_slow_commit_and_function_and_spares_a_users_suite(stack):
    own = stack.project / "include/suites/mine.yaml"
    own.write_text(
        "name: demo-regression\ntargets: {here: {backend: local}}\nbenchmarks: {b: {command: 'true'}}\n"
    )
    done = nightbench(stack, "demo", "--regression")
    own.unlink()
    assert done.returncode == 0, done.stdout + done.stderr

    assert query(
        stack,
        "SELECT suite, trigger, count(*) FROM nightbench.runs WHERE suite ~ '^demo-regression' "
        "GROUP BY 1, 2 ORDER BY 2",
    ) == [("demo-regression-2", "backfill", 10), ("demo-regression-2", "manual", 1)]
    ((number, commit, folder),) = query(
        stack,
        "SELECT finding_id, first_bad_commit, folder FROM nightbench.findings f "
        "JOIN nightbench.runs r ON r.run_id = f.first_run_id "
        "WHERE f.suite = 'demo-regression-2' AND kind = 'regression' AND state = 'open'",
    )
    slow = ["git", "log", "-1", "--format=%H", "-G", "STOP_WORDS = sorted"]
    repository = stack.home / "demos/demo-regression-2/repository"
    assert commit == subprocess.check_output(slow, cwd=repository, text=True).strip()
    assert done.stdout.splitlines()[-1] == f"Finding:  {stack.url}/nightbench/findings/{number}"
    assert f"  The first bad commit is {commit[:10]}: Keep the stop words in order\n" in done.stdout
    # py-spy counts the wait for a core, so on a loaded machine only the graph is sure to have the function.
    assert "drop_stop_words" in Path(folder, "flamegraph.html").read_text(encoding="utf-8")

    (forget,) = re.findall("`nightbench (forget .*)`", done.stdout)
    assert nightbench(stack, *forget.split()).returncode == 0
    assert not query(
        stack, "SELECT 1 FROM nightbench.findings WHERE finding_id = %s AND state = 'open'", number
    )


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
    dag.save(dag.file.read_text().replace("command: ", "command: false; "))
    run.clear("rig.submit")
    run.await_task("report", "success", try_number=2)
    assert "this has changed since: the suite file" in run.log("rig.submit")
    assert "keeps the run's snapshot" in " ".join(read_remarks(run.run.folder))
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


def clearing_the_whole_run_takes_the_mended_suite_with_its_new_target(stack):
    slow = {"command": COUNTED + "sleep 0.5", "timeout": "100ms", "targets": ["rig"]}
    limited = {"command": COUNTED + SCORE.format('"$level"'), "metrics": {"score": {"min": 10}}}
    fine = {"command": COUNTED + '[ -z "$flag" ]', "targets": ["rig"]}
    benchmarks, variables = {"fine": fine, "slow": slow, "limited": limited}, {"level": "7", "flag": "-v"}
    dag = SuiteDag(stack, "mended", benchmarks, variables=variables)
    # The form sends null for a field that was emptied.
    run = dag.trigger(var_level=None, var_flag="")
    assert run.await_end() == "failed"
    benchmarks |= {"slow": slow | {"timeout": "1m"}, "limited": limited | {"metrics": {"score": {"min": 5}}}}
    targets = dict.fromkeys(("rig", "added"), ssh_target(stack))
    SuiteDag(stack, "mended", benchmarks, variables=variables, targets=targets).details(
        lambda found: found["doc_md"].startswith("4 cases")
    )
    stack.api().post(f"{run.path}/clear", json={"dry_run": False})
    run.await_task("report", "success", try_number=2)
    assert sorted(dag.lines("executions")) == ["fine", "limited", "limited", "limited", "slow", "slow"]
    stored = (
        'SELECT target, "case", reason_code FROM nightbench.cases WHERE run_id = %s ORDER BY 1, 2, attempt'
    )
    assert query(stack, stored, run.run.info.run_id) == [
        ("added", "limited", None),
        ("rig", "fine", None),
        ("rig", "limited", "limit"),
        ("rig", "limited", None),
        ("rig", "slow", "timeout"),
        ("rig", "slow", None),
    ]
    assert query(stack, "SELECT status FROM nightbench.runs WHERE suite = 'mended'") == [("passed",)]
    assert "It took what had changed: the suite file." in run.run.folder.read("summary.md").decode()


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


def an_unreachable_target_still_gets_a_report_and_is_mended_and_run_again_from_afar(stack):
    targets = {"rig": ssh_target(stack) | {"connection": "absent"}}
    dag = SuiteDag(stack, "unreachable", {"b": {"command": SCORE.format(7)}}, targets=targets)
    dag.details()
    typo = from_afar(stack, "run", "unreachable", "--benchmark", "c")
    assert (typo.returncode, typo.stderr) == (
        2,
        'nightbench: the suite has no benchmark "c"; choose from b\n',
    )
    done = from_afar(stack, "run", dag.file)
    assert done.returncode == 1, done.stderr
    assert "the server's copy" in done.stderr
    assert 'there is no connection "absent"' in done.stdout
    ((run_id, folder),) = query(
        stack, "SELECT run_id, folder FROM nightbench.runs WHERE suite = %s", dag.name
    )
    assert done.stdout.endswith(f"FAILED: 1 broken\nReport: {stack.url}/nightbench/runs/{run_id}\n")
    assert Path(folder, "report/index.html").exists()
    dag.save(dag.file.read_text().replace("connection: absent", "connection: nightbench_demo_ssh"))
    mended = from_afar(stack, "run", "unreachable", "--failed")
    assert (mended.returncode, mended.stdout.splitlines()[-2]) == (0, "unreachable passed: 1 passed"), mended
    assert query(stack, "SELECT action FROM nightbench.actions WHERE run_id = %s", run_id) == [("rerun",)]
    for again in (nightbench, from_afar):
        nothing = again(stack, "run", "unreachable", "--failed")
        assert (nothing.returncode, "nothing to run again" in nothing.stderr) == (0, True), nothing


def run_never_turns_a_paused_schedule_on(stack):
    month = (date.today().month + 5) % 12 + 1
    dag = SuiteDag(
        stack, "paused", {"b": {"command": "true"}}, schedule=f"0 2 15 {month} *", timezone="Asia/Tokyo"
    )
    start = dag.details(lambda found: found["next_dagrun_run_after"])["next_dagrun_run_after"]
    assert start[4:] == f"-{month:02}-14T17:00:00Z"
    stack.api().patch("dags/paused", json={"is_paused": True})
    for done in (nightbench(stack, "run", "paused"), from_afar(stack, "run", "paused")):
        assert (done.returncode, dag.details()["is_paused"]) == (2, True)
        assert "Unpause it in Airflow" in done.stderr


SCENARIOS = [
    the_demo_runs_over_ssh_into_postgres_and_a_report,
    the_regression_demo_ends_on_the_slow_commit_and_function_and_spares_a_users_suite,
    a_typo_or_a_cleared_watch_during_a_run_loses_nothing_and_other_suites_still_trigger,
    marking_watch_failed_cancels_and_clearing_submit_measures_only_what_broke,
    clearing_the_whole_run_takes_the_mended_suite_with_its_new_target,
    ctrl_c_on_run_stops_the_work_and_keeps_what_finished,
    a_task_group_in_a_users_dag_takes_params_and_keeps_a_secret,
    an_unreachable_target_still_gets_a_report_and_is_mended_and_run_again_from_afar,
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
