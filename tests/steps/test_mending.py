"""Clearing a whole run, through the real steps on this machine."""

import asyncio
import contextlib
import csv
import io
import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from nightbench.actions.pruning import prune
from nightbench.actions.rereading import reread
from nightbench.errors import NightbenchError
from nightbench.importing.export_format import document_of, run_from
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run
from nightbench.run.remarks import read_remarks
from nightbench.run.rounds import read_rounds
from nightbench.steps.aggregate import read_again
from nightbench.steps.edits import warn_of_edits
from nightbench.steps.further_rounds import reachable
from nightbench.steps.load import load
from nightbench.steps.mending import keep_findings, mend, refuse_without_folder
from nightbench.steps.prepare import Request, prepare
from nightbench.suite.cases import Selection
from nightbench.suite.loader import load_suite
from tests.rigs.nights import measured
from tests.rigs.runs import SCORE, Sleeper, by_case, local_target, values_of

pytestmark = pytest.mark.slow

COUNTED = 'echo "$NIGHTBENCH_CASE" >> "$shared/ran"; '
FINE, BROKEN = {"command": COUNTED + "true"}, {"command": COUNTED + "false"}


def scoring(score, **declared):
    return {"command": COUNTED + SCORE.format(score), "metrics": {"score": {"better": "higher", **declared}}}


def attempts(outcome):
    """Of each case, the reason code or else the status."""
    found = {}
    for each in outcome.executions:
        found.setdefault(each.case, []).append(each.reason_code or each.status)
    return found


def said(run):
    return " ".join(read_remarks(run.folder))


def again(nights, run, benchmarks=None, **settings):
    """All that follows a clear, up to `report`."""
    run = nights.bench.clear(run, benchmarks, **settings)
    keep_findings(run, nights.connection)
    load(run, nights.bench.measure(run), nights.connection)
    nights.confirm(nights.judge(run))
    return run


def test_all_that_has_not_passed_is_measured_with_the_present_suite_and_files(nights, bench):
    script = bench.folder / "job.sh"
    script.write_text("exit 3")
    before = {
        "fine": FINE,
        "slow": {"command": COUNTED + "sleep 0.3", "timeout": "50ms"},
        "limited": scoring(5, min=10),
        "scripted": {"command": COUNTED + "bash job.sh", "files": ["job.sh"]},
        "skipped": {"command": "exit 7", "skip_exit_code": 7},
        "dependent": {**FINE, "needs": ["limited"]},
    }
    first = nights.real(before)
    script.write_text("true")
    (bench.shared / "ran").unlink()
    mended = {"slow": {**before["slow"], "timeout": "1m"}, "limited": scoring(5, min=1), "skipped": FINE}
    run = again(nights, first, before | mended | {"new": FINE})

    assert bench.lines("ran") == ["slow", "limited", "scripted", "skipped", "dependent", "new"]
    expected = {
        "fine": ["passed"],
        "slow": ["timeout", "passed"],
        "limited": ["limit", "passed"],
        "scripted": ["exit_code", "passed"],
        "skipped": ["requirement", "passed"],
        "dependent": ["needs_failed", "passed"],
        "new": ["passed"],
    }
    assert attempts(read_outcome(run.folder)) == attempts(read_again(Run(run.folder))) == expected
    stored = 'SELECT "case", array_agg(coalesce(reason_code, status) ORDER BY attempt) FROM nightbench.cases GROUP BY 1'
    assert dict(nights.query(stored)) == expected
    assert nights.query("SELECT run_id, status FROM nightbench.runs") == [(first.info.run_id, "passed")]
    assert len(list(csv.DictReader(io.StringIO(run.folder.read("cases.csv").decode())))) == 12
    assert "when 5 cases had not passed. It took what had changed: the suite file; job.sh." in said(run)
    assert "stayed passed" not in said(run)


