"""Gates, backfills and forgotten runs, among a suite's nights."""

from dataclasses import replace

import pytest

from nightbench.report.history import read_history
from nightbench.run.gates import Gate, GateSeries, Terms, Version
from nightbench.store.forgetting import set_forgotten
from tests.pages.nights import MARKUP, Nights
from tests.pages.visitor import link


@pytest.fixture
def suite(newcomer, database):
    return Nights(database, newcomer.runs, "s")


def add_gate(suite, days_ago):
    pairs = [
        replace(suite.measured("b", level), purpose="gate", side=side, pair=1, attempt=attempt)
        for attempt, (side, level) in enumerate((("base", 100), ("head", 80)), 1)
    ]
    run = suite.add(days_ago, pairs, judged=False, trigger="gate", baseline=False, dag_id="nightbench_gate")
    series = GateSeries("rig", "", "b", "tflops", {}, "slower", -0.2, -0.25, -0.15, 12, 100, 80, note=MARKUP)
    terms = Terms(Version("main", revision="a" * 40), Version("fix", revision="b" * 40))
    gate = Gate("slower", (series,), 1, "s", run.info.run_id, terms, 90.0)
    with suite.connection, suite.connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO nightbench_data.gates VALUES (%s, %s)", (gate.run_id, gate.to_json().decode())
        )
    return f"/runs/{gate.run_id}"


def test_a_gates_page_has_its_verdict_and_leads_to_its_pairs(newcomer, suite):
    page = add_gate(suite, 0)
    text = newcomer.read(page)
    assert "Gate failed: 1 slower Measured fix (bbbbbbbbbb) against main (aaaaaaaaaa), in turn" in text
    assert "slower b rig tflops 100 80 -20.0% -25.0% to -15.0% 12" in text
    assert f"tflops of b: {MARKUP}" in text
    assert "1: gate, base measured 2: gate, head measured" in newcomer.read(link(newcomer.page(page), "b<"))
    assert newcomer.read("/").startswith("No results yet")


def test_a_gate_enters_no_trend_report_or_overview(newcomer, suite, database):
    suite.add(2, [suite.measured("b", 100)])
    add_gate(suite, 1)
    night = suite.add(0, [suite.measured("b", 100)])
    overview = newcomer.read("/")
    add_gate(suite, -0.1)
    assert newcomer.read("/") == overview
    assert newcomer.page("/").count('href="/runs/s-1"') == 0
    assert [len(line["x"]) for line in newcomer.charts(newcomer.series("b"))[0]["lines"]] == [2]
    assert [each.run_id for each in read_history(database, night.info, [], []).builds] == ["s-2", "s-0"]


def test_a_backfill_is_the_last_run_only_until_there_is_a_night(newcomer, suite):
    suite.add(0, [suite.measured("b", 100)], judged=False, trigger="backfill", dag_id=None, build="v2")
    assert "build v2" in newcomer.read("/")
    suite.add(3, [suite.broken("b", "exit_code", "it crashed")])
    assert newcomer.read("/").startswith("1 broken case , 1 suite not running")


def test_a_forgotten_night_was_not_missed(newcomer, suite, database):
    suite.add(1, [suite.measured("b", 100)])
    suite.add(0, [suite.broken("b", "exit_code", "it crashed")])
    for run_id, expected in (("s-0", "Nothing needs you"), ("s-1", "No results yet")):
        with database:
            set_forgotten(database, [run_id], True)
        assert newcomer.read("/").startswith(expected)


def test_a_trend_names_each_points_tag_or_commit(newcomer, suite):
    suite.add(400, [suite.measured("b", 100)], revision="a" * 40, revision_tag="v1<b>", build="v1<b>")
    suite.add(1, [suite.measured("b", 100)], revision="b" * 40)
    [chart] = newcomer.charts(newcomer.series("b"))
    [line] = chart["lines"]
    assert chart["view"] is None
    assert line["labels"] == ["v1<b>", "bbbbbbb"]
    assert line["notes"] == ["v1<b> · aaaaaaaaaa · not judged", "build 2 · bbbbbbbbbb · not judged"]
    assert "v1<b> aaaaaaaaaa" in newcomer.read(newcomer.series("b")).partition("Commit")[2]
