"""Real Docker and real Apptainer. One module, so that one daemon serves all of it."""

import asyncio
import os
import sys

import pytest
import yaml

from nightbench.run.configurations import read_parts, whole
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.steps.watch import Watch
from tests.rigs.containers import REGISTRY, USER_ID
from tests.rigs.kubernetes_images import BUSYBOX, PYTHON
from tests.rigs.nights import GitRepository, Nights, measured
from tests.rigs.nvml import StandInNvml
from tests.rigs.processes import all_processes, argv_of
from tests.rigs.profiles import profiled
from tests.rigs.runs import SCORE, Bench, Sleeper, by_case, local_target, values_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

SECRET = "hunter2 'hunter2'"
ODD = "a 'b' \"$(c)\" \\ größe\nd"
IS_INSIDE = "test -x /opt/bin/python3"
BURN = "python3 -c 'import time\nwhile time.process_time() < 0.7: pass'"
# A sample's worth of that may be lost at each end. Counted as foreign, next to nothing would be left.
LEAST_OWN_CPU_S = 0.25


@pytest.fixture(params=["docker", "apptainer"])
def bench(request, user_bench, images):
    given = request.getfixturevalue(request.param)
    container = {"runtime": request.param, "image": PYTHON, "mounts": [str(user_bench.shared)]}
    if request.param == "apptainer":
        user_bench.target["init"], container["image"] = given, str(images / "root")
    user_bench.target["container"] = container
    return user_bench


@pytest.fixture
def on_docker(user_bench, docker):
    user_bench.target["container"] = {"runtime": "docker", "mounts": [str(user_bench.shared)]}
    return user_bench


def reasons(cases):
    return {name: each.reason for name, each in cases.items() if each.status != "passed"}


def log_of(bench, execution, name):
    return bench.last.folder.read(f"{execution.folder}/{name}").decode()


def own_cpu_s(execution):
    return execution.telemetry.hosts[0].own_cpu_cores.mean * execution.telemetry.duration_s


def agent_of(bench):
    [agent] = [
        p for p in all_processes() if "detached.run" in argv_of(p) and str(bench.folder) in argv_of(p)[-2]
    ]
    return agent


