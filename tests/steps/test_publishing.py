"""Real rounds on this machine. Only the GPU is a stand-in."""

import pytest

from nightbench.run.folder import RunFolder
from nightbench.run.progress import read_progress, read_target_progress
from nightbench.run.rounds import Loss
from tests.rigs.nvml import StandInNvml
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow

SECOND_REPEAT_WAITS = 'until [ "$NIGHTBENCH_REPEAT" != 2 ] || [ -e "$shared/go" ]; do sleep 0.05; done'


@pytest.fixture
def bench(tmp_path):
    made = Bench(tmp_path, local_target(tmp_path))
    yield made
    (made.shared / "go").touch()


def test_the_file_has_the_running_case_its_repeat_and_the_gpus(bench, monkeypatch):
    gpus = StandInNvml(bench.folder, 1)
    gpus.set(0, utilization=97, throttle_mask=0x40)
    for name, value in gpus.environment.items():
        monkeypatch.setenv(name, value)
    run = bench.open(
        {"a": {"command": "true"}, "b": {"command": SECOND_REPEAT_WAITS, "repeats": 3, "warmup": 1}}
    )
    round_, told = bench.submit(run), []

    def site():
        found = read_target_progress(run.folder, "rig")
        return found and found.sites[0]

    def is_waiting():
        return (
            site() and site().gpus and [(e.case, e.turn) for e in site().running] == [("b", "repeat 2 of 3")]
        )

    bench.watch_until(run, round_, is_waiting)
    [[gpu]] = site().gpus.values()
    assert (gpu.index, gpu.utilization_pct, gpu.throttled) == (0, 97, "too hot")
    assert read_progress(run.folder, "rig") == (1, 2)
    (bench.shared / "go").touch()
    bench.watch(run, round_, tell=lambda _, progress: told.append(progress))
    assert (site().ended, site().running, read_progress(run.folder, "rig")) == (True, (), (2, 2))
    assert [number for number, _ in told[-1].timing.took_s] == [0, 1]


def test_a_lost_host_keeps_its_cases_in_the_count(bench):
    run = bench.open({"a": {"command": SECOND_REPEAT_WAITS, "repeats": 2}})
    round_ = bench.submit(run)
    round_.sites[0].lose(run.folder, Loss("host_lost", "no route\x1b[2J to it"))
    bench.watch(run, round_)
    [site] = read_target_progress(run.folder, "rig").sites
    assert (site.done, site.total, site.lost) == (0, 1, "no route to it")


def test_a_store_that_refuses_the_file_costs_no_measuring(bench, monkeypatch, caplog):
    def refuse(*_):
        raise ConnectionError("the store is down")

    run = bench.open({"a": {"command": "true"}})
    round_ = bench.submit(run)
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "write", refuse)
        assert bench.watch(run, round_)
    assert ("the store is down" in caplog.text, bench.aggregate(run).passed()) == (True, True)
