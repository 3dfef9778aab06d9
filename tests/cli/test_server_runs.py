"""The ends that a real Airflow cannot be brought to on cue. `tests/airflow/` has the usual ones, with a real one."""

import json
import logging
import os
import signal
from types import SimpleNamespace

import pytest

from nightbench.cli import following
from nightbench.cli.main import _ToStandardError
from nightbench.cli.suite_runs import Verdict, run_again
from nightbench.run.gates import Gate, Terms, Version
from nightbench.stack.api import AirflowApi
from nightbench.store.items import RunItem
from tests.rigs.scripted_server import scripted_server

pytestmark = pytest.mark.slow

AT = "2026-03-02T02:00:00Z"
EXPIRED = (401, {"detail": "Token Expired"})
GATE = ("gate", "s", "--base", "main")
FORM = {
    "targets": {"schema": {"examples": ["rig"]}},
    "suite": {"schema": {"examples": ["s"]}},
    "build": {},
    "var_size": {},
}


class Script:
    """Stands for Airflow and the plugin. The DAG run goes through `states`; one that is not text is called."""

    def __init__(self):
        self.dag = {"dag_id": "s", "is_stale": False, "is_paused": False, "params": FORM}
        self.dag |= {"tags": [{"name": "nightbench"}], "description": "s.yaml:3: unknown key"}
        self.states, self.failed, self.earlier, self.changes = ["running", "success"], [], [], []
        self.run = dict.fromkeys(RunItem.model_fields) | {"run_id": "r", "suite": "s", "trigger": "manual"}
        self.run |= {"params": {}, "baseline": True, "status": "passed", "started_at": AT, "gate": None}
        self.run |= {"counts": {"passed": 1}, "cases": [], "findings": [], "remarks": []}
        self.has_plugin = True

    def __call__(self, request):
        path, last = request.path, request.path.rpartition("/")[2]
        if path.startswith("/nightbench") and not self.has_plugin:
            return 200, "<html>"
        if request.method != "GET":
            self.changes.append((request.method, last, request.body))
            return 200, dag_run("queued")
        if last == "one":
            state = self.states.pop(0) if self.states[1:] else self.states[0]
            return (200, dag_run(state)) if isinstance(state, str) else state()
        if last == "details" and path.split("/")[-2] not in ("s", "nightbench_gate"):
            return 404, {"detail": "no such DAG"}
        tasks = [
            {"task_id": each, "state": "failed", "end_date": AT, "try_number": 1} for each in self.failed
        ]
        return 200, {
            "version": {},
            "details": self.dag,
            "dags": {"dags": [self.dag]},
            "dagRuns": {"dag_runs": self.earlier},
            "taskInstances": {"task_instances": tasks},
            "1": {"content": [{"error_detail": [{"exc_value": "it \x1b[2Jbroke"}]}]},
            "runs": {"items": [self.run] if self.run else []},
            "r": self.run,
        }[last]


def dag_run(state, **conf):
    return {"dag_run_id": "one", "state": state, "run_after": AT, "conf": conf}


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)
    return 200, dag_run("running")


def gate(exit_code, verdict):
    return json.loads(Gate(verdict, (), exit_code, "s", "r", Terms(Version(), Version()), 1.0).to_json())


