"""The page that the real Allure makes, in a real browser."""

import base64
import contextlib
import json
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import psycopg2
import pytest
from playwright.sync_api import expect

from nightbench.report.allure_process import Allure
from nightbench.report.build import build_report
from nightbench.run.executions import Machine, Outcome, Phase
from nightbench.run.findings import Finding, SeriesChange, write_findings
from nightbench.run.remarks import write_remarks
from nightbench.store.migrations import migrate
from tests.report.runs import START, gpu_samples, info_of, measured, run_at, store, unmeasured, with_files
from tests.rigs.postgres import empty_database

pytestmark = pytest.mark.slow

MARKUP = "</script><blink>loud</blink>"


def data_of(report):
    files = re.findall(r'd\("([^"]+)","([^"]*)"\)', Path(report.address).read_text())
    return {name: base64.b64decode(content) for name, content in files}


def tonight(run):
    slower = measured(
        "gemm",
        90,
        91,
        92,
        status="failed",
        reason_code="regression",
        reason=MARKUP,
        inputs={"command": MARKUP},
        phases=(Phase("repeat-1", START.timestamp(), 1, 0),),
        tags=("allure.id=1",),
    )
    files = {"repeat-1.stdout.log": MARKUP.encode() + b"\xff", "telemetry.csv.gz": gpu_samples().to_bytes()}
    return (
        with_files(run, slower, files),
        unmeasured("gemm", purpose="control", attempt=2),
        unmeasured("copy", "unreachable"),
        measured("copy", 5e12, attempt=2, metric=MARKUP, unit="<blink>", tags=("allure.id=1", MARKUP)),
        *(measured("sweep", n, params={"size": f"{n}{MARKUP}"}) for n in (1, 2)),
        unmeasured("burn", reason="CUDA error: unspecified launch failure"),
        unmeasured("shaky", "timeout", quarantined=True),
        unmeasured("big", "requirement", status="skipped"),
    )


@pytest.fixture(scope="module")
def built(allure, postgres, tmp_path_factory):
    """The third of four nights, built twice."""
    run = run_at(tmp_path_factory.mktemp("run") / "a [b] *", info_of(2, dag_id="nightly", build=MARKUP))
    change = SeriesChange(1, "rig", "", "gemm", "tflops", "{}", "TFLOP/s", "higher", 100, 91, -0.09)
    write_findings(run.folder, [Finding("regression", "gemm got slower", "night-2", (change,), (MARKUP,))])
    write_remarks(run.folder, "series", [MARKUP])
    facts = {"gpus": [{"vendor": "nvidia", "model": "H100 = é"}], "os": MARKUP}
    with empty_database(postgres) as url, contextlib.closing(psycopg2.connect(url)) as connection:
        migrate(connection)
        for night in (0, 1, 3):
            store(
                connection, info_of(night), measured("gemm", 100 + night), unmeasured("burn", reason=MARKUP)
            )
        stored = store(connection, run.info, *tonight(run))
        outcome = Outcome(stored.executions, {"key": Machine("rig", "", "gpu01", facts)})
        build_report(run, outcome, connection)
        report = build_report(run, outcome, connection)
    assert report.problems == ()
    return run, report


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 1400, "height": 900}, offline=True) as context:
        context.set_default_timeout(15_000)
        yield context.new_page()


def test_allure_holds_the_standing_cases_and_the_builds_before_this_one(built):
    run, report = built
    data = data_of(report)
    tests = [json.loads(content) for name, content in data.items() if name.startswith("data/test-results/")]
    standing = {test["name"]: test for test in tests if not test["isRetry"]}

    statistic = json.loads(data["widgets/statistic.json"])
    assert [statistic[name] for name in ("total", "passed", "failed", "broken", "skipped")] == [7, 3, 1, 2, 1]
    assert [past["status"] for past in standing["gemm"]["history"]] == ["passed", "passed"]
    assert "<td>-9.5%" in standing["gemm"]["descriptionHtml"]
    assert (standing["gemm"]["retriesCount"], standing["copy"]["retriesCount"]) == (0, 1)
    categories = {
        name: category["name"] for name, test in standing.items() for category in test["categories"]
    }
    assert categories == {
        "gemm": "Regression", "burn": "GPU fault", "shaky (quarantined)": "Quarantined", "big": "Skipped",
    }  # fmt: skip
    metrics = json.loads(data["widgets/metrics.json"])
    [gemm] = [metric for metric in metrics["current"] if metric["title"] == "gemm tflops on rig"]
    assert (gemm["value"], gemm["unit"], gemm["better"]) == (91, "TFLOP/s", "higher")
    assert sorted(build["metrics"][gemm["key"]] for build in metrics["history"]) == [100, 101]
    [copy] = [metric for metric in metrics["current"] if metric["title"].startswith("copy")]
    assert (copy["value"], copy["unit"]) == (5, "e12 <blink>")
    environment = {
        item["name"]: item["values"] for item in json.loads(data["widgets/allure_environment.json"])
    }
    assert (environment["GPU model"], environment["GPU vendor"]) == (["H100 = é"], ["nvidia"])
    assert run.folder.read("trend.png") in data.values()
    assert run.folder.read("sweeps.png") in data.values()


