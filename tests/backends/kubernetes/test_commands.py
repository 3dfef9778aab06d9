"""One run on the real cluster, in which pods meet every kind of trouble side by side."""

import hashlib
import json
import random

import pytest

from tests.backends.contract import AWKWARD, SCORED
from tests.rigs.kubernetes import NODE
from tests.rigs.kubernetes_bench import pod_bench
from tests.rigs.kubernetes_images import BUSYBOX
from tests.rigs.runs import SCORE, values_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

TOKEN = "hunter2-planted"
BLOB = random.Random(1).randbytes(1_200_000)
HOG = "echo last words; python3 -c 'bytearray(500_000_000)'"
WAITS = 'echo last words "$TOKEN"; touch "$shared/$NIGHTBENCH_CASE"; sleep 600'
IN_BUSYBOX = {"image": BUSYBOX}


def lanes(bench):
    small = bench.template("small.yaml", {"resources": {"limits": {"memory": "150Mi"}}})
    crashing = {"name": "proxy", "image": BUSYBOX, "command": ["sh", "-c", "echo no licence; exit 7"]}
    locked = {"readOnlyRootFilesystem": True, "runAsUser": 1000, "capabilities": {"drop": ["ALL"]}}
    fine = {"command": SCORE.format(7), "metrics": SCORED}
    return {
        "queue": {"unschedulable": fine | {"gpus": 3}},
        "refused": {
            "no_image": fine | {"image": "lab.invalid/absent:1"},
            "misspelt": fine | {"set": {"/spec/containers/0/resource/limits/cpu": "1"}},
            "later": fine
            | {
                "pod": bench.template("locked.yaml", {"securityContext": locked}),
                "files": ["blob"],
                "artifacts": ["blob"],
                "matrix": {"cpu": ["900m"]},
                "set": {"/spec/containers/0/resources/requests/cpu": "1m", "/metadata/labels/cpu": "x${cpu}"},
            },
        },
        "memory": {
            "process_killed": {"pod": small, "command": HOG},
            # As with control groups of version 2, the container goes with its largest process.
            "container_killed": {"pod": small, "command": f"echo 1000 > /proc/1/oom_score_adj; {HOG}"},
        },
        "skipped": {
            "no_gpu": fine | {"requires": {"gpu_model": "H100"}},
            "few_cpus": fine | {"requires": {"cpus": 4096}},
            "says_skip": {"command": "echo this GPU is too old; exit 77", "skip_exit_code": 77},
        },
        "deadline": {"late": IN_BUSYBOX | {"command": WAITS, "set": {"/spec/activeDeadlineSeconds": "20"}}},
        "drain": {
            "evicted": {
                "service": {"command": "echo serving; exec sleep 600", "ready": "true"},
                "command": f'[ "$n" != 2 ] || {{ {WAITS}; }}',
                "matrix": {"n": [1, 2, 3]},
            }
        },
        "sidecar": {
            "crash_loop": IN_BUSYBOX
            | {"pod": bench.template("sidecar.yaml", others=[crashing]), "command": "sleep 600"},
            "too_large": IN_BUSYBOX | fine | {"files": ["blob"], "artifacts": ["blob"], "gpus": 2},
        },
        "shell": {
            "whole": IN_BUSYBOX
            | {
                "files": ["tool dir", "blob"],
                "env": {"text": "|".join(AWKWARD)},
                "setup": 'sleep 600 & export helper=$!; echo setup >> "$shared/order"',
                "before_each": 'echo before >> "$shared/order"',
                "command": '\'tool dir/tool.sh\'; sleep 0.3; echo "$TOKEN"; printf %s "$text" > seen; sha256sum b*>sum',
                "teardown": 'kill -0 "$helper"; echo teardown >> "$shared/order"',
                "results": {"file": "out/*.csv"},
                "artifacts": ["seen", "s?m"],
                "warmup": 1,
                "repeats": 2,
                "metrics": SCORED,
            },
            "exit_3": IN_BUSYBOX | {"command": 'echo "oh no $TOKEN" >&2; exit 3', "repeats": 3},
            "hang": IN_BUSYBOX | {"command": "sleep 600", "timeout": "0.5s"},
        },
        "shell_too": {
            "fatal": IN_BUSYBOX
            | {"command": "echo rank 3: allgather failed; sleep 600", "fail_on": ["allgather failed"]},
            "needs_agent": IN_BUSYBOX | fine | {"requires": {"cpus": 1}},
        },
    }


@pytest.fixture(scope="module")
def ran(cluster, tmp_path_factory):
    with pod_bench(cluster, tmp_path_factory.mktemp("commands"), AIRFLOW_VAR_TOKEN=TOKEN) as bench:
        (bench.folder / "blob").write_bytes(BLOB)
        script = bench.folder / "tool dir" / "tool.sh"
        script.parent.mkdir()
        script.write_text(
            '#!/bin/sh\nkill -0 "$helper" && echo "run $NIGHTBENCH_REPEAT $from_suite" >> "$shared/order"\n'
            'mkdir -p out; printf "score\\n%s\\n" "$NIGHTBENCH_REPEAT" > "out/a b.csv"\n'
        )
        script.chmod(0o755)

        def evict():
            wait_until((bench.shared / "evicted[n=2]").exists, 300)
            name = bench.pod_of("evicted[n=1]")["metadata"]["name"]
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
            cluster.cut_connections()
            cluster.post(bench.path(f"pods/{name}/eviction"), eviction)

        targets = {"queue": {"queue_timeout": "10s"}, "sidecar": {"max_result_size": "500kB"}}
        settings = {"secrets": {"TOKEN": {"variable": "token"}}, "setup": "export from_suite=yes"}
        bench.run_lanes(lanes(bench), [evict], targets, **settings)
        yield bench


