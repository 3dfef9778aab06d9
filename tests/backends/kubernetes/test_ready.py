"""`measure: ready` on the real cluster."""

import asyncio
import subprocess
import sys
from unittest import mock

import pytest

from nightbench.backends.kubernetes.ready_timer import ReadyTimer
from nightbench.steps.watch import Watch
from tests.rigs.kubernetes import NODE
from tests.rigs.kubernetes_bench import pod_bench
from tests.rigs.runs import by_case, values_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

TOKEN = "hunter2-planted"
WATCHER = """
import asyncio, sys
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.rounds import read_rounds
from nightbench.steps.watch import Watch
run = Run(RunFolder(sys.argv[1]))
asyncio.run(Watch(run, read_rounds(run.folder, "rig")[0], OUTSIDE_AIRFLOW).until_ended())
"""


@pytest.fixture(scope="module", autouse=True)
def _patient_with_a_busy_machine():
    """These tests count pods, and a stall would add one."""
    with mock.patch("nightbench.backends.kubernetes.ready_timer._LONGEST_STALL_S", 60):
        yield


@pytest.fixture(scope="module")
def ran(cluster, tmp_path_factory):
    with pod_bench(cluster, tmp_path_factory.mktemp("ready"), AIRFLOW_VAR_TOKEN=TOKEN) as bench:
        loading = 'trap \'echo down >> "$shared/lives"; exit\' TERM; echo up >> "$shared/lives"; '
        loading += 'echo "$text" ${#TOKEN} "$TOKEN"; sleep "$delay"'
        load = bench.server("load", loading) | {"matrix": {"delay": [3]}, "env": {"text": "$(shared) $$"}}
        load |= {"warmup": 1, "repeats": 2, "secrets": {"TOKEN": {"variable": "token"}}}
        load |= {"set": {"/spec/terminationGracePeriodSeconds": "30"}}
        small = {"limits": {"memory": "30Mi"}}
        lanes = {
            "loading": {"load": load},
            "failing": {
                "crash_loop": bench.server("crash", "echo no such model; exit 7"),
                "oom": bench.server(
                    "oom", "echo loading; exec dd if=/dev/zero of=/dev/null bs=200M", resources=small
                ),
                "later": bench.server("later", "true")
                | {"metrics": {"cold_scheduled_to_ready": {}}, "repeats": 2},
            },
            "queue": {"unschedulable": bench.server("queued", "true") | {"gpus": 3}},
            "waiting": {
                "no_image": bench.server("absent", "true", image="lab.invalid/absent:1"),
                "never": bench.server("never", "echo loading; sleep 600") | {"timeout": "10s"},
                "fatal": bench.server("fatal", "echo CUDA error; sleep 600") | {"fail_on": ["CUDA error"]},
            },
        }
        bench.run_lanes(lanes, targets={"queue": {"queue_timeout": "10s"}})
        yield bench


def test_each_step_is_timed_and_scheduled_to_ready_is_the_headline(ran):
    case = ran.cases["load[delay=3]"]
    assert case.status == "passed", case.reason
    steps = [values_of(case, f"time_to_{step}") for step in ("scheduled", "started", "ready")]
    for index, (scheduled, started, ready) in enumerate(zip(*steps, strict=True)):
        assert 0 <= scheduled < started <= ready
        assert (
            3 <= values_of(case, "scheduled_to_ready")[index] == pytest.approx(ready - scheduled, abs=0.002)
        )
        assert values_of(case, "started_to_ready")[index] == pytest.approx(ready - started, abs=0.002)
    assert [(value.metric, value.repeat) for value in case.values if value.judged] == [
        ("scheduled_to_ready", 1),
        ("scheduled_to_ready", 2),
    ]
    (cold,) = values_of(case, "cold_scheduled_to_ready")
    assert 3 <= cold <= case.phases[0].wall_s


def test_repeats_never_overlap(ran):
    assert ran.lines("lives") == ["up", "down"] * 3


def test_the_case_records_the_probe_the_node_and_the_pod(ran):
    described = ran.described("load[delay=3]")
    assert (described["probe_period_s"], described["node"], described["params"]) == (1, NODE, {"delay": "3"})
    assert described["timed_pods"] == [
        {"name": name, "node": NODE, "image_pulls": []} for name in ("warmup-1", "repeat-1", "repeat-2")
    ]
    assert described["elapsed_s"] > 9
    assert {"name": "delay", "value": "3"} in described["pod"]["spec"]["containers"][0]["env"]


