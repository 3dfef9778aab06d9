import json
import os
import signal
import socket
import subprocess

import pytest

from nightbench.errors import NightbenchError
from nightbench.stack.daemon import Daemon
from nightbench.stack.processes import process
from nightbench.stack.state import KeptPort, kept_secret
from tests.rigs.waiting import wait_until


@pytest.fixture
def daemon(tmp_path):
    daemon = Daemon("server", tmp_path)
    yield daemon
    daemon.stop(grace_s=0)


def start(daemon, script):
    """Returns the pid that the script prints."""
    daemon.start(["sh", "-c", script], os.environ)
    return int(wait_until(daemon.log.read_text, interval=0.01))


def test_another_command_finds_it_and_stops_it_with_its_workers(daemon, tmp_path):
    worker = start(daemon, "trap '' TERM; sleep 600 & echo $!; wait")
    leader = daemon.pid
    later = Daemon("server", tmp_path)
    assert later.pid == leader
    later.ask_to_stop()
    later.stop(grace_s=0.05)
    assert (process(leader), process(worker), daemon.pid) == (None, None, None)


def test_workers_of_a_killed_server_are_cleared_by_the_next_start(daemon):
    worker = start(daemon, "sleep 600 & echo $!; wait")
    os.kill(daemon.pid, signal.SIGKILL)
    wait_until(lambda: daemon.pid is None)
    assert process(worker)
    daemon.start(["sleep", "600"], os.environ)
    assert process(worker) is None


def test_detached_work_survives_a_stop(daemon):
    agent = start(daemon, "setsid sh -c 'echo $$; exec sleep 600' & wait")
    daemon.stop(grace_s=0)
    assert process(agent)
    os.kill(agent, signal.SIGKILL)


def test_a_stranger_with_the_recorded_pid_is_left_alone(daemon, tmp_path):
    start(daemon, "echo $$; exec sleep 600")
    pid_file = tmp_path / "server.pid.json"
    record = json.loads(pid_file.read_text())
    daemon.stop(grace_s=0)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        ticks = process(stranger.pid).start_ticks
        for stale in ({"start_ticks": ticks - 1}, {"start_ticks": ticks, "boot_id": "an earlier boot"}):
            pid_file.write_text(json.dumps(record | {"pid": stranger.pid} | stale))
            assert daemon.pid is None
            daemon.ask_to_stop()
            daemon.stop(grace_s=0)
    assert stranger.returncode == 0


@pytest.mark.parametrize("text", ["", "12", '{"pid": 1}'])
def test_a_damaged_pid_file_means_stopped(daemon, tmp_path, text):
    (tmp_path / "server.pid.json").write_text(text)
    assert daemon.pid is None


def test_a_failed_start_shows_the_end_of_the_log(daemon):
    daemon.start(["sh", "-c", "echo no such setting; exit 1"], os.environ)
    with pytest.raises(NightbenchError, match=r"server stopped while starting.*server.log:\nno such setting"):
        daemon.wait_until(lambda: False, timeout_s=30)


def test_a_port_is_kept_while_free_and_given_up_when_taken(tmp_path):
    first = KeptPort(tmp_path / "port").claim()
    assert KeptPort(tmp_path / "port").claim() == first
    with socket.create_server(("127.0.0.1", first)):
        moved = KeptPort(tmp_path / "port").claim()
    assert first != moved == KeptPort(tmp_path / "port").number


def test_secrets_are_private_and_kept(tmp_path):
    secret = kept_secret(tmp_path / "one")
    assert kept_secret(tmp_path / "one") == secret != kept_secret(tmp_path / "two")
    assert (tmp_path / "one").stat().st_mode & 0o077 == 0
