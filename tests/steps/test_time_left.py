import time
from datetime import UTC, datetime

import pytest

from nightbench.agent.plan import Plan, Step
from nightbench.backends.protocol import Progress, Timing, Underway
from nightbench.run.record import RunInfo
from nightbench.steps.time_left import Durations, TimeLeft
from nightbench.steps.watch import describe_progress


def plan_of(benchmarks, variables=None, **keys):
    """A letter for each case, which names its benchmark."""
    steps = [Step(n, f"{name}[n={n}]", name, "true", **keys) for n, name in enumerate(benchmarks)]
    return Plan("run", "suite", "rig", "", 1, steps, env=variables or {})


def durations(dag_id="suite"):
    return Durations(RunInfo("run", "suite", datetime.now(UTC), dag_id=dag_id), "rig")


def answer(took_s, *running, waiting=""):
    """A case that took None broke."""
    timed = tuple((n, each) for n, each in enumerate(took_s) if each is not None)
    timing = Timing(tuple(range(len(took_s))), timed, tuple(Underway(*each) for each in running))
    return Progress(9, len(took_s), False, waiting=waiting, timing=timing)


def left_s(plan, *given, **keys):
    return TimeLeft(plan, durations()).after(answer(*given, **keys))


def test_it_counts_down_while_a_case_runs():
    assert [left_s(plan_of("aaa"), [60], (1, elapsed_s)) for elapsed_s in (0, 20, 50, 70)] == [
        120,
        100,
        70,
        60,
    ]


def test_the_first_repeat_is_enough_and_a_warm_up_is_not():
    plan = plan_of("a", warmup=1, repeats=4, cooldown_s=2)
    assert left_s(plan, [], (0, 53, (53, 3))) is None
    assert left_s(plan, [], (0, 65, (65, 15, 3))) == 7 + 12 + 12


@pytest.mark.parametrize(
    ("benchmarks", "took_s", "running", "expected"),
    [
        pytest.param("aa", [], [(0, 30)], None, id="nothing has ended"),
        pytest.param("abb", [600], [(1, 1)], None, id="one benchmark tells nothing of another"),
        pytest.param("abbb", [600, 10], [(2, 1)], 19, id="each benchmark has its own length"),
        pytest.param("abcd", [10, 12], [(2, 1)], 21, id="benchmarks that agree"),
        pytest.param("abcd", [10, 40], [(2, 1)], None, id="benchmarks that differ"),
        pytest.param("aaaa", [10, 20], [(2, 1)], None, id="a sweep that grows"),
        pytest.param("aaaaa", [90, 10, 10, 10], [(4, 1)], 9, id="one slow start"),
        pytest.param("aaaa", [60, None], [(2, 0)], 120, id="a broken case"),
        pytest.param("aaa", [10], [(1, 30)], None, id="a case that is overdue"),
        pytest.param("aaaaa", [60], [(1, 10), (2, 40)], 110, id="jobs side by side"),
    ],
)
def test_it_is_said_only_where_the_cases_so_far_tell(benchmarks, took_s, running, expected):
    assert left_s(plan_of(benchmarks), took_s, *running) == expected


def test_a_repeat_that_hangs_and_a_queue_have_no_known_end():
    assert left_s(plan_of("a", repeats=50), [], (0, 40, (40, 30))) is None
    assert left_s(plan_of("aa"), [60], waiting="job 7 is pending") is None


def test_it_ends_at_the_deadline():
    found = TimeLeft(plan_of("aaa"), durations(), time.time() + 600).after(answer([3600], (1, 0)))
    assert 0 < found <= 600


def test_a_back_end_that_only_counts_is_timed_by_its_counts():
    time_left = TimeLeft(plan_of("aaa"), durations())
    seen = [(0, 0), (0, 30), (1, 60), (1, 80), (2, 120), (2, 170)]
    found = [time_left.after(Progress(3, done, False, ("a",), measuring_s=at_s)) for done, at_s in seen]
    assert found == [None, None, 120, 100, 60, 10]


def test_a_dags_next_run_knows_it_from_the_start_unless_the_work_has_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path))

    def night(plan, *given, dag_id="suite"):
        known = durations(dag_id)
        known.recall()
        found = TimeLeft(plan, known).after(answer(*given))
        known.keep()
        return found

    night(plan_of("aab"), [10, 40, 300], dag_id=None)
    assert list(tmp_path.iterdir()) == []
    night(plan_of("aab"), [10, 40, 300])
    assert night(plan_of("aab"), [], (0, 4)) == 346
    assert night(plan_of("aab", {"model": "larger"}), [], (0, 4)) is None
    assert night(plan_of("aab", repeats=2), [], (0, 4)) is None
    assert night(plan_of("aab"), [20], (1, 0)) == 80 + 300


def test_the_log_names_it_only_when_it_is_known():
    assert describe_progress(Progress(4, 1, False, ("b",))) == "case 2 of 4: b"
    assert describe_progress(Progress(4, 0, False, ("a",), left_s=90)) == "case 1 of 4, about 1m30s left: a"
