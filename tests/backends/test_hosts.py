"""What can go wrong between nightbench and a plain host."""

import gzip
import io
import json
import socket
import stat
import subprocess
import sys
import tarfile

import pytest

from nightbench.backends.connections import parse_connection
from nightbench.backends.unpacking import unpack
from nightbench.errors import TargetError
from nightbench.stack import Sshd
from tests.rigs.runs import SCORE, Bench, Sleeper, by_case, local_target, values_of
from tests.rigs.waiting import wait_until

OTHER_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
TRUE = {"b": {"command": "true"}}


def over_ssh(tmp_path, hosts, config, **keys):
    return Bench(
        tmp_path,
        local_target(tmp_path) | {"backend": "ssh", "hosts": hosts, "ssh_config": str(config), **keys},
    )


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.mark.slow
def test_each_host_that_cannot_be_used_breaks_only_its_own_cases(tmp_path, sshd, closed_port):
    config, alias = tmp_path / "config", sshd.alias
    config.write_text(
        f"Host {alias}-down\n Port {closed_port}\n"
        f"Host {alias}-new\n UserKnownHostsFile /dev/null\n StrictHostKeyChecking no\n"
        f"Host {alias}-stranger\n User nobody\n{sshd.config_file.read_text()}"
    )
    bench = over_ssh(tmp_path, [f"{alias}-{name}" for name in ("a", "down", "new", "stranger", "b")], config)
    outcome = bench.measure(bench.open(TRUE))
    assert [each.reason_code for each in outcome.executions] == [
        None,
        "unreachable",
        "host_key",
        "login_refused",
        None,
    ]
    assert "Connection refused" in outcome.executions[1].reason
    assert f"StrictHostKeyChecking=ask {alias}-new true`" in outcome.executions[2].reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"host_key": OTHER_KEY}, "host_key"),
        ({"host_key": None}, "host_key"),
        ({"key_file": "/absent"}, "connection"),
    ],
)
def test_a_connection_verifies_the_host_key(tmp_path, sshd, monkeypatch, change, code):
    extra = {"key_file": str(sshd.key_file), "host_key": sshd.host_key} | change
    monkeypatch.setenv(
        "AIRFLOW_CONN_RIG",
        json.dumps({"host": sshd.host, "port": sshd.port, "login": sshd.user, "extra": extra}),
    )
    bench = Bench(tmp_path, local_target(tmp_path) | {"backend": "ssh", "connection": "rig"})
    assert bench.run(TRUE)["b"].reason_code == code


@pytest.mark.slow
def test_a_refused_login_is_tried_once(tmp_path, sshd):
    config, tries = tmp_path / "config", tmp_path / "tries"
    config.write_text(f'Match exec "echo x >> {tries}"\n User nobody\n{sshd.config_file.read_text()}')
    assert over_ssh(tmp_path, [sshd.alias], config).run(TRUE)["b"].reason_code == "login_refused"
    assert tries.read_text() == "x\n"


@pytest.mark.slow
def test_work_goes_on_while_sshd_is_down_and_a_lost_host_is_read_when_it_returns(tmp_path):
    server = Sshd(tmp_path / "sshd", home=tmp_path)
    server.start()
    try:
        bench = over_ssh(tmp_path, [server.alias], server.config_file, lost_after="1s")
        run = bench.open({"b": {"command": f'{SCORE.format(7)}; touch "$shared/done"'}})
        round_ = bench.submit(run)
        server.stop()
        bench.watch(run, round_)
        assert by_case(bench.aggregate(run))["b"].reason_code == "unreachable"
        wait_until((bench.shared / "done").exists)
        server.start()
        assert by_case(bench.aggregate(run))["b"].status == "passed"
    finally:
        server.stop()


@pytest.mark.slow
@pytest.mark.parametrize(("names", "refusals"), [(["late"], 1), (["late", "fine"], 2)])
def test_a_scheduled_run_waits_for_a_host_that_is_down_at_its_start(
    tmp_path, sshd, closed_port, monkeypatch, names, refusals
):
    for step in ("detect", "submit"):
        monkeypatch.setattr(f"nightbench.steps.{step}.BRIEF_PATIENCE_S", 0)
    config, tries = tmp_path / "config", tmp_path / "tries"
    is_down = f"echo >> {tries}; test $(wc -l < {tries}) -le {refusals}"
    config.write_text(
        f'Match originalhost *-late exec "{is_down}"\n Port {closed_port}\n{sshd.config_file.read_text()}'
    )
    bench = over_ssh(tmp_path, [f"{sshd.alias}-{name}" for name in names], config)
    outcome = bench.measure(bench.open(TRUE, trigger="scheduled"))
    assert [each.status for each in outcome.executions] == ["passed"] * len(names)
    assert len(tries.read_text()) > refusals


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ({"init": "echo 'Welcome! {}'; echo motd >&2; read -r ignored || export ready=yes"}, None, None),
        ({"init": "echo no such module >&2; false"}, "init_failed", "no such module"),
        ({"python": "/absent/python"}, "no_python", "Python 3.6 or later"),
        ({"workdir": "/proc/nightbench"}, "workdir", "set another workdir"),
        ({"workdir": "${UNSET_SCRATCH}/x"}, "workdir", "does not set"),
    ],
)
def test_a_target_that_is_set_up_wrongly_says_how(tmp_path, keys, code, words):
    case = Bench(tmp_path, local_target(tmp_path) | keys).run({"b": {"command": 'test "$ready" = yes'}})["b"]
    assert case.reason_code == code
    assert words is None or words in case.reason


