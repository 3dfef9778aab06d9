"""The live view with no Airflow: the states of the tasks are made up."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from nightbench.run.progress import RunningCase
from nightbench.run.record import record_of
from nightbench.store.runs import open_run
from nightbench.telemetry.latest import GpuReading
from tests.pages.nights import MARKUP, Nights
from tests.rigs.progress import ago, publish, tasks_at

pytestmark = pytest.mark.slow

PATH = "/runs/s-0"
PLACE = "e => [e.value, e === document.activeElement, `at ${e.selectionStart}`, e.getBoundingClientRect().y]"
BUSY = {
    "running": (RunningCase("gemm[n=1]", None, "repeat 2 of 3", 400),),
    "left_s": 1800,
    "gpus": {"gpu01": [GpuReading(0, 97, 612, 71, 1980, 40960, "too hot"), GpuReading(1, fault="GPU lost")]},
}


@pytest.fixture
def suite(newcomer, database):
    newcomer.dags.dag_run_tasks = tasks_at("watch", "deferred")
    return Nights(database, newcomer.runs, "s")


@pytest.fixture
def folder(suite, database):
    run = suite.open(0)
    with database:
        open_run(database, record_of(run.info))
    publish(run.folder, BUSY)
    return run.folder


def test_it_shows_progress_the_running_case_the_time_left_and_the_gpus(newcomer, folder):
    said = newcomer.read(PATH)
    assert "Measuring about 30 min left rig 1 of 4 cases done gemm[n=1] repeat 2 of 3, 7 min so far" in said
    assert "gpu01 GPU 0 too hot 97% 612 W 71 °C 1980 MHz 40.0 GiB GPU 1 GPU lost" in said
    assert newcomer.get(f"{PATH}/live", headers={"dags": "another"}).status_code == 404


def test_old_readings_are_not_shown_as_progress(newcomer, folder):
    publish(folder, BUSY | {"heard_at": ago(600)})
    newcomer.dags.dag_run_tasks = tasks_at("watch", "deferred", queued_at=ago(900))
    said = newcomer.read(PATH)
    assert ("No news for 10 min" in said, "triggerer" in said) == (True, True)
    assert not any(word in said for word in ("Measuring", "left", "gemm", "97%"))


def test_a_targets_words_stay_text_and_need_the_right_to_read_logs(newcomer, folder):
    named = {"host": MARKUP, "running": (RunningCase(MARKUP),), "gpus": {MARKUP: [GpuReading(0, 97)]}}
    publish(folder, named | {"waiting": f"private {MARKUP}"}, {"host": "b", "ended": True, "lost": "private"})
    assert (newcomer.read(PATH).count("private"), MARKUP in newcomer.page(PATH)) == (2, False)
    for path in (PATH, f"{PATH}/live"):
        page = newcomer.page(path, logs="another")
        assert ("private" in page, "2 of 8 cases done" in page, "97%" in page) == (False, True, True)


def test_a_gate_has_only_its_rounds_time_and_may_end_with_no_verdict(newcomer, suite, database):
    run = suite.open(0, trigger="gate")
    with database:
        open_run(database, record_of(run.info))
    publish(run.folder, BUSY)
    assert "about 30 min left in this round" in newcomer.read(PATH)
    newcomer.dags.dag_run_tasks = tasks_at("watch", "failed", has_ended=True)
    assert "It has no verdict, and none of its tasks will start" in newcomer.read(PATH)


class Browsing:
    """A page whose requests the visitor answers, and whose clock moves only when it is told to."""

    def __init__(self, page, visitor):
        self.page, self.status, self.looks = page, None, 0
        self._visitor = visitor
        page.route("**/*", self._answer)
        page.clock.install()
        page.goto(f"http://127.0.0.1{PATH}")

    def _answer(self, route):
        self.looks += route.request.url.endswith("/live")
        response = self._visitor.get(route.request.url)
        route.fulfill(
            status=self.status or response.status_code, headers=dict(response.headers), body=response.content
        )

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text, use_inner_text=True)

    def sees_next(self, text):
        self.page.clock.fast_forward(3000)
        self.sees(text)


def test_it_refreshes_until_the_report_and_keeps_the_readers_place(chromium, newcomer, suite):
    run = suite.add(0, [suite.measured("a", 100, n=str(n)) for n in range(30)])
    publish(run.folder, BUSY)
    with chromium.new_page(viewport={"width": 900, "height": 500}) as page:
        browsing, field = Browsing(page, newcomer), page.get_by_label("Filter")
        field.fill("half a wo")
        field.press("ArrowLeft")
        before = pytest.approx(field.evaluate(PLACE), abs=2)  # scrolling goes by whole pixels
        assert page.evaluate("window.isFirstLoad = true, scrollY") > 0

        browsing.status = 503
        browsing.sees_next("Airflow does not answer")
        browsing.status = None
        publish(run.folder, BUSY | {"done": 3})
        browsing.sees_next("3 of 4 cases done")
        assert (field.evaluate(PLACE), page.evaluate("window.isFirstLoad")) == (before, True)

        newcomer.dags.dag_run_tasks = tasks_at("report")
        with page.expect_event("load"):
            browsing.sees_next("Making the report")
        assert (field.evaluate(PLACE), page.evaluate("window.isFirstLoad")) == (before, None)

        run.folder.write("summary.md", "")
        newcomer.dags.dag_run_tasks = replace(tasks_at("report", "success"), has_ended=True)
        with page.expect_event("load"):
            browsing.sees_next("summary.md")
        looks = browsing.looks
        page.clock.run_for(60_000)
        assert (page.locator(".live").count(), browsing.looks) == (0, looks)


def test_it_says_so_when_the_login_has_ended(chromium, newcomer, folder):
    with chromium.new_page() as page:
        browsing = Browsing(page, newcomer)
        browsing.status = 401
        browsing.sees_next("This page has stopped following the run")


@pytest.mark.parametrize(
    ("tasks", "offered"),
    [
        (tasks_at("watch", "deferred"), ["Stop this run"]),
        (tasks_at("aggregate"), []),
        (tasks_at("judge", "failed", has_ended=True), ["Run failed and broken cases again"]),
    ],
)
def test_a_running_run_has_only_the_button_that_would_work(newcomer, folder, tasks, offered):
    newcomer.dags.dag_run_tasks = tasks
    said = newcomer.read(PATH)
    assert [
        each for each in ("Stop this run", "Run failed and broken cases again") if each in said
    ] == offered