def test_a_case_has_in_a_container_all_that_it_has_on_the_host(bench, monkeypatch):
    monkeypatch.setenv("THE_SECRET", SECRET)
    monkeypatch.setenv("OF_THE_HOST", "1")
    monkeypatch.setenv("NIGHTBENCH_HOME", str(bench.folder / "home"))
    GitRepository(bench.folder / "code").commit("First", text="from git")
    (bench.folder / "input").write_text("shipped")
    kept, left = Sleeper(), Sleeper()
    checks = [
        IS_INSIDE,
        f'[[ $(id -u) == {USER_ID} && $value == "$(cat "$shared/odd")" && $(cat input) == shipped ]]',
        "[[ $MODEL_PATH == 1 && $FROM_SETUP == 2 && $(twice 2) == 4 && -z $OF_THE_HOST && $PATH != */of-the-host* ]]",
        '[[ $(cat "$NIGHTBENCH_SOURCE/built") == "from git" ]]',
        # What setup started lives on, although it hides, and what the last repeat started does not.
        'kill -0 "$(cat kept)"; if [[ -e left ]] && kill -0 "$(cat left)"; then exit 9; fi',
        f"(setsid env -i {left} & echo $! > left)",
        'echo "$token"; echo x >> "$NIGHTBENCH_CACHE/count"; echo x > ~/.cache/model; echo art > art.txt',
        SCORE.format('"$(wc -l < "$NIGHTBENCH_CACHE/count")"'),
    ]
    (bench.shared / "odd").write_text(ODD)
    whole_case = {
        "files": ["input"],
        "env": {"value": ODD},
        "secrets": {"token": {"env": "THE_SECRET"}},
        "setup": f"export FROM_SETUP=2; twice() {{ echo $(($1 * 2)); }}; export -f twice\n"
        f"(setsid env -i {kept} & echo $! > kept)",
        "before_each": IS_INSIDE,
        "command": "\n".join(checks),
        "teardown": f'{IS_INSIDE}; kill -0 "$(cat kept)"; echo ran > "$shared/teardown"',
        "repeats": 2,
        "artifacts": ["art.txt"],
    }
    cases = bench.run(
        {
            "whole": whole_case,
            "busy": {"command": BURN},
            "outside": {"command": f"! {IS_INSIDE}", "container": False},
            "exits": {"command": "echo why >&2; false | true"},
            "interrupted": {
                "command": "trap 'kill 0' EXIT; bash -c 'kill -INT $$; true' || exit $?; echo ignored"
            },
        },
        setup="export MODEL_PATH=1 PATH=$PATH:/of-the-host",
        source={"git": "code", "build": f"if {IS_INSIDE}; then cp text built; fi"},
    )
    broken = reasons(cases)
    assert broken.pop("exits") == "repeat 1 ended with exit code 1; it said: why"
    assert "SIG" in broken.pop("interrupted")
    assert broken == {}
    assert "repeat-1.stdout.log" not in cases["interrupted"].files
    case = cases["whole"]
    assert (values_of(case, "score"), bench.lines("teardown"), case.notes) == ([1, 2], ["ran"], ())
    assert (log_of(bench, case, "repeat-1.stdout.log"), log_of(bench, case, "artifacts/art.txt")) == (
        "***\n",
        "art\n",
    )
    assert list(bench.folder.glob("work*/cache/suite/.cache/model"))
    assert kept.processes() + left.processes() == []
    assert own_cpu_s(cases["busy"]) > LEAST_OWN_CPU_S

    started, repeat = cases["busy"].phases
    assert (started.name, started.started_at + started.wall_s <= repeat.started_at) == ("container", True)
    described = yaml.safe_load(log_of(bench, case, "case.yaml"))["containers"]["benchmark"]
    recorded = whole(map(read_parts(bench.last.folder).get, case.configuration))
    assert recorded["image"] == {"benchmark": described["digest"]}
    assert recorded["python"]["python"].startswith("3.6.")
    assert recorded["settings"]["container runtime"].startswith(bench.target["container"]["runtime"])


def test_nothing_is_left_after_a_time_out_a_killed_agent_or_a_cancel(bench, monkeypatch):
    monkeypatch.setenv("THE_SECRET", SECRET)
    late, orphaned, cancelled, server = Sleeper(), Sleeper(), Sleeper(), Sleeper()
    service = {"command": str(server), "ready": "true"}
    run = bench.open(
        {
            "late": {"command": f"setsid {late} & {late}", "timeout": "0.3s"},
            "orphaned": {"command": f"trap '' TERM; {orphaned}", "service": service},
            "cancelled": {"command": str(cancelled), "teardown": 'echo ran > "$shared/teardown"'},
        },
        secrets={"token": {"env": "THE_SECRET"}},
    )
    round_ = bench.submit(run)
    [process] = wait_until(orphaned.processes, 120, 0.4)
    assert late.processes() == []
    assert [argv for argv in map(argv_of, all_processes()) if "hunter2 " in " ".join(argv)] == []
    assert process.environ()["token"] == SECRET

    agent_of(bench).kill()
    wait_until(lambda: not orphaned.processes() + server.processes(), 60, 0.4)  # with nobody looking after it
    bench.watch_until(run, round_, cancelled.processes)
    asyncio.run(Watch(run, round_, bench.credentials).cancel())
    assert (cancelled.processes(), bench.lines("teardown")) == ([], ["ran"])
    assert bench.watch(run, round_)
    codes = [each.reason_code for each in by_case(bench.aggregate(run)).values()]
    assert codes == ["timeout", "agent_died", "cancelled"]