def test_a_retry_takes_no_snapshot_and_a_crash_leaves_the_old_one_in_force(bench, monkeypatch):
    bench.run({"b": BROKEN})
    folder, file = bench.last.folder, bench.write({"b": FINE})

    def prepared(occasion):
        return asyncio.run(mend(Run(folder), file, occasion, bench.credentials))

    assert prepared(bench.last.info.occasion).info.snapshot == 1
    real = RunFolder.write

    def dying(self, name, content):
        if name == RUN_FILE:
            raise ConnectionError("the worker died")
        real(self, name, content)

    with monkeypatch.context() as patched:
        patched.setattr(RunFolder, "write", dying)
        with pytest.raises(ConnectionError):
            prepared("cleared")
    assert attempts(read_again(Run(folder))) == {"b": ["exit_code"]}
    assert json.loads(folder.read(RUN_FILE))["format"] == 1
    assert prepared("cleared").info == prepared("cleared").info
    assert (Run(folder).info.snapshot, Run(folder).info.format) == (2, 2)
    bench.measure(Run(folder))
    assert attempts(bench.measure(Run(folder))) == {"b": ["exit_code", "passed"]}


def test_each_clear_gives_one_further_attempt_and_the_last_finds_nothing_left(bench):
    bench.run({"b": scoring(5, min=10)})
    run = bench.clear(bench.clear(bench.last))
    bench.measure(run)
    assert "The suite and its files were unchanged" in said(run)
    assert attempts(bench.measure(run, "submit alone")) == {"b": ["limit", "limit"]}
    bench.measure(run := bench.clear(run, {"b": scoring(50, min=10)}))
    outcome = bench.measure(run := bench.clear(run))
    assert (attempts(outcome), outcome.passed()) == ({"b": ["limit", "limit", "passed"]}, True)
    assert "when every case had passed" in said(run)


@pytest.mark.parametrize(
    ("benchmarks", "settings", "error"),
    [
        ({"b": {**FINE, "repeat": 1}}, {}, 'unknown key "repeat"'),
        ({"b": {**FINE, "files": ["absent"]}}, {}, "absent"),
        ({"b": FINE}, {"name": "other"}, 'is now named "other"; start a new run'),
        ({"b": FINE}, {"source": {"git": "."}}, "has gained a source"),
        ({"other": FINE}, {}, 'no longer fit the suite, so start a new run: the suite has no benchmark "b"'),
        ({"b": FINE}, {"variables": {}}, 'no longer fit.*no variable "size"'),
    ],
)
def test_a_suite_that_will_not_do_is_refused_and_the_run_says_so(bench, benchmarks, settings, error):
    chosen, variables = Selection(benchmarks=("b",), variables={"size": "2"}), {"variables": {"size": "1"}}
    run = bench.open({"b": FINE}, chosen, **variables)
    with pytest.raises(NightbenchError, match=error):
        bench.clear(run, benchmarks, **variables | settings)
    assert Run(run.folder).info == run.info
    assert said(run).startswith("The run was cleared, but not measured again: ")
    assert "not measured again" not in said(bench.clear(run, {"b": FINE}, **variables))


def test_the_runs_choices_stay_and_other_variables_follow_the_suite(bench):
    chosen = Selection(benchmarks=("b",), variables={"tens": "2"}, repeats=2)
    bench.run({"b": BROKEN, "other": FINE}, selection=chosen, variables={"tens": "1", "ones": "1"})
    benchmarks = {"b": scoring('"$tens$ones"'), "other": FINE}
    cases = by_case(bench.measure(bench.clear(bench.last, benchmarks, variables={"tens": "5", "ones": "7"})))
    assert (list(cases), values_of(cases["b"], "score")) == (["b"], [27, 27])


def test_cases_that_the_suite_has_lost_stay_visible_and_no_longer_count(nights, bench):
    sized = {"command": '[ "$size" = 1 ]', "matrix": {"size": [1, 2]}}
    first = nights.real({"sized": sized, "gone": FINE})
    run = again(nights, first, {"sized": {**sized, "matrix": {"size": [1]}}})
    assert nights.query('SELECT "case", status, standing FROM nightbench.cases ORDER BY 1') == [
        ("gone", "passed", False),
        ("sized[size=1]", "passed", True),
        ("sized[size=2]", "broken", False),
    ]
    assert "2 cases that the suite has lost: sized[size=2] on rig (broken); gone on rig (passed)" in said(run)
    assert "stayed passed" not in said(run)
    exported = run_from(json.loads(json.dumps(document_of(run.record(read_outcome(run.folder))))))
    assert (exported.status, exported.outcome.headline()) == ("passed", "1 passed")


