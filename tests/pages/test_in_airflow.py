"""The plugin in the real Airflow, in a real browser."""

import contextlib
import os
import re
import subprocess
import sys

import psycopg2
import pytest
from playwright.sync_api import expect

from nightbench.locations import shipped
from tests.pages.nights import MARKUP, fleet_suite, gpu_suite
from tests.pages.visitor import CASE, SERIES, first
from tests.rigs.dags import SuiteDag
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dag_run(stack):
    """A real run, which goes on while the tests before its own look at the made-up suites."""
    benchmark = {
        "command": 'echo "$name"; ' + SCORE.format(7),
        "matrix": {"name": [MARKUP]},
        "metrics": {"score": {"better": "higher"}},
    }
    return SuiteDag(stack, "paged", {"echo": benchmark}).trigger()


@pytest.fixture(scope="module", autouse=True)
def _suites(stack, dag_run):
    with contextlib.closing(psycopg2.connect(stack.database_url)) as connection:
        gpu_suite(connection, stack.environment()["NIGHTBENCH_RUNS"], "paged_gpus")
        fleet_suite(connection, stack.environment()["NIGHTBENCH_RUNS"], "paged_fleet")


def place_of(plot, line, at):
    """Where a point is drawn, inside the plot's own area."""
    return plot.evaluate(
        """({plot: u}, [line, at]) =>
            ({x: u.valToPos(u.data[0].at(at), "x"), y: u.valToPos(u.data[line].at(at), "y")})""",
        [line, at],
    )


def test_from_the_navigation_to_a_trend_and_its_case_with_the_view_in_the_address(page, stack):
    page.goto(stack.url)
    page.get_by_role("link", name="Benchmarks").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_contain_text("regression")
    frame.locator("article", has_text="The GPU driver is 575.51").get_by_role("link", name="Trend").click()
    frame.get_by_role("link", name="hpc", exact=True).click()
    expect(page).to_have_url(re.compile(r"/plugin/benchmarks/nightbench/series/\d+\?overlay=\d+$"))

    plot, area = frame.locator(".plot:has(canvas)"), frame.locator(".u-over")
    area.drag_to(area, source_position=place_of(plot, 1, 6), target_position=place_of(plot, 1, -1), steps=3)
    expect(page).to_have_url(re.compile(r"overlay=\d+&start=[\d.]+&end=[\d.]+$"))
    shown_days = "({plot: u}) => Math.round((u.scales.x.max - u.scales.x.min) / 86400)"
    assert plot.evaluate(shown_days) == 7
    page.reload()
    assert plot.evaluate(shown_days) == 7
    low, high = plot.evaluate("({plot: u}) => [u.scales.y.min, u.scales.y.max]")
    assert 350 < low < 400 < 500 < high < 550

    area.hover(position=place_of(plot, 1, 10))
    expect(frame.locator(".tip")).to_contain_text("driver 570.86 → 575.51")
    area.click(position=place_of(plot, 1, 10))
    case = first(stack.database_url, CASE, "paged_gpus-3", "train", "rig")
    expect(page).to_have_url(f"{stack.url}/plugin/benchmarks/nightbench/cases/{case}")

    frame.get_by_role("button", name="GPU 0").click()
    expect(page).to_have_url(re.compile(r"\?hide=0$"))
    assert plot.first.evaluate("({plot: u}) => u.series.slice(1).map((each) => each.show)") == [False, True]

    body = frame.locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(22, 28, 43)")


def test_every_page_draws_on_a_phone_and_keeps_names_as_text(page, stack):
    odd = first(stack.database_url, "SELECT max(series_id) FROM nightbench.points WHERE metric = %s", MARKUP)
    charts = {
        "": 0,
        "series": 0,
        "runs": 0,
        f"series/{first(stack.database_url, SERIES, 'copy', 'rack')}?overlay=all": 1,
        "runs/paged_gpus-0": 2,
        "runs/paged_fleet-0": 0,
        f"cases/{first(stack.database_url, CASE, 'paged_gpus-0', 'train', 'rig')}": 4,
        f"cases/{first(stack.database_url, CASE, 'paged_gpus-0', 'loud', 'rig')}": 0,
        f"series/{odd}": 1,
    }
    page.set_viewport_size({"width": 380, "height": 800})
    for path, count in charts.items():
        assert page.goto(f"{stack.url}/nightbench/{path}").ok
        expect(page.locator("canvas")).to_have_count(count)
        assert page.evaluate("document.documentElement.scrollWidth") == 380, path
        assert page.locator("#loud").count() == 0
    page.locator(".u-over").hover(position=place_of(page.locator(".plot"), 1, 5))
    expect(page.locator(".tip")).to_contain_text(MARKUP)


def test_a_task_links_to_the_report_tab_and_allure_runs_away_from_the_session(page, stack, dag_run, allure):
    assert dag_run.await_end() == "success"
    for task in dag_run.states():
        assert (
            "Benchmark results"
            in dag_run.api.get(f"{dag_run.path}/taskInstances/{task}/links")["extra_links"]
        )
    run_url = f"{stack.url}/dags/paged/runs/{dag_run.id}"
    page.goto(f"{run_url}/tasks/report/details")
    page.get_by_role("link", name="Benchmark results").click()
    expect(page.get_by_role("link", name="Report", exact=True)).to_be_visible()
    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_text("paged, build 1 passed")
    frame.locator("#case-table a").first.click()
    expect(frame.locator("pre.log")).to_have_text(MARKUP)
    frame.get_by_role("link", name="paged, build 1").click()
    frame.get_by_role("link", name="Allure report", exact=True).click()
    expect(frame.locator("#app")).to_contain_text("paged, build 1")
    reach = "() => { try { return parent.document.title } catch (error) { return `${window.origin} ${error.name}` } }"
    assert frame.locator("#app").evaluate(reach) == "null SecurityError"

    page.goto(f"{run_url}/plugin/nightbench-report")
    frame.get_by_role("link", name="Its tasks").click()
    expect(page).to_have_url(run_url)
    expect(page.locator("iframe")).to_have_count(0)

    links = dag_run.api.get(f"{dag_run.path}/taskInstances/report/links")["extra_links"]
    page.goto(stack.url + links["Allure report"])
    expect(page.locator("#app")).to_contain_text("paged, build 1")
    assert page.evaluate("window.origin") == "null"


def test_loading_the_plugin_imports_nothing_more(tmp_path):
    program = (
        "import runpy, sys, airflow.sdk.plugins_manager; before = set(sys.modules); "
        "runpy.run_path(sys.argv[1])['NightbenchPlugin'](); print(sorted(set(sys.modules) - before - {'pkgutil'}))"
    )
    command = [sys.executable, "-c", program, shipped() / "plugins/nightbench_pages.py"]
    done = subprocess.run(
        command, env={**os.environ, "AIRFLOW_HOME": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1:] == ["[]"], done.stderr