def test_a_container_that_is_stuck_when_its_agent_dies_is_removed_by_the_next(on_docker, docker, monkeypatch):
    monkeypatch.setenv("THE_SECRET", SECRET)
    sleeper, container = Sleeper(), {"image": BUSYBOX, "args": "--user=0"}
    command = f'echo "$token" > "$NIGHTBENCH_RESULTS"; {sleeper}'
    run = on_docker.open(
        {"b": {"command": command, "container": container}}, secrets={"token": {"env": "THE_SECRET"}}
    )
    round_ = on_docker.submit(run)
    [process] = wait_until(sleeper.processes, 120, 0.4)
    for each in process.parents():
        if " -s NIGHTBENCH_SCOPE=" in " ".join(argv_of(each)):
            each.suspend()
    agent_of(on_docker).kill()
    on_docker.watch(run, round_)
    assert (docker.containers(), sleeper.processes()) == ([], [])
    # Root's file cannot be masked, and must neither be fetched nor keep the others from it.
    [case] = on_docker.aggregate(run).executions
    assert (case.reason_code, "repeat-1.results.csv" in case.files) == ("agent_died", False)


def test_a_service_has_a_container_of_its_own_which_its_cases_reach(on_docker):
    # It puts itself in the background, and its image has no bash.
    service = {
        "container": BUSYBOX,
        "command": 'echo started >> "$shared/starts"; echo "$model" > index.html; httpd -p 127.0.0.1:8123',
        "ready": f"! {IS_INSIDE} && wget -qO- http://127.0.0.1:8123",
        "per": ["model"],
    }
    benchmark = {
        "container": PYTHON,
        "matrix": {"model": [7], "n": [1, 2]},
        "service": service,
        "command": SCORE.format('"$(wget -qO- http://127.0.0.1:8123)"'),
    }
    cases = on_docker.run({"b": benchmark})
    assert reasons(cases) == {}
    assert ([values_of(each, "score") for each in cases.values()], on_docker.lines("starts")) == (
        [[7], [7]],
        ["started"],
    )
    for each in cases.values():
        assert len(set(each.details["image_ids"].values())) == 2
        assert each.notes == (f"{BUSYBOX} has no bash, so its commands ran under sh",)


def test_what_root_does_in_a_container_stays_the_users_own(on_docker, monkeypatch):
    monkeypatch.setenv("THE_SECRET", SECRET)
    write = 'umask 077; mkdir -p out "$NIGHTBENCH_CACHE/deep"; printf "score,who\\n$(id -u),%s\\n" "$token" > out/r.csv'
    benchmark = {
        "container": {"image": PYTHON, "args": ["--user", "0"]},
        "secrets": {"token": {"env": "THE_SECRET"}},
        "command": f"{write}\n{BURN}",
        "results": {"file": "out/r.csv"},
    }
    case = on_docker.run({"b": benchmark})["b"]
    assert (case.reason, values_of(case, "score")) == (None, [0])
    assert log_of(on_docker, case, "repeat-1.files/out/r.csv") == "score,who\n0,***\n"
    [workdir] = on_docker.folder.glob("work*")
    assert {path.lstat().st_uid for path in workdir.rglob("*")} == {USER_ID}
    assert own_cpu_s(case) > LEAST_OWN_CPU_S


def test_what_keeps_a_container_from_running_is_named(on_docker, docker):
    docker("import", "-", "empty", input=bytes(10240))
    theirs = on_docker.folder / "theirs"
    theirs.mkdir()
    failing = {
        "unpulled": (f"{REGISTRY}/none:1", "image_missing", "check the name"),
        "no_file": ({"image": "/none.sif", "runtime": "apptainer"}, "no_runtime", "has no apptainer"),
        "no_mount": ({"image": PYTHON, "mounts": "/none"}, "container_failed", "/none does not exist"),
        "unset": ("${NOT_SET}/x", "container_failed", "${NOT_SET}, which is not set"),
        "bad_flag": ({"image": PYTHON, "args": "--nonsense"}, "container_failed", "--nonsense"),
        "no_shell": ("empty", "container_failed", "needs a shell at /bin/sh"),
        "stranger": ({"image": PYTHON, "args": "--user=1234"}, "container_failed", "remove --user"),
        "option": ("${HELP}", "image_missing", '"--help" is not an image'),
        "detached": ({"image": PYTHON, "args": ["--init", "${DETACH}"]}, "container_failed", "exit code 0"),
        "given_back": (
            {"image": PYTHON, "args": "--user=0", "mounts": f"{theirs}:${{NIGHTBENCH_CACHE}}/data"},
            "container_failed",
            "would become yours",
        ),
    }
    benchmarks = {name: {"command": "true", "container": each[0]} for name, each in failing.items()}
    benchmarks["no_bash"] = {"pytest": {"path": "tests"}, "container": BUSYBOX}
    benchmarks["ends"] = {"command": "kill -9 -1; sleep 600", "container": BUSYBOX, "teardown": "true"}
    failing |= {
        "no_bash": (None, "container_failed", "need bash"),
        "ends": (None, "container_failed", "SIGKILL"),
    }
    cases = on_docker.run(benchmarks, setup="export HELP=--help DETACH=-d")
    wrong = {
        name: (cases[name].reason_code, cases[name].reason)
        for name, (_, code, said) in failing.items()
        if cases[name].reason_code != code or said not in cases[name].reason
    }
    assert wrong == {}
    assert (docker.containers(), theirs.stat().st_uid) == ([], 0)
    assert cases["ends"].notes[0].startswith("teardown did not finish: the container")