def test_work_that_still_runs_is_stopped_also_on_a_target_that_is_gone(bench, monkeypatch):
    sleeper = Sleeper()
    run = bench.open({"b": {"command": str(sleeper)}})
    bench.watch_until(run, bench.submit(run), sleeper.processes)
    later = time.time() + 120
    run = bench.clear(run, {"b": FINE}, targets={"new": bench.target}, deadline="1m")
    assert sleeper.processes() == []
    (standing,) = bench.aggregate(run).standing()
    assert (standing.target, standing.status) == ("new", "broken")
    assert "If the DAG has no tasks for this target yet" in standing.reason
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: later)
        bench.submit(run, target="new")
    assert read_rounds(run.folder, "new")[0].deadline == later + 60
    outcome = bench.measure(run)
    assert [(e.target, e.reason_code) for e in outcome.executions] == [("rig", "cancelled"), ("new", None)]
    assert outcome.passed()


def test_a_mended_target_is_used_and_a_new_case_that_was_never_submitted_is_broken(bench):
    (bench.folder / "a file").touch()
    bench.run({"b": FINE}, targets={"rig": local_target(bench.folder / "a file")})
    run = bench.clear(bench.last, {"b": FINE, "new": FINE})
    assert attempts(bench.aggregate(run)) == {"b": ["workdir"], "new": ["cancelled"]}
    for _ in range(2):
        run = bench.clear(run)
        assert attempts(bench.measure(run)) == {"b": ["workdir", "passed"], "new": ["passed"]}