def test_values_and_secrets_reach_the_pod_and_no_secret_comes_back(ran):
    assert ran.text("load[delay=3]", "repeat-2.container-main.log") == "$(shared) $$ 15 ***\n"
    assert ran.files_with(TOKEN.encode()) == []


@pytest.mark.parametrize(
    ("case", "code", "said", "logged"),
    [
        ("crash_loop", "crash_loop", "ended with exit code 7", "no such model\n"),
        ("oom", "out_of_memory", "OOMKilled", "loading\n"),
        ("unschedulable", "queue_timeout", "Insufficient nvidia.com/gpu", None),
        ("no_image", "image_missing", "ErrImageNeverPull", None),
        ("fatal", "fatal_pattern", '"CUDA error"', "CUDA error\n"),
    ],
)
def test_a_pod_that_never_gets_ready_breaks_its_case_and_keeps_its_log(ran, case, code, said, logged):
    assert ran.ending(case) == ("broken", code), ran.cases[case].reason
    assert said in ran.cases[case].reason
    logs = [ran.text(case, name) for name in ran.cases[case].files if "container-main" in name]
    assert logged in logs if logged else not logs


def test_timeout_bounds_scheduled_to_ready(ran):
    assert ran.ending("never") == ("broken", "timeout")
    assert "not Ready within 10s" in ran.cases["never"].reason


def test_later_cases_still_run_and_everything_is_removed(ran):
    assert ran.ending("later") == ("passed", None)
    ran.await_removal()


def test_an_interrupted_timing_is_measured_again(bench, monkeypatch):
    """First its watcher is killed, then its watch is cut, and then two watchers follow it."""
    monkeypatch.setattr("nightbench.backends.kubernetes.timings._SILENT_OWNER_S", 6)
    script = 'echo up >> "$shared/lives"; [ "$(wc -l < "$shared/lives")" -gt 2 ] || sleep 600'
    run = bench.open({"load": bench.server("load", script)})
    round_ = bench.submit(run)
    assert bench.objects("pods") == []
    with subprocess.Popen([sys.executable, "-c", WATCHER, run.folder.url]) as watcher:
        try:
            wait_until(lambda: bench.lines("lives"), 120)
        finally:
            watcher.kill()

    def cut():
        wait_until(lambda: len(bench.lines("lives")) == 2, 120)
        bench.cluster.cut_connections()

    async def follow():
        watches = [Watch(run, round_, bench.credentials).until_ended() for _ in range(2)]
        await asyncio.wait_for(asyncio.gather(*watches, asyncio.to_thread(cut)), 300)

    asyncio.run(follow())
    case = by_case(bench.aggregate(run))["load"]
    assert (case.status, len(bench.lines("lives")), len(values_of(case, "scheduled_to_ready"))) == (
        "passed",
        3,
        1,
    )
    assert values_of(case, "cold_scheduled_to_ready") == []
    assert case.notes[0] == "repeat-1 was measured again, since its watch was interrupted"


def test_a_watch_that_drops_in_the_queue_resumes(bench, monkeypatch):
    heard, hear = [], ReadyTimer._on_event

    def spy(timer, event, is_old):
        heard.extend([event] if event["type"] == "ADDED" else [])
        return hear(timer, event, is_old)

    monkeypatch.setattr(ReadyTimer, "_on_event", spy)
    gated = bench.server("load", "true") | {"set": {"/spec/schedulingGates/0/name": "example.com/held"}}

    def cut_and_admit():
        name = wait_until(lambda: bench.pod_of("load"), 60)["metadata"]["name"]
        wait_until(lambda: len(heard) == 1)
        bench.cluster.cut_connections()
        wait_until(lambda: len(heard) == 2)
        bench.cluster.patch(bench.path(f"pods/{name}"), {"spec": {"schedulingGates": None}})

    bench.run_lanes({"rig": {"load": gated}}, [cut_and_admit])
    assert (bench.ending("load"), bench.cases["load"].notes) == (("passed", None), ())
    assert bench.described("load")["pod"]["metadata"]["name"].endswith("-1")
