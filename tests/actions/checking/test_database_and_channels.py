import contextlib
import json
import os
import socket
import subprocess
import uuid
from unittest import mock

import psycopg2
import pytest

from nightbench.backends.transport import CALLERS_PATH
from nightbench.cli.own_checks import check_database, check_stack, take_the_stacks_place
from nightbench.errors import NightbenchError
from nightbench.stack.stack import PARTS, Stack, StackStatus
from nightbench.store.migrations import migrate
from nightbench.store.readiness import readiness
from nightbench.suite.model import Settings
from tests.rigs.chat import chat_server
from tests.rigs.checks import pasted

pytestmark = pytest.mark.slow

NOTIFIER = """
from pathlib import Path
from airflow.sdk import BaseNotifier

class ToFile(BaseNotifier):
    template_fields = ("text",)

    def __init__(self, text, file_conn_id=None):
        super().__init__()
        self.text = text

    def notify(self, context):
        Path("told").write_text(self.text)
"""


def test_a_schedule_needs_the_stack_or_a_database(check, here):
    settings = Settings.model_validate({"name": "s", "targets": here})
    assert [each.ok for each in check_database(settings)] == [None]
    assert [each.ok for each in check_database(settings.model_copy(update={"schedule": "0 2 * * *"}))] == [
        False
    ]


def test_the_database_is_left_as_it_was_and_one_that_is_down_fails(
    check, here, database, database_url, monkeypatch
):
    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
    assert check(here).row("database")["ok"] is True
    with database.cursor() as cursor:
        cursor.execute("SELECT to_regnamespace('nightbench_data')")
        assert cursor.fetchone() == (None,)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "AIRFLOW_CONN_NIGHTBENCH_DB", f"postgresql://u:hunter2@127.0.0.1:{closed.getsockname()[1]}/d"
        )
        down = check(here).row("database")
    assert (down["ok"], "hunter2" in down["detail"]) == (False, False)


@pytest.mark.parametrize("migrated", [False, True])
def test_a_role_without_rights_is_told_the_grant_that_mends_it(database, database_url, migrated):
    role = f"Role {uuid.uuid4().hex}"
    if migrated:
        migrate(database)
    with database, database.cursor() as cursor:
        cursor.execute(f"""CREATE ROLE "{role}" LOGIN PASSWORD 'p'""")
    with contextlib.closing(psycopg2.connect(database_url, user=role, password="p")) as theirs:
        with pytest.raises(NightbenchError) as refusal, theirs:
            readiness(theirs)
        with database, database.cursor() as cursor:
            cursor.execute(pasted({"detail": str(refusal.value)}, "GRANT"))
        assert ("first run applies" in readiness(theirs)) != migrated
        assert bool(migrate(theirs)) != migrated


def test_channels_are_looked_up_and_only_notify_sends(check, here, tmp_path, monkeypatch):
    (tmp_path / "own_notifier.py").write_text(NOTIFIER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    notifier = {"notifier": "own_notifier.ToFile", "arguments": {"text": "{{ nightbench.title }}"}}
    notify = [{"connection": "chat"}, {"variable": "hook", "send": "digest"}, {"variable": "dead"}, notifier]
    notify += [{"notifier": "no.Such"}, notifier | {"arguments": {"text": "t", "file_conn_id": "gone"}}]
    with chat_server() as chat, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AIRFLOW_VAR_HOOK", f"{chat.address}/hunter2")
        monkeypatch.setenv("AIRFLOW_VAR_DEAD", f"http://127.0.0.1:{closed.getsockname()[1]}/hunter2")
        rows = [row for row in check(here, notify=notify).rows if row["check"] in ("channel", "message")]
        assert [row["ok"] for row in rows] == [False, True, True, True, False, False]
        assert (chat.posts, (tmp_path / "told").exists()) == ([], False)

        connection = json.loads(pasted(rows[0], "AIRFLOW_CONN_CHAT=").partition("=")[2].strip("'"))
        monkeypatch.setenv("AIRFLOW_CONN_CHAT", json.dumps(connection | {"password": f"{chat.address}/chat"}))
        found = check(here, None, "--notify", notify=notify)
    assert [row["ok"] for row in found.rows if row["check"] == "message"] == [
        True,
        True,
        False,
        True,
        None,
        None,
    ]
    assert [path for path, _ in chat.posts] == ["/chat", "/hunter2"]
    assert (tmp_path / "told").read_text() == "suite: a test message"
    assert "hunter2" not in str(found.rows)


def test_an_airflow_of_ones_own_is_asked_for_its_connections_and_variables(
    check, here, database_url, tmp_path
):
    (tmp_path / "connections.json").write_text(json.dumps({"nightbench_db": database_url}))
    (tmp_path / "variables.json").write_text(json.dumps({"token": "hunter2"}))
    files = {f"{kind}_file_path": str(tmp_path / f"{kind}.json") for kind in ("connections", "variables")}
    airflow = {
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__SECRETS__BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend",
        "AIRFLOW__SECRETS__BACKEND_KWARGS": json.dumps(files),
    }
    with mock.patch.dict(os.environ, airflow):
        found = check(here, secrets={"TOKEN": {"variable": "token"}})
    assert found.results("") == {"secrets": True, "runs": True, "database": True}


def test_a_stack_that_lacks_a_part_or_a_variable_of_this_shell_fails(monkeypatch):
    """One plain process stands for all of the stack's parts."""
    given = {"AIRFLOW_VAR_CHAT": "new", CALLERS_PATH: "/theirs"}
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=given) as part:
        os.write(part.stdin.fileno(), b"x")
        part.stdout.read(1)
        pids = dict.fromkeys(PARTS, part.pid)
        monkeypatch.setattr(Stack, "status", lambda _: StackStatus("http://127.0.0.1", pids))
        assert [each.ok for each in check_stack(given)] == [True]
        (stale,) = check_stack(given | {"AIRFLOW_CONN_RIG": "hunter2"})
        assert (stale.ok, "without the AIRFLOW_CONN_RIG that" in stale.detail) == (False, True)
        with mock.patch.dict(os.environ, SSH_AUTH_SOCK="/mine"):
            take_the_stacks_place()
            assert (os.environ[CALLERS_PATH], os.environ.get("SSH_AUTH_SOCK")) == ("/theirs", None)
        pids["triggerer"] = None
        assert [each.detail for each in check_stack(given)] == ["not running: triggerer; run `nightbench up`"]