@pytest.mark.parametrize(
    ("case", "code", "said"),
    [
        ("unschedulable", "queue_timeout", "Insufficient nvidia.com/gpu"),
        ("no_image", "image_missing", "ErrImageNeverPull"),
        ("misspelt", "pod_refused", 'unknown field "spec.containers[0].resource"'),
        ("process_killed", "out_of_memory", 'OOMKilled: the container "main" outgrew its limit of 150Mi'),
        ("container_killed", "out_of_memory", "OOMKilled"),
        ("late", "deadline", "DeadlineExceeded"),
        ("evicted[n=2]", "evicted", "EvictionByEvictionAPI"),
        ("crash_loop", "crash_loop", 'the container "proxy" ended with exit code 7'),
        ("exit_3", "exit_code", "repeat 1 ended with exit code 3; it said: oh no ***"),
        ("hang", "timeout", "repeat 1 timed out after 0.5s"),
        ("fatal", "fatal_pattern", '"rank 3: allgather failed"'),
        ("needs_agent", "no_python", "requires needs bash and Python"),
    ],
)
def test_trouble_breaks_the_case_with_its_reason(ran, case, code, said):
    assert ran.ending(case) == ("broken", code), ran.cases[case].reason
    assert said in ran.cases[case].reason


def test_only_a_case_that_lacks_gpus_is_told_to_ask_for_them(ran):
    assert ran.ending("no_gpu") == ran.ending("few_cpus") == ("skipped", "requirement")
    assert ran.cases["no_gpu"].reason.endswith("; a pod has only the GPUs that it asks for, with gpus")
    assert "GPU" not in ran.cases["few_cpus"].reason


def test_a_command_that_skips_itself_keeps_its_own_reason(ran):
    assert ran.ending("says_skip") == ("skipped", "requirement")
    assert ran.cases["says_skip"].reason == "this GPU is too old"


def test_a_broken_case_keeps_its_logs(ran):
    for case in ("process_killed", "container_killed", "late", "evicted[n=2]"):
        assert ran.text(case, "repeat-1.stdout.log").startswith("last words"), case
    assert ran.text("crash_loop", "container-proxy.log") == "no licence\n"
    assert "FailedScheduling" in ran.text("unschedulable", "events.log")


def test_a_lost_pod_costs_only_the_case_that_it_was_running(ran):
    assert [ran.ending(f"evicted[n={n}]")[0] for n in (1, 2, 3)] == ["passed", "broken", "passed"]
    pods = [ran.described(f"evicted[n={n}]")["pod"]["metadata"]["name"] for n in (1, 2, 3)]
    assert pods[0] == pods[1] != pods[2]


def test_a_later_case_runs_in_a_locked_down_pod_and_is_described(ran):
    case, described = ran.cases["later[cpu=900m]"], ran.described("later[cpu=900m]")
    assert (case.status, values_of(case, "score"), case.node) == ("passed", [7], NODE)
    assert ran.last.folder.read(f"{case.folder}/artifacts/blob") == BLOB
    assert (described["params"], described["elapsed_s"] > 0) == ({"cpu": "900m"}, True)
    pod = described["pod"]
    assert (
        pod["metadata"]["labels"].items() >= {"cpu": "x900m", "nightbench/run": ran.last.info.run_id}.items()
    )
    assert pod["spec"]["containers"][0]["resources"] == {"requests": {"cpu": "1m"}}
    assert pod["spec"]["activeDeadlineSeconds"] > 3600
    assert {machine["node"] for machine in json.loads(ran.last.folder.read("hardware.json"))} == {NODE}


def test_gpus_are_asked_for_and_what_does_not_fit_is_named(ran):
    resources = ran.described("too_large")["pod"]["spec"]["containers"][0]["resources"]
    assert (resources["limits"], values_of(ran.cases["too_large"], "score")) == ({"nvidia.com/gpu": "2"}, [7])
    note = "artifacts/blob (1,200,000 bytes) was not kept; raise the target's max_result_size"
    assert note in ran.cases["too_large"].notes


def test_a_posix_shell_is_enough_for_files_hooks_results_and_logs(ran):
    case = ran.cases["whole"]
    assert (case.status, values_of(case, "score"), case.telemetry) == ("passed", [1, 2], None), case.reason
    assert "no telemetry" in case.notes[0]
    turns = [line for number in range(3) for line in ("before", f"run {number} yes")]
    assert ran.lines("order") == ["setup", *turns, "teardown"]
    assert all(0.29 <= wall <= case.duration_s for wall in values_of(case, "wall_time"))
    assert ran.text("whole", "artifacts/seen") == "|".join(AWKWARD)
    assert ran.text("whole", "artifacts/sum").startswith(hashlib.sha256(BLOB).hexdigest())
    assert ran.text("whole", "repeat-2.stdout.log") == "***\n"
    assert [phase.name for phase in ran.cases["exit_3"].phases] == ["suite_setup", "repeat-1"]


def test_the_secret_is_nowhere_and_everything_is_removed(ran):
    assert ran.files_with(TOKEN.encode()) == []
    ran.await_removal()