def test_the_page_leads_to_the_evidence_shows_text_as_text_and_asks_for_nothing(built, page):
    address, requests, complaints = Path(built[1].address).as_uri(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: complaints.append(error))
    # A request that the page's policy stops shows only here.
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    app, overview = page.locator("#app"), page.get_by_role("complementary", name="Overview")

    def shows(locator):
        expect(locator.first).to_be_visible(timeout=15_000)
        assert not any(frame.locator("blink").count() for frame in page.frames)

    page.goto(address)
    expect(overview.get_by_text("gemm got slower")).to_be_in_viewport()
    shows(app.get_by_text("shaky (quarantined)"))
    overview.get_by_role("link", name="gemm", exact=True).first.click()
    shows(page.frame_locator("[title=Description]").locator("pre", has_text=MARKUP))
    app.get_by_text("telemetry", exact=True).click()
    shows(app.locator("img[src^='blob:'], img[src^='data:image/svg']"))
    app.get_by_role("button", name="Attachments").click()
    app.get_by_text("repeat-1.stdout.log").click()
    shows(app.get_by_text(MARKUP + "?"))
    overview.get_by_role("link", name="copy;").click()
    app.get_by_text("results.csv", exact=True).click()
    shows(app.locator("td", has_text=MARKUP))
    for place, text in (
        ("metrics", f"copy {MARKUP} on rig"),
        ("charts", "Statuses by build"),
        ("categories", "GPU fault"),
    ):
        page.evaluate("place => { location.hash = place }", place)
        shows(app.get_by_text(text))

    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
    assert complaints == []


def test_on_a_phone_the_overview_makes_way_for_a_case(built, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path(built[1].address).as_uri())
    overview = page.get_by_role("complementary", name="Overview")

    overview.get_by_role("link", name="burn", exact=True).click()

    expect(overview).to_be_hidden()
    expect(page.locator("#app").get_by_text("unspecified launch failure").first).to_be_visible()


def test_the_command_of_another_allure_makes_the_same_report_from_the_same_results(built, allure, tmp_path):
    run, report = built
    shutil.copytree(run.folder.local_path / "allure-results", tmp_path / "results")
    other = ["env", *allure]

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NIGHTBENCH_ALLURE", shlex.join(other))
        with Allure(7) as by_command:
            by_command.begin(tmp_path / "results", tmp_path / "page")
            by_command.finish()

    def shown(page):
        data = data_of(SimpleNamespace(address=page))
        attachments = {
            name: content for name, content in data.items() if name.startswith("data/attachments/")
        }
        # The command reads its files side by side, so the order of cases that began together is left to chance.
        tests = {name: json.loads(data[name]) | {"order": 0} for name in data if "/test-results/" in name}
        return attachments, tests, set(data)

    attachments, tests, names = shown(report.address)
    assert (len(attachments) > 5, len(tests)) == (True, 8)
    assert shown(tmp_path / "page/index.html") == (attachments, tests, names)


def test_allure_counts_all_of_more_results_than_a_pipe_can_name(allure, tmp_path):
    cases = tuple(unmeasured(f"case{number}") for number in range(1600))

    report = build_report(run_at(tmp_path), Outcome(cases), None)

    assert json.loads(data_of(report)["widgets/statistic.json"])["broken"] == 1600


def test_a_run_with_no_cases_has_a_page_that_says_so(allure, tmp_path):
    report = build_report(run_at(tmp_path), Outcome(()), None)

    assert report.problems == ()
    assert "nothing was measured" in Path(report.address).read_text()
