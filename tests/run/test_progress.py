from dataclasses import replace
from datetime import UTC, datetime

import pytest

from nightbench.run.folder import RunFolder
from nightbench.run.progress import RunningCase, live_state, read_progress
from nightbench.run.record import RUN_FILE, RunRecord
from nightbench.run.rounds import Round, write_round
from nightbench.steps.judging.budget import CONFIRM
from nightbench.steps.prepare import dag_run_owner
from nightbench.telemetry.latest import GpuReading
from tests.rigs import progress
from tests.rigs.progress import publish

NOW = datetime(2026, 3, 2, 3, tzinfo=UTC)
RUN = RunRecord("run", "suite", NOW, "manual", "suite", "manual__1")
BUSY = {"running": (RunningCase("gemm", None, "repeat 1 of 3", 5),), "gpus": {"node": [GpuReading(0, 97)]}}


def ago(seconds):
    return progress.ago(seconds, NOW)


def tasks_at(*given, queued_s=100, **keys):
    return progress.tasks_at(*given, queued_at=ago(queued_s), **keys)


@pytest.fixture
def folder(tmp_path):
    made = RunFolder(tmp_path)
    made.write_json(RUN_FILE, {"owner": dag_run_owner("suite", "manual__1", "second")})
    return made


def state_of(folder, tasks, **changes):
    return live_state(replace(RUN, **changes), folder, tasks, NOW)


def test_it_follows_the_tasks_also_once_the_status_is_final(folder):
    found = [state_of(folder, tasks_at(name), status="passed").stage for name in progress.STAGES]
    assert found == ["starting", "starting", "measuring", "reading", "judging", "judging", "reporting"]


def test_suspects_are_measured_again_only_once_there_is_such_a_round(folder):
    publish(folder, {"heard_at": NOW, "ended": True})
    assert state_of(folder, tasks_at("confirm")).stage == "judging"
    write_round(folder, Round("rig", 2, f"{CONFIRM}:2", ()), [])
    assert state_of(folder, tasks_at("confirm")).stage == "confirming"


def test_the_time_left_is_that_of_the_last_host_and_counts_down_between_looks(folder):
    publish(
        folder, {"heard_at": ago(10), "left_s": 100, **BUSY}, {"host": "b", "heard_at": NOW, "left_s": 70}
    )
    state = state_of(folder, tasks_at("watch", "deferred"))
    assert (state.left_s, state.targets[0].sites[0].running[0].elapsed_s) == (90, 15)
    assert read_progress(folder, "rig") == (2, 8)
    publish(folder, {"heard_at": NOW, "waiting": "job 7 is pending"}, target="hpc")
    state = state_of(folder, tasks_at("watch", "deferred"))
    assert (state.stage, state.left_s) == ("measuring", None)
    publish(folder, {"heard_at": NOW, "ended": True})
    assert state_of(folder, tasks_at("watch", "deferred")).stage == "waiting"


def test_a_watch_that_has_fallen_silent_gives_no_readings(folder):
    publish(folder, {"heard_at": ago(90), "left_s": 900, **BUSY})
    state = state_of(folder, tasks_at("watch", "deferred"))
    [site] = state.targets[0].sites
    assert (state.trouble, state.since, state.left_s) == ("stale", ago(90), None)
    assert (site.stale, site.done, site.running, site.gpus) == (True, 1, (), {})


def test_one_silent_host_spares_the_others_readings(folder):
    publish(folder, {"heard_at": ago(90), "left_s": 900}, {"host": "b", "heard_at": NOW, "left_s": 9, **BUSY})
    state = state_of(folder, tasks_at("watch", "deferred"))
    assert (state.trouble, state.left_s) == (None, None)
    assert [(site.stale, bool(site.gpus)) for site in state.targets[0].sites] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("task", "queued_s", "trouble"),
    [
        (("watch", "deferred"), 30, None),
        (("watch", "deferred"), 90, "stale"),
        (("judge", "scheduled"), 30, None),
        (("judge", "scheduled"), 600, "not_started"),
        (("judge", "running"), 600, None),
        (("judge", "up_for_retry"), 30, "retrying"),
    ],
)
def test_a_task_that_does_not_get_on_is_told(folder, task, queued_s, trouble):
    assert state_of(folder, tasks_at(*task, queued_s=queued_s)).trouble == trouble


def test_a_cleared_run_goes_on_without_its_earlier_progress(folder):
    folder.write("summary.md", "")
    publish(folder, {"heard_at": ago(5000), "done": 4, "ended": True})
    state = state_of(folder, tasks_at("submit"), status="failed")
    assert (state.stage, state.targets) == ("starting", ())
    write_round(folder, Round("rig", 2, "submit 10", ()), [])
    assert [each.counts() for each in state_of(folder, tasks_at("watch"), status="failed").targets] == [
        (0, 0)
    ]


def test_it_ends_with_the_report_and_says_so_when_none_will_come(folder):
    failed, timed_out = tasks_at("report", "failed"), tasks_at("watch", "deferred", has_ended=True)
    state = state_of(folder, failed, status="passed")
    assert (state.stage, state.task) == ("stopped", "report")
    assert [state_of(folder, tasks).stage for tasks in (timed_out, None)] == ["stopped", "stopped"]
    folder.write("summary.md", "")
    assert state_of(folder, failed, status="failed") is None
    assert state_of(folder, failed, status="failed", trigger="gate").stage == "stopped"
    folder.remove()
    assert state_of(folder, failed, status="failed") is None


def test_each_suite_of_a_dag_has_its_own_stage(folder):
    first, second = tasks_at("report", group="first."), tasks_at("watch", group="second.")
    assert state_of(folder, replace(first, tasks=[*first.tasks, *second.tasks])).task == "second.watch"


def test_the_file_of_an_earlier_version_is_no_error(folder):
    folder.write_json("rounds/rig/progress.json", [1, 4])
    assert (read_progress(folder, "rig"), state_of(folder, tasks_at("watch")).stage) == (None, "measuring")
