"""Made-up results, judged through a real Postgres."""

import csv
import dataclasses
import io

import pytest

from nightbench.actions.accepting import accept
from nightbench.errors import NightbenchError
from nightbench.run.executions import Execution, read_outcome
from nightbench.run.findings import read_findings
from nightbench.run.follow_up import read_follow_up
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.suite.cases import Selection
from tests.rigs.nights import cases_of, kinds_of, load_of, measured

pytestmark = pytest.mark.slow


def status_of(nights, run):
    """As the run folder, the view of cases and the view of runs have it."""
    row = next(csv.DictReader(io.StringIO(run.folder.read("cases.csv").decode())))
    stored = nights.query(
        "SELECT c.status, c.reason_code, r.status FROM nightbench.cases c JOIN nightbench.runs r USING (run_id) "
        "WHERE run_id = %s AND standing AND \"case\" = 'bench'",
        run.info.run_id,
    )
    assert (row["status"], row["reason_code"] or None) == stored[0][:2]
    return stored[0]


RED, GREEN = ("failed", "regression", "failed"), ("passed", None, "passed")


def test_a_short_history_is_not_judged_and_says_why(nights):
    run = nights.made_up(measured(100))
    assert nights.query("SELECT state, reason FROM nightbench.series") == [
        ("not judged", "a baseline needs 5 earlier undisturbed runs, and there are 0")
    ]
    assert read_findings(run.folder) == []
    assert not read_follow_up(run.folder).wants_measuring()


def test_a_regression_fails_its_case_every_night_until_it_recovers(nights):
    nights.seed(measured(100), measured(50, "other"))
    first = nights.confirmed(80, measured(50, "other"))
    [finding] = read_findings(first.folder)
    assert finding.title == f"score of bench on rig regressed: {finding.changes[0].size:+.1%}"
    assert finding.changes[0].interval[0] < -0.2 < finding.changes[0].interval[1]
    assert finding.causes[0].startswith("No evidence of a cause")
    assert status_of(nights, first) == RED
    assert f"nightbench accept {finding.id}" in cases_of(first)["bench"].reason
    assert cases_of(first)["other"].status == "passed"

    second = nights.made_up(measured(80), measured(50, "other"))
    assert status_of(nights, second) == RED
    assert [(f.id, f.new, f.first_run) for f in read_findings(second.folder)] == [
        (finding.id, False, first.info.run_id)
    ]

    third = nights.confirmed(100, measured(50, "other"))
    assert status_of(nights, third) == GREEN
    assert kinds_of(third) == [("recovery", True)]
    assert nights.findings() == [(finding.id, "regression", "recovered")]


def test_without_measuring_again_a_regression_is_a_suspect_until_its_third_night(nights):
    nights.seed(measured(100))
    runs = [nights.made_up(measured(level)) for level in (80, 80.2, 79.9)]
    assert [kinds_of(run) for run in runs] == [
        [("suspect", True)],
        [("suspect", False)],
        [("regression", True)],
    ]
    assert [status_of(nights, run) for run in runs] == [GREEN, GREEN, RED]
    assert read_findings(runs[2].folder)[0].first_run == runs[0].info.run_id
    assert [row[1:] for row in nights.findings()] == [("suspect", "ended"), ("regression", "open")]


def test_changes_of_one_night_are_one_finding_largest_first_and_improvements_another(nights):
    nights.seed(measured(100), measured(100, "worse"), measured(100, "better"))
    others = [
        measured(level, case, attempt=n, purpose="confirm" if n > 1 else "measure")
        for case, level in (("worse", 60), ("better", 130))
        for n in (1, 2, 3)
    ]
    run = nights.confirmed(80, *others)
    found = {f.kind: [change.case for change in f.changes] for f in read_findings(run.folder)}
    assert found == {"regression": ["worse", "bench"], "improvement": ["better"]}
    assert cases_of(run)["better"].status == "passed"
    assert nights.query(
        "SELECT series, round(size::numeric, 1)::float FROM nightbench.findings ORDER BY size"
    ) == [
        (2, -0.4),
        (1, 0.3),
    ]


def test_judging_and_loading_again_change_nothing(nights):
    nights.seed(measured(100))
    run = nights.confirmed(80)
    tables = ("findings", "finding_series", "verdicts", "series")
    before = [nights.query(f"SELECT * FROM nightbench.{name}") for name in tables], read_findings(run.folder)
    load(run, read_outcome(run.folder), nights.connection)
    assert status_of(nights, run) == RED
    nights.judge(nights.judge(run))
    assert (
        [nights.query(f"SELECT * FROM nightbench.{name}") for name in tables],
        read_findings(run.folder),
    ) == before


