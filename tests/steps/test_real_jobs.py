"""Servers, GPUs, fleets and secrets, with real processes. Only the GPUs are stand-ins."""

import json
import os
import socket
import sys

import pytest

from nightbench import NightbenchError
from tests.rigs.nvml import StandInNvml, uuid
from tests.rigs.runs import SCORE, Bench, Sleeper, local_target, python_with_clock_ahead, values_of

pytestmark = pytest.mark.slow

SERVER = """
import http.server, os, sys, time
class Model(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/crash":
            os._exit(3)
        if self.path == "/oom":
            print("CUDA out of memory", flush=True)
        until = time.process_time() + (0.5 if self.path == "/work" else 0)
        while time.process_time() < until:
            pass
        self.send_response(200); self.end_headers(); self.wfile.write(b"tokens\\n100\\n")
open(os.environ["shared"] + "/starts", "a").write(os.environ.get("CUDA_VISIBLE_DEVICES", "all") + "\\n")
http.server.HTTPServer(("127.0.0.1", int(os.environ["port"])), Model).serve_forever()
"""
GET = """curl --silent --fail --noproxy '*' "http://127.0.0.1:$port"""
SERVICE = {"command": f"exec {sys.executable} server.py", "ready": GET + '/"'}


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    return Bench(tmp_path, local_target(tmp_path))


@pytest.fixture
def port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return {"port": str(free.getsockname()[1])}


@pytest.fixture
def gpus(tmp_path, monkeypatch):
    cards = StandInNvml(tmp_path, 4)
    for name, value in cards.environment.items():
        monkeypatch.setenv(name, value)
    return cards


def test_a_sweep_shares_servers_and_is_charged_for_its_own_gpus_and_processes(bench, gpus, port):
    serve = {
        "files": ["server.py"],
        "matrix": {"load": [1, 2], "tp": [1, 2]},
        "gpus": "$tp",
        "service": SERVICE | {"per": ["tp"]},
        "command": f'echo loading; sleep 0.3; echo measuring; {GET}/work" > "$NIGHTBENCH_RESULTS"',
        "window": {"start": "measuring"},
        "work": {"tokens": "tokens"},
        "metrics": {"tokens": {}, "energy_per_token": {}},
    }
    cases = bench.run(
        {"serve": serve, "too_big": {"command": "true", "gpus": 5}}, env=port, telemetry={"interval": "50ms"}
    )
    assert cases.pop("too_big").reason.startswith("needs 5 GPUs, and found 4")
    assert [len(line.split(",")) for line in bench.lines("starts")] == [1, 2]
    for case in cases.values():
        given = int(case.params["tp"])
        assert case.status == "passed", case.reason
        assert [gpu.id for gpu in case.telemetry.gpus] == [uuid(index) for index in range(given)]
        assert f"{given} x " in case.kind
        assert case.telemetry.window == "marked"
        assert case.telemetry.duration_s < values_of(case, "wall_time")[0] - 0.2
        watts = values_of(case, "energy_per_token")[0] * 100 / case.telemetry.duration_s
        assert watts == pytest.approx(60 * given, rel=0.25)
        assert case.telemetry.hosts[0].own_cpu_cores.mean * case.telemetry.duration_s > 0.3


def test_a_server_that_dies_is_restarted_once_and_one_that_never_answers_breaks_its_group_once(bench, port):
    mute = Sleeper()
    paths = ["ok1", "crash", "ok2", "oom", "ok3"]
    cases = bench.run(
        {
            "dies": {
                "files": ["server.py"],
                "matrix": {"path": paths},
                "service": SERVICE,
                "command": f'{GET}/$path" || sleep 600',
                "fail_on": ["out of memory"],
            },
            "mute": {
                "matrix": {"n": [1, 2, 3]},
                "service": {
                    "command": f'echo x >> "$shared/mute"; echo loading; {mute}',
                    "ready": "false",
                    "ready_timeout": "2s",
                },
                "command": "true",
            },
        },
        env=port,
    )
    assert [each.reason_code for each in cases.values()] == [
        *(None, "service_died", None, "fatal_pattern", "service_died"),
        *["service_not_ready"] * 3,
    ]
    assert "exit code 3" in cases["dies[path=crash]"].reason
    assert "died twice" in cases["dies[path=ok3]"].reason
    assert (len(bench.lines("starts")), len(bench.lines("mute")), mute.processes()) == (2, 1, [])


