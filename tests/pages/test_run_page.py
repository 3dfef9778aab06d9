"""What the page of a run must not leave out or get wrong."""

import re
from dataclasses import replace

import pytest

from nightbench.report.history import read_history
from nightbench.report.overview import overview_of
from nightbench.run.executions import Outcome, Value
from nightbench.suite.cases import Selection
from tests.pages.nights import Nights
from tests.pages.visitor import link

pytestmark = pytest.mark.slow


@pytest.fixture
def suite(newcomer, database):
    return Nights(database, newcomer.runs, "s")


def test_results_that_no_metric_declares_are_shown_with_a_hint(newcomer, suite):
    def undeclared(n):
        values = (Value(1, "wall_time", "{}", 9.0 + n, "s", "lower"), Value(1, "score", "{}", 700.0 + n))
        return replace(suite.measured("csv", 1, n=str(n)), values=values)

    suite.add(1, [suite.measured("declared", 1), suite.broken("csv", "exit_code", "it crashed")])
    suite.add(0, [suite.measured("declared", 1), undeclared(1), undeclared(2)])
    text = newcomer.read("/runs/s-0")
    assert "csv[n=2] rig passed 702 score not judged" in text
    assert "The results of csv are stored but not judged" in text
    assert [chart["lines"][0]["y"] for chart in newcomer.charts("/runs/s-0")] == [[701, 702]]
    assert newcomer.get(re.findall(r'href="(/series/\d+)', newcomer.page("/runs/s-0"))[-1]).is_success
    assert "stored but not judged" not in newcomer.read("/runs/s-1")
    assert "A case with no judged metric is not compared" in newcomer.read("/compare")


def test_all_that_was_chosen_for_a_run_is_shown(newcomer, suite):
    selection = Selection(("rig",), ("a",), (), "a*", 7, {}, "v2")
    run = suite.add(0, [suite.measured("a", 1)], selection=selection, judged=False)
    said = ["repeats: 7", "ref: v2", "cases: a*", "targets: rig", "benchmarks: a"]
    assert " ".join(said) in newcomer.read("/runs/s-0")
    assert "repeats: 7" in newcomer.read("/runs")
    assert set(said) < set(
        overview_of(run.info, Outcome(), read_history(None, run.info, [], []), [], []).facts
    )


@pytest.mark.parametrize(("unit", "slow"), [("GB/s", 50), ("ms", 200)])
def test_of_two_hosts_the_slow_one_is_worse_and_the_healthy_one_no_better(newcomer, suite, unit, slow):
    suite.add(
        0, [suite.measured("x", level, host=host, unit=unit) for host, level in (("a", 100), ("b", slow))]
    )
    shades = re.findall(r'<tr><th>([^<]*)</th>\s*<td class="heat-([^"]*)', newcomer.page("/runs/s-0"))
    assert shades == [("rig/b", "-3"), ("rig/a", "0")]


def test_a_legend_is_in_the_order_of_its_amounts(newcomer, suite):
    sizes = ["512Ki", "1Mi", "4Mi", "16Mi"]
    suite.add(0, [suite.measured("x", n, n=str(n), size=size) for size in sizes for n in range(1, 6)])
    assert [line["name"] for line in newcomer.charts("/runs/s-0")[0]["lines"]] == [f"size={s}" for s in sizes]


def test_the_charts_can_be_downloaded_and_the_report_is_named_for_its_run(newcomer, suite):
    run = suite.add(0, [suite.measured("a", 1)], judged=False)
    run.folder.write_all({"trend.png": b"\x89PNG\0", "report/index.html": "a page"})
    page = newcomer.page("/runs/s-0")
    trend, report = (newcomer.get(link(page, text)) for text in ("trend.png", "the Allure report"))
    assert (trend.content, trend.headers["content-type"]) == (b"\x89PNG\0", "image/png")
    assert report.headers["content-disposition"] == "attachment; filename*=UTF-8''s-s-0.html"
    assert "sweeps.png" not in page
