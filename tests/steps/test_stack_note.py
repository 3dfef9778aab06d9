"""A busy loop, started as the stack starts a server, stands for a busy Airflow."""

import os
from dataclasses import replace

import pytest

from nightbench.stack.daemon import Daemon
from nightbench.steps.stack_note import with_stack_note
from tests.rigs.nights import steady
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow

# Ends once the loop has had another 0.4 s of a core.
BESIDE = """ticks() { cut -d' ' -f14 /proc/$loop/stat; }
goal=$(($(ticks) + 40)); until [ "$(ticks)" -ge $goal ]; do sleep 0.1; done"""


@pytest.mark.parametrize(("home", "is_ours"), [("home", True), ("another home", False)])
def test_a_local_case_knows_what_its_own_projects_stack_used(tmp_path, monkeypatch, home, is_ours):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    (tmp_path / "home/stack").mkdir(parents=True)
    server = Daemon("scheduler", tmp_path / home / "stack/airflow")
    server.start(["sh", "-c", "while :; do :; done"], os.environ)
    try:
        benchmark = {"command": BESIDE, "env": {"loop": str(server.pid)}}
        case = Bench(tmp_path, local_target(tmp_path)).run({"a": benchmark})["a"]
    finally:
        server.stop(grace_s=0)
    [host] = case.telemetry.hosts
    cores = host.stack_cpu_cores.mean
    assert (0 < cores <= host.foreign_cpu_cores.mean) if is_ours else cores == 0
    assert bool(case.notes) == (cores >= 0.25 and case.telemetry.duration_s >= 1)

    busy = replace(case.telemetry, duration_s=5, hosts=(replace(host, stack_cpu_cores=steady(0.8)),))
    [note] = with_stack_note(replace(case, telemetry=busy, notes=())).notes
    assert note.startswith("nightbench's own Airflow and Postgres used 0.8 CPU cores")
    assert not with_stack_note(replace(case, telemetry=replace(busy, duration_s=0.1), notes=())).notes
