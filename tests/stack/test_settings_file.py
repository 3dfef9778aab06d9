import os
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
    scheduler.start(["sleep", "600"], os.environ)
    try:
        (tmp_path / "nightbench.env").write_text("# nothing yet\n")
        stack._stop_outdated()
        assert scheduler.pid
        assert not stack.has_old_settings()
        (tmp_path / "nightbench.env").write_text(TYPED)
        assert stack.has_old_settings()
        stack._stop_outdated()
        assert (scheduler.pid, stack.has_old_settings()) == (None, False)
    finally:
        scheduler.stop(grace_s=0)


def test_the_unit_has_the_shells_path_and_none_of_its_secrets(tmp_path, monkeypatch):
    project = tmp_path / "100% mine"
    project.mkdir()
    (project / "nightbench.env").write_text("AIRFLOW_CONN_KEPT=ssh://kept\n")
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
