"""`nightbench forget`, on made-up results in real run folders and a real Postgres."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from nightbench.report.history import read_history
from nightbench.run.executions import read_outcome
from nightbench.steps.judging.explaining import ordered
from nightbench.steps.load import load
from nightbench.store import findings
from nightbench.suite.cases import Selection
from tests.pages.visitor import Visitor
from tests.rigs.nights import Nights, measured
from tests.rigs.postgres import empty_database
from tests.upgrades.views import rows_of, view_names

pytestmark = pytest.mark.slow

OPEN = "SELECT first_run_id FROM nightbench.findings WHERE kind = 'regression' AND state = 'open'"


@pytest.fixture
def nights(nights):
    nights.seed(measured(100))
    nights.made_up(measured(100))
    return nights


def everything(nights):
    connection = nights.connection
    return {
        view: sorted(json.dumps(row, sort_keys=True) for row in rows_of(connection, view))
        for view in view_names(connection)
    }


@pytest.fixture
def forgotten(nights, nightbench):
    """Forgets runs. When the test is over it brings them back, and all must be as it was."""
    given = []

    def forget(*arguments):
        given.append((arguments, everything(nights)))
        code, out, said = nightbench("forget", *arguments)
        assert code == 0, said
        return out

    yield forget
    for arguments, before in reversed(given):
        assert nightbench("forget", *arguments, "--undo")[0] == 0
        assert everything(nights) == before


def history_file(bench, level, days):
    times = (datetime.now(UTC) - timedelta(days=day, hours=12) for day in days)
    rows = (f"{at:%Y-%m-%dT%H:%M},bench,rig,{level + n % 3}\n" for n, at in enumerate(times))
    path = bench.folder / "old.csv"
    path.write_text("time,benchmark,target,score\n" + "".join(rows))
    return path


def test_the_latest_run_takes_its_finding_along(nights, forgotten, database_url, tmp_path):
    bad = nights.confirmed(50).info.run_id
    [(number, *_)] = nights.findings()
    with nights.connection:
        findings.mark_told(nights.connection, number, "regression", "chat")
        causes = ordered(findings.regression(nights.connection, number).causes, None, "It is abc")
        findings.record_bisection(
            nights.connection, number, {"commits": ["abc"], "text": "It is abc"}, causes, None
        )
    later = nights.confirmed(50).info.run_id

    assert f"No longer open: {number}  suite: " in forgotten(bad, later)
    assert (nights.findings(), nights.state()) == ([], "stable")
    assert nights.query("SELECT min(value) > 90 FROM nightbench.points") == [(True,)]
    assert nights.query("SELECT DISTINCT trended FROM nightbench.results WHERE run_id = %s", bad) == [
        (False,)
    ]
    with Visitor(database_url, tmp_path / "runs") as visitor:
        assert visitor.read("/").startswith("Nothing needs you")
        assert f"nightbench forget {bad} --undo" in visitor.read(f"/runs/{bad}")
        assert "(forgotten)" in visitor.read(visitor.case(bad, "bench"))
        assert visitor.read("/runs").count("forgotten") == 2


def test_a_regression_that_the_run_had_closed_is_open_again(nights, forgotten):
    first = nights.confirmed(50).info.run_id
    lucky = nights.confirmed(100).info.run_id
    assert nights.findings() == [(1, "regression", "recovered")]
    assert "Now open: 1  " in forgotten(lucky)
    assert (nights.query(OPEN), nights.state()) == ([(first,)], "regressed")


def test_later_runs_are_judged_without_it(nights, forgotten):
    first, second = (nights.confirmed(level).info.run_id for level in (20, 50))
    forgotten(first)
    assert nights.query(OPEN) == [(second,)]
    assert nights.query("SELECT round(size::numeric, 1)::float FROM nightbench.series") == [(-0.5,)]


def test_an_accepted_level_stays_accepted_without_its_first_run(nights, nightbench, forgotten):
    first, second = (nights.confirmed(50).info.run_id for _ in range(2))
    nightbench("accept", 1, "--note", "meant")
    nights.made_up(measured(50))
    forgotten(first)
    found = nights.query("SELECT first_run_id, state, note FROM nightbench.findings")
    assert found == [(second, "accepted", "meant")]


def test_an_acceptance_that_turned_its_run_green_survives(nights, nightbench, forgotten):
    quiet = nights.made_up(measured(100)).info.run_id
    red = nights.confirmed(50)
    nightbench("accept", 1, "--note", "meant")
    nights.judge(red)
    forgotten(quiet)
    assert nights.query("SELECT DISTINCT status FROM nightbench.runs") == [("passed",)]
    assert nights.findings() == [(1, "regression", "accepted")]


def test_an_acceptance_of_nothing_but_the_run_goes_with_it(nights, nightbench):
    bad = nights.confirmed(50).info.run_id
    nightbench("accept", 1, "--note", "a mistake")
    nightbench("forget", bad)
    real = nights.confirmed(50).info.run_id
    assert nights.query(OPEN) == [(real,)]


def test_an_experiment_is_forgotten_alone(nights, forgotten):
    settings = {"variables": {"a": "1"}}
    tried = nights.confirmed(50, selection=Selection(variables={"a": "2"}), settings=settings).info.run_id
    nights.confirmed(50)
    assert "again" not in forgotten(tried)
    assert nights.query("SELECT count(*) FROM nightbench.points WHERE NOT baseline") == [(0,)]


def test_it_stays_forgotten_when_it_is_loaded_judged_exported_or_imported(
    nights, nightbench, bench, monkeypatch, postgres
):
    bad = nights.confirmed(50, unit="s")
    nightbench("forget", bad.info.run_id)
    before = everything(nights)
    load(bad, read_outcome(bad.folder), nights.connection)
    nights.judge(bad)
    assert nightbench("import", bad.folder.url)[0] == 0
    assert everything(nights) == before
    assert read_history(nights.connection, bad.info, [], []).absent.endswith("it is forgotten.")

    nightbench("export", "--out", bench.folder / "all.csv")
    with empty_database(postgres) as url, monkeypatch.context() as elsewhere:
        elsewhere.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", url)
        nightbench("import", bench.folder / "all.csv")
        assert nightbench("forget")[1].split()[0] == bad.info.run_id

    nights.made_up(measured(100_000, unit="ms"))
    nightbench("forget", bad.info.run_id, "--undo")
    assert nights.query("SELECT value FROM nightbench.points WHERE run_id = %s", bad.info.run_id) == [
        (50_000,)
    ]


def test_a_whole_import_is_named_by_one_of_its_runs(database, nightbench, bench):
    nights, imported = Nights(bench, database), ("--suite", "suite", "--set", "better=higher")
    nightbench("import", history_file(bench, 100, range(60, 40, -1)), *imported)
    nightbench("import", history_file(bench, 200, range(40, 0, -1)), *imported)
    [(one,)] = nights.query("SELECT run_id FROM nightbench.points WHERE value > 150 LIMIT 1")
    hint = ("forget", one, "--whole-import")
    night = nights.confirmed(100).info.run_id
    before = everything(nights)
    assert nights.query(OPEN) == [(night,)]

    assert "Would forget 40 runs" in nightbench(*hint, "--dry-run")[1]
    assert everything(nights) == before
    assert "Forgot 40 runs" in nightbench(*hint)[1]
    assert (nights.findings(), nights.state()) == ([], "stable")
    assert nights.query("SELECT status FROM nightbench.runs WHERE run_id = %s", night) == [("passed",)]
    assert (
        "Brought back 40 runs" in nightbench("forget", "--suite", "suite", "--trigger", "import", "--undo")[1]
    )
    assert everything(nights) == before


def test_an_import_that_no_run_has_seen_changes_no_verdict_and_can_be_corrected(nights, nightbench, bench):
    days, file = range(50, 40, -1), history_file(bench, 9000, range(50, 40, -1))
    nightbench("import", file, "--suite", "suite")
    until = f"{datetime.now(UTC) - timedelta(days=30):%Y-%m-%d}"
    assert "again" not in nightbench("forget", "--suite", "suite", "--until", until)[1]
    nightbench("import", file, "--suite", "suite")
    counted = "SELECT count(*), max(value) < 200 FROM nightbench.points"
    assert nights.query(counted) == [(21, True)]
    file.write_text(file.read_text().replace(",900", ",10"))
    for _ in range(2):
        nightbench("import", file, "--suite", "suite", "--corrected")
        assert nights.query(counted) == [(21 + len(days), True)]


def test_a_wrong_choice_changes_nothing(nights, nightbench):
    before = everything(nights)
    for arguments, message in {
        ("suite-1", "nope'; --"): 'no run "nope\'; --"',
        ("--suite", "suite"): "--suite goes with",
        ("--trigger", "import"): "--suite goes with",
        ("suite-1", "--suite", "suite"): "not both",
        ("--undo",): "no run was given",
        ("--suite", "other", "--trigger", "import"): "no stored run matches",
    }.items():
        code, _, said = nightbench("forget", *arguments)
        assert (code, message in said) == (2, True), said
    assert nightbench("forget", "suite-1", "--undo")[:2] == (0, "1 run stayed as before: not forgotten.\n")
    assert everything(nights) == before
