import os
import socket
import subprocess
import sys

import pytest

from nightbench.errors import NightbenchError
from nightbench.settings_file import read_settings
from nightbench.stack import Stack
from nightbench.stack.systemd import left_behind, user_unit

TYPED = """\
# connections
AIRFLOW_CONN_RIG='{"conn_type": "ssh", "password": "a #b $HOME ${HOME} `id`"}'

export AIRFLOW_CONN_OTHER=ssh://ci:p%23w@gpu01:22
AIRFLOW__CORE__PARALLELISM = 3  # slots
EMPTY=
"""
READ = {
    "AIRFLOW_CONN_RIG": '{"conn_type": "ssh", "password": "a #b $HOME ${HOME} `id`"}',
    "AIRFLOW_CONN_OTHER": "ssh://ci:p%23w@gpu01:22",
    "AIRFLOW__CORE__PARALLELISM": "3",
    "EMPTY": "",
}


@pytest.mark.parametrize("data", [TYPED.encode(), TYPED.replace("\n", "\r\n").encode("utf-8-sig")])
def test_values_are_the_text_as_typed(tmp_path, data):
    (tmp_path / "nightbench.env").write_bytes(data)
    assert read_settings(tmp_path) == READ


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"A=1\n\n\nB='hunter2\n", r"env:4: write each setting as NAME=value"),
        (b"A: hunter2\n", r"env:1: write each"),
        (b"hunter2\n", r"env:1: write each"),
        (b"A=1\nA=hunter2\n", r"env:2: A is set twice"),
        ("A=hunter2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_never_quoted(tmp_path, data, said):
    (tmp_path / "nightbench.env").write_bytes(data)
    with pytest.raises(NightbenchError, match=said) as raised:
        read_settings(tmp_path)
    assert "hunter2" not in str(raised.value)


def test_airflow_gets_the_file_unless_the_environment_says_otherwise(tmp_path, monkeypatch):
    (tmp_path / "nightbench.env").write_text(TYPED + "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=sqlite:///theirs\n")
    monkeypatch.setenv("AIRFLOW_CONN_OTHER", "ssh://mine")
    environment = Stack(tmp_path / "home", tmp_path).environment()
    assert {name: environment[name] for name in READ} == READ | {"AIRFLOW_CONN_OTHER": "ssh://mine"}
    assert "theirs" not in environment["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]


def test_every_command_reads_it(tmp_path):
    (tmp_path / "nightbench.env").write_text("NIGHTBENCH_HOME=kept elsewhere\n")
    environment = {name: value for name, value in os.environ.items() if name != "NIGHTBENCH_HOME"}
    command = [sys.executable, "-m", "nightbench", "down"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stderr == f"No stack is running in {tmp_path / 'kept elsewhere'}\n"


def test_a_component_that_started_with_other_settings_is_stopped(tmp_path):
    stack = Stack(tmp_path / "home", tmp_path)
    scheduler = stack._airflow.daemons["scheduler"]
    stack._stop_outdated()
    scheduler.start(["sleep", "600"], os.environ, cwd=tmp_path)
    try:
        (tmp_path / "nightbench.env").write_text("# nothing yet\n")
        stack._stop_outdated()
        assert scheduler.pid
        assert not stack.has_old_settings()
        (tmp_path / "nightbench.env").write_text(TYPED)
        assert stack.has_old_settings()
        (tmp_path / "elsewhere").mkdir()
        (tmp_path / "elsewhere/nightbench.env").write_text("OTHER=1")
        Stack(stack.home, tmp_path / "elsewhere")._stop_outdated()
        assert scheduler.pid, "a command in another folder would start Airflow without the project's DAGs"
        stack._stop_outdated()
        assert (scheduler.pid, stack.has_old_settings()) == (None, False)
    finally:
        scheduler.stop(grace_s=0)


@pytest.mark.parametrize("part", ["postgres", "sshd"])
def test_airflow_starts_anew_when_a_supervised_server_has_to_move(tmp_path, monkeypatch, part):
    stack = Stack(tmp_path / "home", tmp_path)
    server = getattr(stack, part)
    monkeypatch.setattr(server, "start", lambda in_place: None)  # It would replace this process.
    scheduler = stack._airflow.daemons["scheduler"]
    stack._stop_outdated()
    scheduler.start(["sleep", "600"], os.environ, cwd=tmp_path)
    try:
        stack.become(part)
        assert scheduler.pid
        with socket.create_server((stack.sshd.host, server.port)):
            stack.become(part)
        assert not scheduler.pid
    finally:
        scheduler.stop(grace_s=0)


@pytest.mark.parametrize(
    ("line", "said"), [("NIGHTBENCH_POSTGRES_BIN=/no/programs", "/no/programs"), ("typo", "nightbench.env:1")]
)
def test_a_supervised_part_reads_it_and_logs_what_is_wrong(tmp_path, line, said):
    (tmp_path / "nightbench.env").write_text(line)
    postgres = Stack(tmp_path / "home", tmp_path).postgres
    postgres.folder.mkdir(parents=True)
    environment = {"NIGHTBENCH_HOME": tmp_path / "home", "NIGHTBENCH_DAEMON_PROJECT": tmp_path}
    subprocess.run([sys.executable, "-m", "nightbench.stack.part", "postgres"], env=environment, timeout=120)
    assert said in postgres.daemon.log.read_text()


def test_the_unit_has_the_shells_path_and_none_of_its_secrets(tmp_path, monkeypatch):
    project = tmp_path / "100% mine"
    project.mkdir()
    (project / "nightbench.env").write_text(
        'AIRFLOW_CONN_KEPT=ssh://kept\nAIRFLOW_CONN_RIG=ssh://old\nPATH=/a "b"/5%'
    )
    shell = {
        "PATH": '/a "b"/5%',
        "AIRFLOW_CONN_RIG": "ssh://u:hunter2@rig",
        "AIRFLOW_CONN_KEPT": "ssh://kept",
    }
    monkeypatch.setattr("os.environ", shell)
    lines = user_unit(project).splitlines()
    assert f"WorkingDirectory={tmp_path}/100%% mine/" in lines
    assert [line for line in lines if line.startswith("Env")] == [r'Environment="PATH=/a \"b\"/5%%"']
    assert left_behind(project) == ["AIRFLOW_CONN_RIG"]
    with pytest.raises(NightbenchError, match="control character"):
        user_unit(tmp_path / "a\nExecStartPre=b")
