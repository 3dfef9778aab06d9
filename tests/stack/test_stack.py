import json
import os
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import psycopg2
import pytest

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.stack import PARTS, AirflowApi, ApiError, Stack
from nightbench.stack.foreground import supervise
from nightbench.stack.processes import all_processes, process
from tests.rigs.waiting import wait_until

DAG = """
from airflow.sdk import dag, task

@dag
def reach_both():
    @task
    def reach():
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.providers.ssh.hooks.ssh import SSHHook

        said = SSHHook("nightbench_demo_ssh").get_conn().exec_command("echo hello")[1].read().decode()
        return [said.split()[-1], PostgresHook("nightbench_db").get_first("SELECT current_database()")[0]]

    reach()

reach_both()
"""


@pytest.fixture
def unstarted(tmp_path):
    return Stack(tmp_path / "home", tmp_path)


def family_of(*statuses):
    pids = {pid for status in statuses for pid in status.pids.values()}
    return [found for found in all_processes() if {found.session, found.parent} & pids]


def nightbench(stack, *arguments, start=subprocess.run):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "NIGHTBENCH_RUNS"))}
    environment["NIGHTBENCH_HOME"] = str(stack.home)
    command = [sys.executable, "-m", "nightbench", *arguments]
    captured = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return start(command, cwd=stack.project, env=environment, **captured)