def test_reading_a_run_again_takes_back_a_regression_that_is_no_longer_there(nights):
    nights.seed(measured(100))
    run = nights.confirmed(80)
    corrected = dataclasses.replace(read_outcome(run.folder), executions=(measured(100),))
    load(run, corrected, nights.connection)
    assert judge(run, corrected, nights.connection).regressions == ()
    assert nights.findings() == []
    assert nights.state() == "stable"


def test_judging_an_old_run_again_leaves_what_came_after(nights):
    nights.seed(measured(100))
    first = nights.confirmed(80)
    nights.confirmed(100)
    found = read_findings(first.folder)
    nights.judge(first)
    assert read_findings(first.folder) == found
    assert status_of(nights, first) == RED
    assert nights.findings() == [(found[0].id, "regression", "recovered")]


def test_a_run_that_was_never_judged_costs_the_next_night_nothing(nights):
    nights.seed(measured(100))
    number = read_findings(nights.confirmed(80).folder)[0].id
    nights.made_up(measured(80), judged=False)
    assert status_of(nights, nights.made_up(measured(80))) == RED
    assert nights.findings() == [(number, "regression", "open")]


def test_a_run_that_is_not_loaded_is_not_judged(nights, bench):
    run = bench.open({"bench": {"command": "true"}})
    assert judge(run, read_outcome(nights.made_up(measured(1)).folder), nights.connection) is None


def test_an_accepted_level_is_the_baseline(nights):
    nights.seed(measured(100))
    number = read_findings(nights.confirmed(80).folder)[0].id
    with pytest.raises(NightbenchError, match="the note is empty"):
        accept(nights.connection, number, " ", "ada")
    with pytest.raises(NightbenchError, match=f"there is no finding 99; the open regressions are {number}"):
        accept(nights.connection, 99, "why", "ada")
    with pytest.raises(NightbenchError, match='matches "x\\*"; one is bench'):
        accept(nights.connection, number, "why", "ada", "x*")
    accept(nights.connection, number, "the new mitigation", "ada")
    assert nights.state() == "accepted"
    with pytest.raises(NightbenchError, match="no longer open"):
        accept(nights.connection, number, "again", "ada")

    run = nights.made_up(measured(80))
    assert (status_of(nights, run), kinds_of(run), nights.state()) == (GREEN, [], "stable")
    assert nights.query("SELECT state, note, accepted_by FROM nightbench.findings") == [
        ("accepted", "the new mitigation", "ada")
    ]
    assert read_findings(nights.confirmed(60).folder)[0].changes[0].before == pytest.approx(80, rel=0.01)


def test_a_quarantined_regression_fails_its_case_but_not_the_run(nights):
    nights.seed(measured(100))
    assert status_of(nights, nights.confirmed(80, quarantined=True)) == ("failed", "regression", "passed")


def test_a_case_that_is_outside_a_limit_keeps_that_reason(nights):
    nights.seed(measured(100))
    nights.confirmed(80)
    run = nights.made_up(
        dataclasses.replace(measured(80), status="failed", reason_code="limit", reason="too low")
    )
    assert status_of(nights, run) == ("failed", "limit", "failed")


def test_other_variables_are_not_judged_and_leave_no_trace(nights):
    nights.seed(measured(100))
    run = nights.confirmed(
        10, selection=Selection(variables={"size": "2"}), settings={"variables": {"size": "1"}}
    )
    assert (status_of(nights, run), nights.findings()) == (GREEN, [])
    assert nights.query("SELECT reason FROM nightbench.verdicts") == [
        ("the run has other variables than its baseline",)
    ]
    assert kinds_of(nights.made_up(measured(100))) == []


def test_a_regression_follows_a_change_of_unit(nights):
    nights.seed(measured(1, unit="s", better="lower"))
    nights.confirmed(2, unit="s", better="lower")
    [finding] = read_findings(nights.made_up(measured(2000, unit="ms", better="lower")).folder)
    assert (finding.new, finding.changes[0].before) == (False, pytest.approx(1000, rel=0.02))
    assert kinds_of(nights.confirmed(1000, unit="ms", better="lower")) == [("recovery", True)]


def test_a_finding_outlasts_a_broken_night_and_ends_with_its_case(nights):
    nights.seed(measured(100), measured(5, "other"))
    nights.confirmed(80, measured(5, "other"))
    nights.made_up(Execution("rig", "", "bench", "bench", "broken"), measured(5, "other"))
    assert nights.findings()[0][2] == "open"
    nights.made_up(measured(5, "other"))
    assert nights.findings()[0][2] == "ended"


