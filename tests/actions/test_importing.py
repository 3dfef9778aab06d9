"""Imported runs, through the use cases alone: no command line, no stack and no run folder."""

import contextlib
from dataclasses import replace
from datetime import date, timedelta

import pytest

from nightbench.actions.accepting import accept
from nightbench.actions.comparing import compare_runs
from nightbench.actions.importing import import_runs
from nightbench.importing.columns import Options
from nightbench.importing.files import read_history
from nightbench.importing.fitting import Fit
from nightbench.run.executions import Outcome, read_outcome
from nightbench.steps.judging.judge import JudgingSettings, judge_record
from nightbench.store.exporting import stored_run
from tests.rigs.nights import measured
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow


@pytest.fixture
def imported(nights, tmp_path):
    """Thirty nights, the last five of them 20% worse."""
    rows = [
        f"{date(2025, 1, 1) + timedelta(day)},gemm,score,{(100 if day < 25 else 80) + day % 3 / 2 + n / 10},higher\n"
        for day in range(30)
        for n in range(3)
    ]
    (tmp_path / "old.csv").write_text("date,benchmark,metric,value,better\n" + "".join(rows))
    runs = read_history([str(tmp_path / "old.csv")], Options(Fit("old"))).runs
    assert import_runs(nights.connection, runs).results == 90
    return runs


@pytest.mark.parametrize("from_database", [False, True])
def test_an_imported_run_is_judged_and_its_regression_accepted(nights, imported, tmp_path, from_database):
    last = stored_run(nights.connection, imported[-1].run_id) if from_database else imported[-1]
    judged = judge_record(nights.connection, last, JudgingSettings())

    (finding,) = judged.findings
    assert (finding.kind, finding.first_run) == ("regression", imported[25].run_id)
    assert finding.changes[0].size == pytest.approx(-0.2, abs=0.01)
    assert [(each.status, each.reason_code) for each in judged.outcome.executions] == [
        ("failed", "regression")
    ]
    assert nights.query("SELECT run_id FROM nightbench.runs WHERE status = 'failed'") == [(last.run_id,)]
    assert not (tmp_path / "runs").exists()

    assert [part.case for part in accept(nights.connection, finding.id, "on purpose", "ci")] == ["gemm"]
    assert nights.findings() == [(finding.id, "regression", "accepted")]


def test_imported_runs_are_compared(nights, imported):
    def compared(first, second):
        ids = (imported[first].run_id, imported[second].run_id)
        (only,) = compare_runs(
            lambda: contextlib.nullcontext(nights.connection), *ids
        ).comparison.series.values()
        return only.base, only.candidate, only.outcome

    assert compared(0, 27) == pytest.approx((100.1, 80.1, "regressed"), abs=0.001)
    assert compared(0, 3) == pytest.approx((100.1, 100.1, "same"), abs=0.001)


def test_a_dry_run_leaves_nothing_for_the_callers_next_commit(nights, imported):
    other = [replace(run, run_id=f"other-{run.run_id}", suite="other") for run in imported]
    assert import_runs(nights.connection, other, dry_run=True).runs == 30
    nights.connection.commit()
    assert nights.query("SELECT DISTINCT suite FROM nightbench.runs") == [("old",)]


def test_a_later_attempt_joins_a_loaded_run_which_keeps_its_telemetry(nights):
    run = nights.real({"bench": {"command": f"sleep 0.4; {SCORE.format(5)}"}}, telemetry={"interval": "50ms"})
    buckets = "SELECT execution_id, count(*) FROM nightbench.telemetry GROUP BY 1"
    before, (first,) = nights.query(buckets), read_outcome(run.folder).executions
    again = measured(7, repeats=1, attempt=2, kind=first.kind, better=None)

    tally = import_runs(nights.connection, [run.record(Outcome((first, again)))])

    assert (tally.runs, tally.cases, tally.results) == (0, 1, 1)
    assert nights.query("SELECT attempt, standing FROM nightbench.cases ORDER BY 1") == [
        (1, False),
        (2, True),
    ]
    assert nights.query("SELECT metric, value FROM nightbench.points") == [("score", 7)]
    assert nights.query(buckets) == before != []