@pytest.fixture
def airflow(run_command, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_TOKEN", "token")
    monkeypatch.setattr(following, "POLL_S", 0)
    monkeypatch.setattr(logging.getLogger("nightbench"), "handlers", [_ToStandardError()])
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    script = Script()
    with scripted_server(script) as server:
        script.url = server.url
        script.ask = lambda *arguments: run_command(*arguments, "--server", server.url)
        yield script
    for number, handler in handlers.items():
        signal.signal(number, handler)


def test_what_was_chosen_reaches_the_dag_and_a_restart_is_sat_out(airflow):
    airflow.states = ["running", lambda: (502, "<html>"), "success"]
    site = {"target": "rig", "host": "", "heard_at": AT, "done": 1, "total": 2}
    airflow.run["live"] = {"stage": "measuring", "targets": [{"target": "rig", "sites": [site]}]}
    code, out, said = airflow.ask("run", "s", "--target", "rig", "--var", "size=4", "--note", "why")
    assert (code, out.splitlines()[-2]) == (0, "s passed: 1 passed")
    assert airflow.changes[0][2]["conf"] == {"targets": ["rig"], "var_size": "4", "note": "why"}
    assert ("running: 1 of 2 cases" in said, "Trying again" in said) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "dag", "said"),
    [
        (("run", "s", "--out", "x"), {}, "--out cannot be used with --server"),
        ((*GATE, "--out", "x"), {}, "--out cannot be used with --server"),
        (("bisect", "s", "--good", "a", "--tag", "t"), {}, "--good, --tag cannot be used with --server"),
        (("run", "s", "--failed", "--cases", "a", "--repeats", 0), {}, "--cases, --repeats cannot be used"),
        (("run", "ss"), {}, 'no suite "ss" with a DAG of its own; did you mean "s"?'),
        (("run", "s"), {"tags": []}, 'no suite "s"'),
        (("run", "s"), {"is_stale": True}, 'no suite "s"'),
        (("run", "s"), {"tags": [{"name": "nightbench"}, {"name": "invalid"}]}, "s.yaml:3: unknown key"),
        (("run", "s", "--failed"), {"is_paused": True}, "is paused"),
        (GATE, {"is_paused": True}, "is paused"),
        (("gate", "t", "--base", "main"), {}, 'cannot gate a suite "t"'),
        (("run", "s", "--var", "sise=1"), {}, 'no variable "sise"; did you mean "size"?'),
        (("run", "s", "--repeats", 0), {}, "repeats is 0"),
        ((*GATE, "--repeats", 0), {}, "repeats is 0"),
        (("run", "s", "--ref", "main"), {}, "no source in which to find --ref"),
        (("run", "s", "--failed"), {}, "has no run in Airflow"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_starts(airflow, arguments, dag, said):
    airflow.dag |= dag
    code, out, errors = airflow.ask(*arguments)
    assert (code, out, airflow.changes) == (2, "", [])
    assert said in errors


@pytest.mark.parametrize("arguments", [("run", "s"), GATE])
def test_nothing_starts_on_a_server_that_could_not_give_the_verdict(airflow, arguments):
    airflow.has_plugin = False
    code, _, said = airflow.ask(*arguments)
    assert (code, airflow.changes, "plugin is missing" in said) == (2, [], True)


@pytest.mark.parametrize(
    "arguments", [("run", "s"), ("digest",), ("push", __file__, "--format", "csv", "--suite", "s")]
)
def test_an_empty_address_never_means_this_machine(run_command, arguments):
    assert run_command(*arguments, "--server", "")[::2] == (
        2,
        "nightbench: --server is not a web address; give all of it, from https:// on\n",
    )


@pytest.mark.parametrize("arguments", [("run", "s"), GATE])
@pytest.mark.parametrize(
    ("stored", "failed", "said"),
    [
        (None, [], "no verdict"),
        ({"status": "running"}, [], "no verdict"),
        ({"gate": gate(0, "same")}, ["load"], "the task load failed: it  [2Jbroke"),
    ],
)
def test_no_verdict_is_no_success(airflow, arguments, stored, failed, said):
    airflow.run, airflow.failed = stored and airflow.run | stored, failed
    code, out, errors = airflow.ask(*arguments)
    assert (code, out) == (2, "")
    assert said in errors


@pytest.mark.parametrize(
    ("form", "code", "shown"),
    [("table", 0, "s passed: "), ("markdown", 1, "### nightbench: s failed"), ("json", 2, '"exit_code": 2')],
)
def test_a_gate_has_its_own_exit_code_even_if_the_forge_was_not_told(airflow, form, code, shown):
    airflow.run["gate"], airflow.failed, airflow.states = gate(code, "same"), ["post"], ["failed"]
    done = airflow.ask(*GATE, "--format", form, "--strict", "--head-var", "size=2", "--pull", "P")
    assert (done[0], shown in done[1], "was not told" in done[2]) == (code, True, True)
    asked = {"suite": "s", "base": "main", "head_var": ["size=2"], "strict": True, "pull": "P"}
    assert airflow.changes[0][2]["conf"] == asked | {"repeats": 1, "budget": "30m", "margin": "5%"}


def test_a_token_that_expires_leaves_the_run_going_and_says_where(airflow):
    airflow.states = ["running", lambda: EXPIRED]
    code, _, said = airflow.ask("run", "s")
    assert (code, len(airflow.changes), "(Token Expired)" in said) == (2, 1, True)
    assert said.endswith(f"The run goes on, at {airflow.url}/dags/s/runs/one\n")


@pytest.mark.parametrize(
    ("again", "state", "change"),
    [(False, "queued", "DELETE"), (False, "running", "PATCH"), (True, "queued", "PATCH")],
)
def test_ctrl_c_deletes_only_a_new_run_that_has_not_begun(airflow, again, state, change):
    airflow.earlier, airflow.states = [dag_run("failed")], [ctrl_c, state, "failed"]
    assert airflow.ask("run", "s", *["--failed"] * again)[0] == 130
    assert [method for method, *_ in airflow.changes] == ["POST", change]


def test_ctrl_c_says_so_when_it_could_not_stop_the_run(airflow):
    airflow.states = [ctrl_c, lambda: EXPIRED]
    code, _, said = airflow.ask("run", "s")
    assert (code, f"It may go on; look at {airflow.url}/dags/s/runs/one" in said) == (130, True)


@pytest.mark.parametrize(
    ("latest", "counts", "code", "changes", "said"),
    [
        (dag_run("running"), {}, 2, [], "is still going"),
        (dag_run("success"), {"passed": 2}, 0, [], "nothing to run again"),
        (dag_run("success"), {"passed": 1, "skipped": 1}, 0, ["rerun"], "Running again"),
        (dag_run("failed", var_size="4"), {"broken": 1}, 0, ["rerun"], "started with: var_size=4"),
        (dag_run("failed"), None, 2, ["clear"], "no verdict"),
    ],
)
def test_failed_runs_the_latest_run_again_if_it_can(airflow, latest, counts, code, changes, said):
    airflow.earlier, airflow.run = [latest], None if counts is None else airflow.run | {"counts": counts}
    done = airflow.ask("run", "s", "--failed")
    assert (done[0], [what for _, what, _ in airflow.changes]) == (code, changes)
    assert said in done[2]


def test_the_earlier_verdict_is_not_shown_when_running_again_could_not_begin(airflow):
    airflow.earlier, airflow.failed, airflow.states = [dag_run("failed")], ["prepare"], ["failed"]
    code, out, said = airflow.ask("run", "s", "--failed")
    assert (code, out, "the task prepare failed" in said) == (2, "", True)


def test_a_project_without_the_plugin_is_cleared_through_airflow(airflow):
    airflow.earlier, airflow.has_plugin = [dag_run("failed")], False
    in_folder = SimpleNamespace(count=lambda _: (0, 0), verdict=lambda _: Verdict(True, {}, lambda: None))
    assert run_again(AirflowApi(airflow.url, token="token"), "s", in_folder) == 0
    assert airflow.changes == [("POST", "clear", {"dry_run": False, "run_on_latest_version": True})]