@pytest.mark.slow
def test_a_killed_agent_costs_only_the_case_that_was_running(tmp_path):
    bench, sleeper = Bench(tmp_path, local_target(tmp_path)), Sleeper()
    victim = f'echo x >> "$shared/runs"; setsid {sleeper} & kill -9 $PPID; {sleeper}'
    cases = bench.run({"before": TRUE["b"], "victim": {"command": victim}, "after": TRUE["b"]})
    assert [each.reason_code for each in cases.values()] == [None, "agent_died", None]
    assert (bench.lines("runs"), sleeper.processes()) == (["x"], [])
    assert stat.S_IMODE((tmp_path / "work dir/runs").stat().st_mode) == 0o700


@pytest.mark.slow
def test_an_agent_that_is_killed_in_teardown_leaves_the_results(tmp_path):
    benchmark = {"command": SCORE.format(7), "teardown": "kill -9 $PPID", "metrics": {"score": {}}}
    case = Bench(tmp_path, local_target(tmp_path)).run({"b": benchmark})["b"]
    assert (case.status, values_of(case, "score")) == ("passed", [7])
    assert "teardown did not finish" in " ".join(case.notes)


@pytest.mark.slow
def test_two_suites_never_measure_on_one_host_at_once(tmp_path):
    target, sleeper = local_target(tmp_path) | {"lock": str(tmp_path / "lock")}, Sleeper()
    bench, hasty = Bench(tmp_path, target), Bench(tmp_path, target | {"queue_timeout": "0.3s"})
    first = bench.open({"b": {"command": f"{sleeper} || true"}})
    bench.submit(first)
    wait_until(sleeper.processes)
    assert hasty.run(TRUE)["b"].reason_code == "queue_timeout"
    second, seen = bench.open(TRUE), []
    round_ = bench.submit(second)
    while not any("another suite" in progress.waiting for progress in seen):
        assert not bench.watch(second, round_, 0.2, tell=lambda _, progress: seen.append(progress))
    sleeper.processes()[0].terminate()
    earlier, later = (bench.measure(run).executions[0] for run in (first, second))
    assert earlier.ended_at <= later.started_at
    assert later.queued_s > 0.1


def test_files_from_a_target_stay_inside_the_folder_and_links_are_dropped(tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in (
            "../up",
            str(tmp_path / "absolute"),
            "a/../../up",
            "link/through",
            "fine",
            "fine/below",
            "x" * 300,
        ):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    unpack(io.BytesIO(packed.getvalue() + b"logout banner"), tmp_path / "into")
    found = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if not path.is_dir())
    assert found == ["into/fine", "into/link/through"]


def test_a_transfer_that_was_cut_short_is_an_error(tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for number in range(50):
            archive.addfile(tarfile.TarInfo(str(number)), io.BytesIO())
    whole = gzip.compress(packed.getvalue(), compresslevel=0)
    for length in (0, 100, 15 + 512 * 20, 15 + 512 * 20 + 7):
        with pytest.raises(TargetError, match="damaged"):
            unpack(io.BytesIO(whole[:length]), tmp_path)


def test_a_connection_may_be_a_uri():
    parsed = parse_connection("ssh://ci:p%40ss@gpu01:2222?key_file=%2Fkeys%2Fid")
    assert (parsed.host, parsed.port, parsed.login, parsed.password) == ("gpu01", 2222, "ci", "p@ss")
    assert parsed.extra == {"key_file": "/keys/id"}


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1], ids=["stored by ours", "stored by 3.6"])
def test_the_agent_is_compiled_once_and_another_python_reads_its_source(tmp_path, python36, order):
    pythons = [sys.executable, str(python36)][::order]
    bench = Bench(tmp_path, local_target(tmp_path) | {"python": pythons[0]})
    assert bench.measure(bench.open(TRUE)).passed()
    (agent,) = tmp_path.glob("*/agents/*.pyz")
    show = (
        f"import sys; sys.path[:0] = [{str(agent)!r}]; import nightbench_agent.runner as m; print(m.__file__)"
    )
    loaded = [subprocess.check_output([python, "-Ic", show], text=True) for python in pythons]
    assert [each.rpartition("/")[2] for each in loaded] == ["runner.pyc\n", "runner.py\n"]