def test_a_cancel_waits_for_a_container_that_is_still_being_created(on_docker):
    """The client is slow here, in place of a daemon that fills a large volume."""
    (on_docker.folder / "docker").write_text(
        '#!/bin/sh\n[ "$1" = run ] || exec /usr/bin/docker "$@"\n'
        'echo began >> "$shared/run"; sleep 2.5; /usr/bin/docker "$@"; echo $? >> "$shared/run"\n'
    )
    (on_docker.folder / "docker").chmod(0o755)
    run = on_docker.open(
        {"b": {"command": str(Sleeper()), "container": BUSYBOX}},
        setup=f"export PATH={on_docker.folder}:$PATH",
    )
    round_ = on_docker.submit(run)
    wait_until(lambda: on_docker.lines("run"), 120)
    asyncio.run(Watch(run, round_, on_docker.credentials).cancel())
    assert on_docker.lines("run") == ["began", "0"]


def test_packages_in_a_mount_are_recorded_for_each_case(on_docker):
    for version in "12":
        (on_docker.folder / version / f"torch-{version}.dist-info").mkdir(parents=True)
    benchmark = {
        "command": "true",
        "container": {"image": PYTHON, "mounts": f"{on_docker.folder}/${{version}}:/packages"},
        "env": {"PYTHONPATH": "/packages"},
        "matrix": {"version": [1, 2]},
    }
    cases = on_docker.run({"b": benchmark}).values()
    parts = read_parts(on_docker.last.folder)
    assert [whole(map(parts.get, each.configuration))["python"]["torch"] for each in cases] == ["1", "2"]


def test_docker_is_asked_for_the_cases_own_gpus(tmp_path, docker, monkeypatch):
    """The GPUs are stand-ins, so a program in front of Docker takes that option off."""
    for name, value in StandInNvml(tmp_path, 3).environment.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "docker").write_text(
        "#!/bin/bash\nfor each; do shift\n"
        '[[ $each == --gpus=* ]] && echo "$each" >> "$shared/asked" || set -- "$@" "$each"; done\n'
        'exec /usr/bin/docker "$@"\n'
    )
    (tmp_path / "docker").chmod(0o755)
    bench = Bench(tmp_path, local_target(tmp_path) | {"container": {"image": BUSYBOX, "runtime": "docker"}})
    told = 'echo "$CUDA_VISIBLE_DEVICES"'
    cases = bench.run(
        {
            "two": {"command": told},
            "narrowed": {"command": told, "setup": "export CUDA_VISIBLE_DEVICES=0"},
            "none": {"command": told, "gpus": 0},
        },
        setup=f"export PATH={tmp_path}:$PATH CUDA_VISIBLE_DEVICES=2,1",
    )
    third, second = cases["two"].gpus
    assert [log_of(bench, each, "repeat-1.stdout.log") for each in cases.values()] == ["1,0\n", "0\n", "\n"]
    assert (cases["narrowed"].gpus, cases["none"].gpus) == ((second,), ())
    assert bench.lines("asked") == [f'--gpus="device={third},{second}"'] * 2
    assert (
        "or write gpus: 0" in bench.run({"b": {"command": "true"}})["b"].reason
    )  # this Docker has no toolkit


