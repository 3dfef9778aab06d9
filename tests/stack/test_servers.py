"""Real Postgres and sshd, in a folder that is private, deep, and oddly named."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg2
import pytest

from nightbench.errors import NightbenchError
from nightbench.stack import Postgres, Sshd
from nightbench.stack.processes import all_processes, process
from nightbench.tools.servers import conda_postgres_bin
from tests.rigs.programs import from_conda
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    private = tmp_path / "private"
    private.mkdir(mode=0o700)
    yield private / "it's 100% mine" / ("long" * 30)
    assert private.stat().st_mode & 0o777 == 0o700


@pytest.fixture
def server(folder):
    server = Postgres(folder, durable=False)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def own_sshd(folder):
    server = Sshd(folder)
    server.start()
    yield server
    server.stop()


def query(url, statement):
    with contextlib.closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0]


def ssh(server, *arguments):
    command = ["ssh", "-F", server.config_file, "-o", "BatchMode=yes", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_postgres_keeps_its_data_and_address_through_a_restart_and_a_crash(server):
    server.ensure_database("results")
    server.ensure_database("results")
    url = server.url_of("results")
    query(url, "CREATE TABLE kept AS SELECT 'é' AS value; SELECT 1")
    server.stop()
    server.start()
    os.kill(server.pid, signal.SIGKILL)
    wait_until(lambda: server.pid is None)
    server.start()
    assert query(url, "SELECT value FROM kept") == "é"

    family = [found for found in all_processes() if server.pid in (found.pid, found.parent)]
    server.stop()
    assert len(family) > 1
    assert not any(member.is_alive() for member in family)


def test_postgres_wants_its_password_and_listens_on_loopback_alone(server):
    with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
        psycopg2.connect(server.url, password="wrong")
    assert query(server.url, "SHOW listen_addresses") == "127.0.0.1"
    assert query(server.url, "SHOW unix_socket_directories") == ""


def test_a_second_postgres_never_starts_on_data_in_use(server, folder, monkeypatch):
    monkeypatch.setattr("nightbench.stack.postgres._WORKERS_END_S", 0)
    pid_file = folder / "postgres.pid.json"
    record = pid_file.read_bytes()
    pid_file.unlink()
    try:
        with pytest.raises(NightbenchError, match="another Postgres"):
            server.start()
    finally:
        pid_file.write_bytes(record)
    assert query(server.url, "SELECT 1") == 1


def test_conda_forges_postgres_starts_from_a_private_folder_under_a_strict_umask(folder, monkeypatch):
    private_copy = folder / "tools"
    monkeypatch.setattr("nightbench.stack.postgres.postgres_bin", conda_postgres_bin)
    with tempfile.TemporaryDirectory() as outside:
        os.chmod(outside, 0o755)
        monkeypatch.setattr("nightbench.stack.postgres._PUBLIC_TOOLS", Path(outside) / "new" / "tools")
        monkeypatch.delenv("NIGHTBENCH_POSTGRES_BIN", raising=False)
        from_conda("postgresql=17", tools=private_copy)
        server = Postgres(folder / "server", durable=False, tools=private_copy)
        umask = os.umask(0o077)
        try:
            server.start()
            assert query(server.url, "SHOW server_version").startswith("17.")
        finally:
            os.umask(umask)
            server.stop()


def test_the_database_fixture_is_empty(database):
    with database.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_stat_user_tables")
        assert cursor.fetchone() == (0,)


def test_sshd_keeps_its_port_and_keys_through_a_restart(own_sshd):
    before = own_sshd.port, own_sshd.known_hosts.read_text()
    own_sshd.stop()
    own_sshd.start()
    assert (own_sshd.port, own_sshd.known_hosts.read_text()) == before
    assert ssh(own_sshd, own_sshd.alias, "id -un").stdout.splitlines()[-1] == own_sshd.user


def test_sshd_takes_only_its_own_key_and_does_not_hold_refusals_against_us(own_sshd):
    for _ in range(6):
        refused = ssh(own_sshd, "-o", "PubkeyAuthentication=no", own_sshd.alias, "true")
        assert "Permission denied (publickey)" in refused.stderr
    assert ssh(own_sshd, own_sshd.alias, "true").returncode == 0


def test_stopping_sshd_drops_connections_but_not_detached_work(own_sshd, tmp_path):
    pid_file = tmp_path / "pid"
    script = f"setsid sh -c 'echo $$ > {pid_file}; exec sleep 600' </dev/null >/dev/null 2>&1 & exec cat"
    command = ["ssh", "-F", own_sshd.config_file, own_sshd.alias, script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as client:
        agent = int(wait_until(lambda: pid_file.exists() and pid_file.read_text()))
        own_sshd.stop()
        assert client.wait(30) == 255
    assert process(agent)
    os.kill(agent, signal.SIGKILL)