def test_a_finding_follows_a_renamed_benchmark(nights):
    nights.seed(measured(100))
    number = read_findings(nights.confirmed(80).folder)[0].id
    nights.made_up(measured(80, "renamed"))
    run = nights.made_up(measured(80, "renamed"), benchmarks={"renamed": {"command": "true", "was": "bench"}})
    assert [(f.id, f.changes[0].case) for f in read_findings(run.folder)] == [(number, "renamed")]
    assert nights.findings() == [(number, "regression", "open")]


def test_causes_are_those_of_the_first_night_most_telling_first(nights):
    old, new = ({"kernel": "6.1", "gpus": [{"driver": driver}]} for driver in ("550.1", "560.2"))
    nights.seed(measured(100, telemetry=load_of(0.1), inputs={"command": "a"}), facts=old)
    nights.confirmed(80, facts=new, telemetry=load_of(3), inputs={"command": "b"})
    later = nights.made_up(measured(80, inputs={"command": "b"}), facts={**new, "kernel": "6.2"})
    assert read_findings(later.folder)[0].causes == (
        "The GPU driver is 560.2, against 550.1 in the baseline",
        "Foreign load: other processes used 3.0 CPU cores, against 0.1 in the baseline",
        "The benchmark's command changed",
    )
    [(differences,)] = nights.query(
        "SELECT differences FROM nightbench_data.differences WHERE run_id = %s", later.info.run_id
    )
    assert differences[0] == {"topic": "versions", "text": "The kernel is 6.2, against 6.1 in the baseline"}


def test_neighbouring_slurm_jobs_are_named(nights):
    nights.seed(measured(100))
    run = nights.made_up(measured(100), judged=False)
    nights.query(
        "INSERT INTO nightbench_data.slurm_jobs (cluster, job_id, submit_time, name, job_state, user_name, "
        "slurm_cluster, nodes, start_time, ended) "
        "VALUES ('c', 41, now(), 'theirs', 'RUNNING', 'ci', 'c', '{n1}', now() - interval '1h', false) RETURNING 1"
    )
    job = {"nodes": ["n1"], "job_name": "ours", "job_id": "42", "cluster": "c"}
    run = nights.confirmed(80, details=job, started_at=run.info.started_at, ended_at=run.info.started_at)
    assert read_findings(run.folder)[0].causes == (
        "Other Slurm jobs shared its node: 41 of ci, against 0 in the baseline",
    )


def test_a_disturbed_night_stays_out_of_the_baseline_until_that_is_normal(nights):
    nights.seed(measured(100, telemetry=load_of(0)), nights=4)
    for _ in range(6):
        nights.made_up(measured(100, telemetry=load_of(4)))
    assert nights.query("SELECT disturbed, state FROM nightbench.verdicts ORDER BY started_at") == [
        *[(True, "not judged")] * 4,
        (False, "not judged"),
        (False, "stable"),
    ]


def test_a_slow_host_is_named_with_no_history_and_with_what_sets_it_apart(nights):
    def fleet(slow):
        return [
            measured(
                slow if n == 3 else 100 + n / 10, host=f"h{n}", kind="cpu", telemetry=load_of(8 * (n == 3))
            )
            for n in range(6)
        ] + [measured(10, host="older", kind="another cpu")]

    [finding] = read_findings(nights.made_up(*fleet(70)).folder)
    assert (finding.kind, [c.host for c in finding.changes]) == ("outlier", ["h3"])
    assert finding.changes[0].size == pytest.approx(-0.3, abs=0.01)
    assert finding.causes == ("Foreign load: other processes used 8.0 CPU cores, against 0.0 on its peers",)
    assert kinds_of(nights.made_up(*fleet(70))) == [("outlier", False)]
    nights.made_up(*fleet(100))
    assert nights.findings() == [(finding.id, "outlier", "ended")]


def test_a_slow_gpu_is_named_among_those_of_its_host(nights):
    each = measured(1, kind="4 x card", repeats=1)
    levels = {"cuda:0": 100, "cuda:1": 101, "cuda:2": 60, "cuda:3": 99, "cpu": 1}
    values = tuple(each.values[0]._replace(labels=f'{{"device": "{d}"}}', value=v) for d, v in levels.items())
    [finding] = read_findings(nights.made_up(dataclasses.replace(each, values=values)).folder)
    assert finding.title == "score (device=cuda:2) of bench on rig is out of line with its peers: -40.0%"