def test_ctrl_c_while_the_supervisor_takes_over_leaves_nothing_running(unstarted, monkeypatch):
    def interrupted(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    def prepare():
        unstarted.sshd.daemon.start(["sleep", "60"], os.environ)
        monkeypatch.setattr(unstarted.sshd, "stop", interrupted)

    monkeypatch.setattr(unstarted, "prepare", prepare)
    with pytest.raises(KeyboardInterrupt):
        supervise(unstarted, ready=print)
    assert not unstarted.status().running


def test_looking_at_a_stack_that_never_ran_creates_nothing(unstarted):
    assert unstarted.status().pids == dict.fromkeys(PARTS)
    assert unstarted.connection("nightbench_db") is None
    unstarted.down()
    assert not unstarted.home.exists()


def test_an_unknown_part_is_refused(unstarted):
    with pytest.raises(NightbenchError, match="no part 'webserver'"):
        unstarted.down(["webserver"])


def test_a_home_that_is_a_file_is_refused(unstarted):
    unstarted.home.touch()
    with pytest.raises(NightbenchError, match="NIGHTBENCH_HOME must be a folder"):
        unstarted.up()


def test_the_projects_folders_come_before_the_shipped_ones(unstarted):
    (unstarted.project / "dags").mkdir()
    environment = unstarted.environment()
    assert environment["AIRFLOW__CORE__DAGS_FOLDER"] == str(unstarted.project / "dags")
    assert environment["AIRFLOW__CORE__PLUGINS_FOLDER"] == str(locations.shipped() / "plugins")


def test_the_caller_may_tune_airflow_but_not_lead_it_to_another_database(unstarted, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NIGHTBENCH_RUNS", "elsewhere")
    monkeypatch.setenv("AIRFLOW__CORE__PARALLELISM", "3")
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "sqlite:///theirs")
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC", "sqlite+aiosqlite:///theirs")
    environment = unstarted.environment()
    assert environment["AIRFLOW__CORE__PARALLELISM"] == "3"
    assert environment["NIGHTBENCH_RUNS"] == str(tmp_path / "elsewhere")
    assert not any("///theirs" in value for value in environment.values())


def test_an_airflow_that_is_down_gives_the_remedy():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        api = AirflowApi(f"http://127.0.0.1:{deaf.getsockname()[1]}", "admin", "password")
        with pytest.raises(ApiError, match="nightbench up") as raised:
            api.get("dags")
    assert raised.value.status is None


@pytest.mark.slow
def test_a_failed_start_says_why_and_leaves_nothing_running(unstarted, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_POSTGRES_BIN", str(unstarted.project))
    with pytest.raises(NightbenchError, match="NIGHTBENCH_POSTGRES_BIN"):
        unstarted.up()
    assert unstarted.status().running == set()


@pytest.mark.slow
def test_a_new_dag_runs_and_reaches_the_database_and_the_ssh_target(stack):
    api = stack.api()
    (stack.dags_folder / "reach_both.py").write_text(DAG)
    try:
        wait_until(lambda: api.get("dags", params={"dag_id_pattern": "reach_both"})["dags"], 120, 0.5)
        api.post("dags/reach_both/dagRuns", json={"dag_run_id": "one", "logical_date": None})
        run = "dags/reach_both/dagRuns/one"
        wait_until(lambda: api.get(run)["end_date"], 120, 0.5)
        answer = api.get(f"{run}/taskInstances/reach/xcomEntries/return_value")["value"]
    finally:
        (stack.dags_folder / "reach_both.py").unlink()
    assert answer == ["hello", "nightbench"]


@pytest.mark.slow
def test_the_commands_describe_a_running_stack(stack):
    status = json.loads(nightbench(stack, "status", "--json").stdout)
    assert status["url"] == stack.url
    assert all(status["pids"][part] for part in PARTS)
    assert {stack.url, *stack.login} <= set(nightbench(stack, "up").stdout.split())
    assert stack.status().pids == status["pids"]


@pytest.mark.slow
def test_it_listens_on_three_loopback_ports_and_shows_no_secret(stack):
    leaders = [psutil.Process(pid) for pid in stack.status().pids.values()]
    addresses, titles = set(), []
    for member in (member for leader in leaders for member in (leader, *leader.children(recursive=True))):
        try:
            addresses |= {tuple(c.laddr) for c in member.net_connections() if c.status == "LISTEN"}
            titles += member.cmdline()
        except psutil.NoSuchProcess:
            continue
    ports = (stack.postgres.port, stack.sshd.port, httpx.URL(stack.url).port)
    assert addresses == {("127.0.0.1", port) for port in ports}
    assert not any(
        secret in title for title in titles for secret in (stack.postgres.password, stack.login[1])
    )
    assert httpx.get(f"{stack.url}/api/v2/dags", trust_env=False).status_code == 401


@pytest.mark.slow
def test_api_errors_carry_the_status_and_airflows_reason(stack):
    with pytest.raises(ApiError, match=r"GET /api/v2/dags/absent with status 404: .*absent") as raised:
        stack.api().get("dags/absent")
    assert raised.value.status == 404


@pytest.mark.slow
def test_a_connection_stored_in_airflow_comes_back_with_its_password(stack):
    stored = {"conn_type": "ssh", "host": "rig", "password": "pass word"}
    stack.api().post("connections", json={"connection_id": "stored_rig", "extra": '{"a": 1}', **stored})
    assert json.loads(stack.connection("stored_rig")) == {**stored, "extra": {"a": 1}}


@pytest.mark.slow
def test_up_and_the_supervisor_replace_what_died_and_down_leaves_nothing(stack_alone):
    stack = stack_alone
    before = stack.status()
    os.kill(before.pids["scheduler"], signal.SIGKILL)
    wait_until(lambda: "scheduler" not in stack.status().running)
    assert stack.up() == {"scheduler"}
    after = stack.status()
    assert {part for part in PARTS if before.pids[part] != after.pids[part]} == {"scheduler"}

    family = family_of(before, after)
    try:
        with nightbench(stack, "up", "--foreground", start=subprocess.Popen) as service:
            try:
                assert service.stdout.readline().split() == ["Airflow:", before.url]
                supervised = stack.status()
                assert "in the foreground elsewhere" in nightbench(stack, "up", "--foreground").stderr
                os.kill(supervised.pids["sshd"], signal.SIGKILL)
                wait_until(lambda: stack.sshd.pid not in (None, supervised.pids["sshd"]), 120)
                assert stack.up() == set()
                parents = {process(pid).parent for pid in stack.status().pids.values()}
                assert parents == {stack.supervisor.pid}
                family += [process(stack.supervisor.pid), *family_of(supervised, stack.status())]
            finally:
                stack.down()
            assert stack.login[1] not in service.stdout.read()
        assert service.returncode == 0
        assert [member for member in family if member.is_alive()] == []
        assert stack.status().url is None
    finally:
        assert stack.up() == set(PARTS)
    assert stack.url == before.url
    psycopg2.connect(stack.database_url).close()
