"""A run reads `running` until its verdict is final."""

import contextlib

import pytest

from nightbench.actions.forgetting import forget
from nightbench.run.executions import read_outcome
from nightbench.run.remarks import read_remarks
from nightbench.steps.judging.judge import judge
from nightbench.steps.judging.unjudged import end_unjudged
from nightbench.steps.load import load
from nightbench.steps.opening import register
from nightbench.store.exporting import stored_run
from nightbench.store.runs import open_run
from tests.pages.nights import Nights
from tests.rigs.nights import measured

pytestmark = pytest.mark.slow


def status(nights, run):
    return nights.query("SELECT status FROM nightbench.runs WHERE run_id = %s", run.info.run_id)[0][0]


def loaded(nights, level, **settings):
    nights.seed(measured(100))
    run = nights.made_up(measured(level), judged=False, **settings)
    load(run, read_outcome(run.folder), nights.connection, final=False)
    assert nights.query(
        "SELECT count(*) FROM nightbench.runs WHERE status = 'running' AND ended_at IS NULL"
    ) == [(1,)]
    return run


def judged(nights, run):
    judge(run, read_outcome(run.folder), nights.connection, confirms=True)
    return status(nights, run)


def test_with_nothing_in_doubt_the_judge_has_the_last_word_until_the_run_is_cleared(nights):
    run = loaded(nights, 100)
    assert judged(nights, run) == "passed"
    assert end_unjudged(run, nights.connection) is None
    open_run(nights.connection, run.record())
    assert status(nights, run) == "running"


def test_with_a_doubt_the_run_waits_for_confirm_even_if_that_cannot_measure(nights):
    run = loaded(nights, 50)
    assert judged(nights, run) == "running"
    forget(nights.connection, [stored_run(nights.connection, "suite-3")])
    assert status(nights, run) == "running"
    nights.confirm(run, is_cancelled=lambda: True, connect=lambda: contextlib.nullcontext())
    assert status(nights, run) == "running"
    nights.confirm(run, is_cancelled=lambda: True)
    assert status(nights, run) == "passed"


def test_a_run_whose_judge_failed_fails_until_it_is_judged(nights):
    run = loaded(nights, 100)
    nights.confirm(run)
    assert status(nights, run) == "running"
    assert "the task judge gave no verdict" in end_unjudged(run, nights.connection)
    assert status(nights, run) == "failed"
    assert judged(nights, run) == "passed"
    assert end_unjudged(run, nights.connection) is None
    assert not any("no verdict" in remark for remark in read_remarks(run.folder))


def test_the_next_run_fails_one_that_airflow_left_without_a_verdict(nights, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path))
    suite = Nights(nights.connection, tmp_path, "s")
    runs = [suite.open(ago, dag_run_id=name) for ago, name in ((2, "left"), (1, "active"), (0, "new"))]
    for run in runs[:2]:
        open_run(nights.connection, run.record())
    register(runs[2], nights.connection, nights.bench.credentials, lambda name: name == "active")
    assert [status(nights, run) for run in runs] == ["failed", "running", "running"]