def test_earlier_attempts_keep_their_reader_and_limits_and_follow_a_unit(nights, bench, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_ALLURE", "/bin/false")
    first = nights.real({"unit": scoring(5000, unit="ms", max=1), "tightened": scoring(5, min=1)})
    as_json = {"command": "echo '{\"score\": 2}'", "results": {"format": "json"}}
    run = again(
        nights, first, {"unit": scoring(2, unit="s", max=3) | as_json, "tightened": scoring(5, min=9)}
    )
    stored = (
        "SELECT attempt, value, unit FROM nightbench.results WHERE \"case\" = 'unit' AND metric = 'score'"
    )
    assert sorted(nights.query(stored)) == [(1, 5, "s"), (2, 2, "s")]
    run = run.correct(load_suite(run.info.origin), ["results"])  # as `aggregate` does
    assert attempts(read_again(run)) == {"unit": ["limit", "passed"], "tightened": ["passed"]}
    assert "stayed passed without being measured again: tightened on rig" in said(run)
    assert list(reachable(run, "rig")) == [("", "unit")]

    outcome, _ = reread(lambda: contextlib.nullcontext(nights.connection), run, None)
    assert attempts(outcome) == {"unit": ["limit", "passed"], "tightened": ["limit"]}
    assert outcome.executions[0].reason == "score is 5000 ms, above the maximum of 1 ms"


def test_a_regression_keeps_its_finding_while_it_lasts_and_loses_it_when_mended(nights):
    nights.seed(measured(100))
    run = nights.real({"bench": scoring(80)})
    nights.confirm(run)
    found = nights.findings()
    assert [row[1:] for row in found] == [("regression", "open")]
    run = again(nights, run)
    assert nights.findings() == found
    run = again(nights, run, {"bench": scoring(100)})
    assert nights.findings() == []
    stored = "SELECT attempt, reason_code FROM nightbench.cases WHERE run_id = %s AND purpose = 'measure'"
    expected = [(1, "regression"), (4, "regression"), (7, None)]
    assert sorted(nights.query(stored, run.info.run_id)) == expected
    in_folder = read_outcome(run.folder).executions
    assert [(e.attempt, e.reason_code) for e in in_folder if e.purpose == "measure"] == expected
    assert nights.query("SELECT status FROM nightbench.runs WHERE run_id = %s", run.info.run_id) == [
        ("passed",)
    ]


def test_a_cancelled_confirmation_does_not_stop_those_after_the_clear(nights, bench):
    nights.seed(measured(100))
    hangs = {**scoring(80), "setup": f'mkdir "$shared/once" || [ -e "$shared/go" ] || {Sleeper()}'}
    run = nights.real({"bench": hangs})
    assert nights.confirm(run, patience_s=0)
    run = bench.clear(run)
    (bench.shared / "go").touch()
    load(run, bench.measure(run), nights.connection)
    nights.confirm(nights.judge(run))
    assert attempts(read_outcome(run.folder))["bench"] == ["regression", "cancelled", "passed", "passed"]


def test_mending_an_old_run_leaves_the_findings_of_later_ones(nights):
    nights.seed(measured(100))
    old = nights.real({"bench": BROKEN})
    nights.confirmed(80)
    found = nights.findings()
    again(nights, old, {"bench": scoring(100)})
    assert (nights.findings(), len(found)) == (found, 1)
    statuses = nights.query("SELECT status FROM nightbench.runs WHERE trigger = 'manual' ORDER BY started_at")
    assert statuses == [("passed",), ("failed",)]


def test_a_run_keeps_its_commit_and_says_that_the_ref_has_moved(bench, repository):
    own = repository.commit("First", score="1")
    benchmarks = {"b": scoring('"$(cat "$NIGHTBENCH_SOURCE/built")"')}
    bench.run(benchmarks, source={"git": "the code", "build": "false"})
    moved = repository.commit("Second", score="2")
    run = bench.clear(bench.last, benchmarks, source={"git": "the code", "build": "cp score built"})
    outcome = bench.measure(run)
    assert [(e.revision, values_of(e, "score")) for e in outcome.executions] == [(own, []), (own, [1])]
    assert f"commit {own[:7]}, although" in said(run)
    assert f"has moved to {moved[:7]}" in said(run)


def test_a_run_whose_samples_were_pruned_keeps_its_summaries_and_gains_attempts(nights, bench):
    sampled = {"command": COUNTED + "sleep 0.2", "telemetry": {"interval": "20ms"}}
    run = nights.real({"sampled": sampled, "b": BROKEN}, retention={"samples": "1d"})
    summary = by_case(read_outcome(run.folder))["sampled"].telemetry
    prune(run.suite.settings, nights.connection, bench.credentials, now=datetime.now(UTC) + timedelta(days=2))
    assert summary
    assert not list(run.folder.local_path.rglob("telemetry.csv.gz"))
    outcome = read_outcome(again(nights, run, {"sampled": sampled, "b": FINE}).folder)
    assert attempts(outcome) == {"sampled": ["passed"], "b": ["exit_code", "passed"]}
    assert by_case(outcome)["sampled"].telemetry == summary


def test_a_run_whose_folder_is_gone_does_not_begin_again_over_its_results(nights, bench):
    request = Request(
        bench.write({"b": FINE}), "owner", datetime.now(UTC), "manual", dag_id="d", dag_run_id="r"
    )
    refuse_without_folder(request, nights.connection)
    run = asyncio.run(prepare(request, RunFolder(bench.folder / "runs"), bench.credentials))
    load(run, bench.aggregate(run), nights.connection)
    run.folder.remove()
    with pytest.raises(NightbenchError, match=f"{run.info.run_id} was pruned or removed"):
        refuse_without_folder(request, nights.connection)


def test_clearing_submit_alone_says_what_has_changed_since_the_snapshot(bench, caplog):
    (bench.folder / "job.sh").write_text("false")
    run = bench.open({"b": {"command": "bash job.sh", "files": ["job.sh"]}})
    warn_of_edits(run)
    assert said(run) == ""
    (bench.folder / "job.sh").write_text("true")
    warn_of_edits(run)
    assert "this has changed since: job.sh. To measure with the present ones, clear the whole run." in said(
        run
    )
    assert said(run) in caplog.text
    assert attempts(bench.measure(run)) == {"b": ["exit_code"]}
    bench.write({"b": {"comand": "true"}})
    warn_of_edits(run)
    assert 'unknown key "comand"' in said(run)
    assert "keeps the run's snapshot" not in said(bench.clear(run, {"b": FINE}))
