"""Whose CPU time is whose, with real processes that burn a known amount of it."""

import os
import subprocess
import sys
import uuid

import pytest

from nightbench.agent.sampling.host_load import HostLoad, PackageEnergy
from nightbench.agent.sampling.process_tree import Census
from tests.rigs.waiting import wait_until

# Burns CPU, says so, and stays until its input is closed or has a line.
BURN = (
    "import sys, time\nwhile time.process_time() < {}: pass\nprint(flush=True); sys.stdin.buffer.raw.read(1)"
)


def shell(script, burn_s, **environment):
    environment = {**os.environ, "PYTHON": sys.executable, "BURN": BURN.format(burn_s), **environment}
    script = 'burn() { "$PYTHON" -S -c "$BURN"; }; ' + script
    return subprocess.Popen(
        ["bash", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=environment
    )


def census_of(owner_pid, scope=None):
    census = Census(owner_pid, scope)
    census.sampler.members.clear()  # here the "sampler" is the parent of everything
    return census


def own_cpu_s(census):
    census.refresh()
    return census.own.use().cpu_s


def test_a_child_is_counted_once_whether_or_not_it_was_seen_alive():
    with shell("burn; burn </dev/null >/dev/null; echo; read", 0.2) as owner:
        census = census_of(owner.pid)
        owner.stdout.readline()
        while_alive = own_cpu_s(census)
        owner.stdin.write(b"\n")
        owner.stdout.readline()
        after_both = while_alive + own_cpu_s(census) + own_cpu_s(census)
    assert while_alive == pytest.approx(0.2, abs=0.06)
    assert after_both == pytest.approx(0.4, abs=0.09)


def test_processes_in_scope_are_ours_and_their_end_takes_nothing_back():
    scope = f"{uuid.uuid4()}/"
    census = census_of(None, scope)
    with (
        shell("burn; true", 0.15, NIGHTBENCH_SCOPE=scope + "7/") as step,
        shell("burn; true", 0.15, NIGHTBENCH_SCOPE="another/" + scope) as neighbour,
    ):
        step.stdout.readline()
        neighbour.stdout.readline()
        assert own_cpu_s(census) == pytest.approx(0.15, abs=0.06)
    assert own_cpu_s(census) == 0
    assert census.own.members == {}


@pytest.mark.slow
def test_a_neighbour_shows_as_foreign_load(tmp_path):
    # Started through an exiting shell, so that it is no child of this "sampler".
    hog = int(subprocess.check_output("while :; do :; done >/dev/null & echo $!", shell=True))
    try:
        with subprocess.Popen(["sleep", "600"]) as owner:
            load = HostLoad(owner.pid, None)
            load._census = census_of(owner.pid)  # or this worker's servers count as the sampler's memory
            load.read()
            reading = wait_until(lambda: (r := load.read())["foreign_cpu_cores"] > 0.3 and r, interval=0.3)
            owner.kill()
    finally:
        os.kill(hog, 9)
    assert reading["own_cpu_cores"] < 0.1
    assert reading["own_memory_mib"] < reading["foreign_memory_mib"]


def test_with_no_owner_and_no_scope_nobody_is_called_a_neighbour():
    load = HostLoad(None, None)
    load.read()
    reading = load.read()
    assert reading["busy_cpu_cores"] >= 0
    assert "foreign_cpu_cores" not in reading


def test_package_energy_survives_a_wrap_and_leaves_out_subzones(tmp_path):
    def zone(folder, name, microjoules):
        (tmp_path / folder).mkdir(exist_ok=True)
        for file, text in (("name", name), ("energy_uj", microjoules), ("max_energy_range_uj", 10_000_000)):
            (tmp_path / folder / file).write_text(f"{text}\n")

    assert PackageEnergy(str(tmp_path)).joules() is None
    zone("intel-rapl:0", "package-0", 9_000_000)
    zone("intel-rapl:0:0", "core", 0)
    energy = PackageEnergy(str(tmp_path))
    before = energy.joules()
    zone("intel-rapl:0", "package-0", 2_000_000)
    zone("intel-rapl:0:0", "core", 1_000_000)
    assert energy.joules() - before == 3
