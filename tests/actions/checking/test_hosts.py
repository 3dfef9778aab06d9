"""Logins, Python and workdirs, on a real sshd. Where a remedy can be pasted here, it is."""

import contextlib
import json
import os
import select
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from nightbench.actions.checking import sites, suite
from tests.rigs.checks import pasted
from tests.rigs.processes import all_processes, argv_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

UNTRIED = dict.fromkeys(["python", "workdir", "hardware", "programs"])
FINE = dict.fromkeys(["login", *UNTRIED], True)


@pytest.fixture
def other_key(tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    return tmp_path / "key"


@pytest.fixture
def rack(sshd, tmp_path, workdir, python36):
    """A target for some hosts, each with the settings in which it differs from the sshd's own."""

    def target(**hosts):
        usual = {"HostName": sshd.host, "Port": sshd.port, "User": sshd.user, "IdentitiesOnly": "yes"}
        usual |= {"IdentityFile": sshd.key_file, "UserKnownHostsFile": sshd.known_hosts}
        lines = [
            f'{key} "{value}"'
            for host, own in hosts.items()
            for key, value in ({"Host": host} | usual | own).items()
        ]
        (tmp_path / "ssh config").write_text("\n".join(lines))
        keys = {"ssh_config": str(tmp_path / "ssh config"), "workdir": workdir, "lock": False}
        return {"backend": "ssh", "hosts": list(hosts), "python": str(python36), **keys}

    return target


def fingerprint(sshd):
    return subprocess.check_output(["ssh-keygen", "-lf", sshd.folder / "host_key.pub"], text=True).split()[1]


def paste(command, folder, answer):
    """Returns what ssh asked."""
    (folder / "ask").write_text(f'#!/bin/sh\necho "$1" > "{folder}/asked"; echo {answer}\n')
    (folder / "ask").chmod(0o755)
    asking = {"SSH_ASKPASS": str(folder / "ask"), "SSH_ASKPASS_REQUIRE": "force"}
    subprocess.run(command, shell=True, env=os.environ | asking, stdin=subprocess.DEVNULL, check=True)
    return (folder / "asked").read_text()


def test_each_bad_host_has_its_own_remedy_and_hides_no_other(check, rack, sshd, other_key, tmp_path):
    old = f"[{sshd.host}]:{sshd.port} {other_key.with_suffix('.pub').read_text()}"
    (tmp_path / "old keys").write_text(old)
    keys = {
        "unknown": {"UserKnownHostsFile": tmp_path / "none"},
        "changed": {"UserKnownHostsFile": tmp_path / "old keys"},
    }
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        found = check(
            {
                "rack": rack(
                    **keys,
                    refused={"IdentityFile": other_key},
                    down={"Port": closed.getsockname()[1]},
                    good={},
                )
                | {"expect": {"nodes": 5}}
            }
        )
    assert found.code == 1
    assert "expected 5 nodes, and found 1 usable" in found.row("nodes", "rack")["detail"]
    assert all(list(row) == ["target", "host", "check", "ok", "detail"] for row in found.rows)
    assert found.results("rack", "good") == FINE
    logins = {host: found.row("login", "rack", host) for host in ("unknown", "changed", "refused", "down")}
    assert [found.results("rack", host) for host in logins] == [{"login": False, **UNTRIED}] * 4
    assert pasted(logins["refused"], "ssh-copy-id").endswith(f"-i {other_key} refused")
    assert "Connection refused" in logins["down"]["detail"]
    assert "may be an attack" in logins["changed"]["detail"]
    assert not (tmp_path / "none").exists()
    assert (tmp_path / "old keys").read_text() == old

    subprocess.run(pasted(logins["changed"], "ssh-keygen"), shell=True, check=True)
    for host in keys:
        assert fingerprint(sshd) in paste(pasted(logins[host], "ssh -F"), tmp_path, "yes")
    mended = check({"rack": rack(**keys)})
    assert (mended.code, [mended.results("rack", host) for host in keys]) == (0, [FINE, FINE])


def test_a_refused_login_is_tried_once_however_many_targets_share_it(check, rack, sshd, other_key, tmp_path):
    counting = {"IdentityFile": other_key, "KnownHostsCommand": f"/usr/bin/mktemp -p {tmp_path} %I.XXX"}
    target = rack(refused=counting)
    config = tmp_path / "ssh config"
    config.write_text(config.read_text().replace('Command "', "Command ").removesuffix('"'))
    found = check({"one": target, "two": dict(target)})
    assert [found.results(name)["login"] for name in ("one", "two")] == [False, False]
    assert "refused the login" in found.row("login", "two")["detail"]
    assert len(list(tmp_path.glob("HOSTNAME.*"))) == 1


def test_more_silent_hosts_than_log_in_at_once_wait_side_by_side(check, rack, monkeypatch):
    monkeypatch.setattr(sites, "_TURN_S", 0.05)
    count = sites.AT_ONCE + 1

    def still_waiting_when_the_last_one_comes():
        with contextlib.ExitStack() as hanging_up:
            clients = [hanging_up.enter_context(silent.accept()[0]) for _ in range(count)]
            ended = select.poll()
            for client in clients:
                ended.register(client, select.POLLRDHUP)
            return count - len(ended.poll(0))

    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        silent.settimeout(120)
        waiting = pool.submit(still_waiting_when_the_last_one_comes)
        hosts = {f"hung{n}": {"Port": silent.getsockname()[1]} for n in range(count)}
        found = check({"rack": rack(**hosts, good={})})
    assert (waiting.result(), found.results("rack", "good")) == (count, FINE)


def test_a_host_or_a_source_that_never_answers_is_given_up(check, rack, monkeypatch):
    monkeypatch.setattr(sites, "PATIENCE_S", 0.3)
    monkeypatch.setattr(suite, "_SOURCE_PATIENCE_S", 0.3)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        found = check(
            {"rack": rack(hung={"Port": port})}, source={"git": f"http://u:hunter2@127.0.0.1:{port}/x"}
        )
        wait_until(lambda: not any(f":{port}/x" in " ".join(argv_of(each)) for each in all_processes()), 60)
    assert found.results("rack") == {"login": False, **UNTRIED}
    assert "no answer within" in found.row("login", "rack")["detail"]
    assert found.row("source")["detail"].startswith(f"git ls-remote of http://127.0.0.1:{port}/x took over")


def test_an_error_after_the_login_belongs_to_its_own_check(check, rack, tmp_path):
    (tmp_path / "file").touch()
    good = rack(host={})
    found = check(
        {
            "init": good | {"init": "module load nothing"},
            "python": good | {"python": "/no/python"},
            "bare": {key: good[key] for key in good if key != "python"} | {"init": f"PATH={tmp_path}"},
            "workdir": good | {"workdir": str(tmp_path / "file/below")},
            "lock": good | {"lock": str(tmp_path / "file/lock")},
        }
    )
    assert found.results("init") == {"login": True, "init": False, **UNTRIED}
    assert found.results("python") == {"login": True, **UNTRIED, "python": False}
    assert "apt-get" not in found.row("python", "python")["detail"]
    if not os.path.exists("/usr/libexec/platform-python"):  # It is found without a PATH.
        assert "`sudo apt-get install python3`" in found.row("python", "bare")["detail"]
    assert found.results("workdir") == {"login": True, **UNTRIED, "python": True, "workdir": False}
    assert found.results("lock") == FINE | {"workdir": False}
    assert "cannot open the host lock" in found.row("workdir", "lock")["detail"]


def test_a_connection_is_told_its_line_and_the_key_that_its_host_offers(check, sshd, workdir, monkeypatch):
    targets = {"rig": {"backend": "ssh", "connection": "rig", "workdir": workdir, "lock": False}}
    line = pasted(check(targets).row("login", "rig"), "AIRFLOW_CONN_RIG=")
    connection = json.loads(line.partition("=")[2].strip("'"))
    connection |= {"host": sshd.host, "port": sshd.port, "login": sshd.user}
    connection["extra"] = {"key_file": str(sshd.key_file), "known_hosts": os.devnull}
    monkeypatch.setenv("AIRFLOW_CONN_RIG", json.dumps(connection))
    unknown = check(targets).row("login", "rig")
    assert (unknown["ok"], fingerprint(sshd) in unknown["detail"]) == (False, True)
    connection["extra"] |= json.loads("{" + pasted(unknown, '"host_key"') + "}")
    monkeypatch.setenv("AIRFLOW_CONN_RIG", json.dumps(connection))
    assert check(targets).results("rig") == FINE


def test_a_host_that_is_only_sampled_is_checked_too_and_an_unused_one_is_not(check, rack, here):
    targets = here | {"gpus": rack(host={}), "unused": {"backend": "ssh", "connection": "missing"}}
    found = check(targets, {"b": {"command": "true", "targets": ["here"], "telemetry": {"from": "gpus"}}})
    assert found.results("gpus") == {"login": True, "python": True, "workdir": True}
    assert (found.code, found.results("unused")) == (0, {})