def test_a_pull_is_untimed_and_a_new_image_is_named_as_the_cause(tmp_path, docker, database, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path / "runs"))
    nights, name = Nights(Bench(tmp_path, local_target(tmp_path)), database), f"{REGISTRY}/bench:nightly"
    container = {"image": name, "runtime": "docker"}
    benchmarks = {"bench": profiled("EXTRA", container=container)}
    monkeypatch.setattr("nightbench.steps.profiling.rounds._MOST_TURNS", 1)
    old = docker.derive(name, "ENV EXTRA=0")
    docker("push", name)
    docker("rmi", name)
    nights.seed(measured(100))
    nights.confirm(run := nights.real(benchmarks))
    [first] = read_outcome(run.folder).executions
    pull, _, repeat = first.phases
    assert (pull.name, pull.started_at + pull.wall_s <= repeat.started_at) == ("pull", True)
    assert first.details["containers"]["benchmark"]["from"].startswith(f"{REGISTRY}/bench@sha256:")

    new = docker.derive(name, "ENV EXTRA=40")
    nights.confirm(run := nights.real(benchmarks))
    [finding] = read_findings(run.folder)
    assert f"Image changed: container benchmark {old[:19]} → {new[:19]}" in finding.causes
    assert any("`decode_block`" in each for each in finding.causes)


def test_pytest_and_a_search_run_in_a_container(tmp_path, docker):
    on_docker = Bench(tmp_path, local_target(tmp_path) | {"container": {"runtime": "docker"}})
    (on_docker.folder / "test_it.py").write_text(
        "import os\ndef test_inside(): assert os.path.exists('/opt/bin/python3')\n"
    )
    # The image borrows this machine's Python, which has pytest.
    borrowed = {sys.prefix, sys.base_prefix, os.path.realpath("/lib") + ":/lib", "/usr"}
    container = {"image": PYTHON, "mounts": [f"{each}:ro" for each in borrowed]}
    tests = {"path": "test_it.py", "python": sys.executable}
    quick = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    best = {"maximize": "score", "over": "load", "where": "score <= 3", "search": {"min": 1, "max": 4}}
    cases = on_docker.run(
        {
            "tests": {"container": container, "files": ["test_it.py"], "pytest": tests, "env": quick},
            "most": {
                "container": BUSYBOX,
                "command": SCORE.format("$load"),
                "best": best,
                "metrics": {"score": {}},
            },
        }
    )
    assert reasons(cases) == {}
    assert [name.rpartition("::")[2] for name in cases] == ["test_inside", "most"]
    assert values_of(cases["most"], "best_load") == [3]


def test_check_starts_an_image_that_is_there_and_looks_for_programs_in_it(bench, check):
    benchmarks = {"inside": {"command": "httpd -h"}, "outside": {"command": "git -v", "container": False}}
    checked = check({"rig": bench.target}, benchmarks)
    assert (checked.row("container", "rig")["ok"], checked.row("programs", "rig")["ok"]) == (True, True)
    assert "/bin/httpd in an image" in checked.row("programs", "rig")["detail"]


def test_check_pulls_nothing_and_says_what_is_missing(on_docker, check, monkeypatch):
    on_docker.target["container"]["image"] = BUSYBOX
    benchmarks = {"git": {"command": "git -v"}, "far": {"command": "x", "container": f"{REGISTRY}/none:1"}}
    checked = check({"rig": on_docker.target}, benchmarks)
    container, programs = (checked.row(name, "rig") for name in ("container", "programs"))
    assert (container["ok"], f"would pull {REGISTRY}/none:1" in container["detail"]) == (None, True)
    assert (programs["ok"], programs["detail"].startswith("git: git is not in its image")) == (False, True)

    def said(container):
        row = check({"rig": on_docker.target}, {"b": {"command": "true", "container": container}}).row(
            "container", "rig"
        )
        assert row["ok"] is False
        return row["detail"]

    assert "unknown flag: --nonsense" in said({"image": BUSYBOX, "args": "--nonsense"})
    monkeypatch.setenv("DOCKER_HOST", f"unix://{on_docker.folder}/stopped.sock")
    assert "docker cannot be used: Cannot connect" in said(BUSYBOX)