def test_a_node_that_lacks_an_expected_gpu_fails_and_a_missing_host_is_named(bench, gpus):
    bench.target["expect"] = {"gpus": 8, "nodes": 2}
    cases = bench.run({"b": {"command": "true"}})
    assert [(each.status, each.reason_code) for each in cases.values()] == [
        ("failed", "unexpected_hardware")
    ] * 2
    assert cases["b"].reason.startswith("expected 8 GPUs, and found 4")
    assert cases["expect[nodes=2]"].reason == "expected 2 nodes, and found 1 usable"
    bench.target["expect"] = {"gpus": 4, "gpu_vendor": "nvidia", "nodes": 1}
    assert {each.status for each in bench.run({"b": {"command": "true"}}).values()} == {"passed"}


def test_a_case_waits_while_someone_else_uses_the_gpus(bench, gpus):
    gpus.set(0, pid=os.getpid())
    run = bench.open(
        {
            "hasty": {"command": "true", "wait_for_idle": "0.2s"},
            "patient": {"command": "true", "wait_for_idle": True},
        }
    )
    round_, seen = bench.submit(run), []
    while not any(p.running == ("patient",) and "waiting for idle GPUs" in p.waiting for p in seen):
        assert not bench.watch(run, round_, 0.2, tell=lambda _, progress: seen.append(progress))
    gpus.set(0, pid=0)
    hasty, patient = bench.measure(run).executions
    assert (hasty.reason_code, patient.status) == ("gpus_busy", "passed")
    assert f"process {os.getpid()}" in hasty.reason


def test_telemetry_can_come_from_another_host_whose_clock_is_wrong(bench, sshd, tmp_path):
    cards = StandInNvml(tmp_path, 2)
    server = local_target(tmp_path) | {
        "backend": "ssh",
        "hosts": [sshd.alias],
        "ssh_config": str(sshd.config_file),
        "python": python_with_clock_ahead(tmp_path, 7200),
        "init": "export " + " ".join(f"{name}='{value}'" for name, value in cards.environment.items()),
    }
    load = {"command": "sleep 1", "targets": ["rig"], "telemetry": {"from": "server", "interval": "50ms"}}
    direct = {"command": "true", "targets": ["server"]}
    cases = bench.run({"load": load, "direct": direct}, targets={"rig": bench.target, "server": server})
    assert cases["load"].details["telemetry_clock_offsets_s"][f"server/{sshd.alias}"] == pytest.approx(
        7200, abs=2
    )
    assert [gpu.samples > 3 for gpu in cases["load"].telemetry.gpus] == [True, True]
    assert abs((cases["direct"].started_at - bench.last.info.started_at).total_seconds()) < 600
    assert {machine["target"] for machine in json.loads(bench.last.folder.read("hardware.json"))} == {
        "rig",
        "server",
    }


def test_secrets_from_the_target_are_masked_and_a_missing_one_stops_everything(bench, monkeypatch):
    (bench.folder.parent / "token").write_text("planted-in-a-file\n")
    secrets = {"A": {"file": str(bench.folder.parent / "token")}, "B": {"env": "PLANTED"}}
    leaky = {"command": 'echo "$A $B" | tee kept >&2; exit 1', "artifacts": ["kept"], "secrets": secrets}
    benchmarks = {"first": {"command": 'touch "$shared/measured"; ' + SCORE.format(1)}, "leaky": leaky}
    assert {each.reason_code for each in bench.run(benchmarks).values()} == {"missing_secret"}
    assert not (bench.shared / "measured").exists()
    monkeypatch.setenv("PLANTED", "planted-in-the-environment")
    assert bench.run(benchmarks)["leaky"].reason.endswith("it said: *** ***")
    assert [p for p in bench.folder.rglob("*") if p.is_file() and b"planted-in" in p.read_bytes()] == []
    with pytest.raises(NightbenchError, match='Variable "absent"'):
        bench.open(benchmarks, secrets={"C": {"variable": "absent"}})
