import json
import os
import re
import subprocess
import sys
import uuid
from dataclasses import replace
from datetime import timedelta
from xml.etree import ElementTree

import psutil
import pytest
from markdown_it import MarkdownIt

from nightbench import tools
from nightbench.report.build import build_report
from nightbench.report.junit import junit_xml
from nightbench.run.executions import Outcome
from nightbench.run.remarks import write_remarks
from nightbench.run.tables import write_outcome
from tests.report.runs import START, allure_results, info_of, measured, run_at, unmeasured, with_files

MARKUP = "<img src=x> [a](http://x.invalid) *b* _c_ `d` | \\| &amp; ]]>"


def test_without_node_everything_else_is_made_in_an_object_store(without_allure):
    run = run_at(f"memory://runs/{uuid.uuid4()}")
    run.folder.write_all(
        {"report/index.html": "stale", "allure-results/x-result.json": "{}", "sweeps.png": ""}
    )
    each = with_files(run, measured("gemm", 612.5), {"setup.log": b"ready"})

    report = build_report(run, Outcome((each,)), None)

    assert report.address == run.folder.address("summary.md")
    assert "install Node.js 20.19" in report.problems[0]
    assert {"trend.png", "junit.xml"} < set(run.folder.names())
    assert not run.folder.exists("report/index.html")
    assert not run.folder.exists("sweeps.png")
    summary = run.folder.read("summary.md").decode()
    assert "612.5 TFLOP/s" in summary
    assert "this run alone" in summary
    [result] = allure_results(run)
    assert run.folder.read(f"allure-results/{result['attachments'][-1]['source']}") == b"ready"


@pytest.mark.parametrize(
    ("command", "said"),
    [("false", "ended with code 1"), ("true", "made no report"), ("nil", "cannot be run")],
)
def test_an_allure_that_does_not_work_is_a_problem_and_no_error(tmp_path, monkeypatch, command, said):
    monkeypatch.setenv("NIGHTBENCH_ALLURE", command)

    report = build_report(run_at(tmp_path), Outcome(()), None)

    assert said in report.problems[0]
    assert "nothing was measured" in (tmp_path / "summary.md").read_text()


def test_a_report_that_fails_early_leaves_no_allure_running(tmp_path, allure, monkeypatch):
    waiting, before = [], set(psutil.Process().children())

    def fail(_folder):
        waiting.extend(set(psutil.Process().children()) - before)
        raise ConnectionError

    monkeypatch.setattr("nightbench.report.build.read_findings", fail)
    started = (
        [False] if tools.is_own_allure(allure) else []
    )  # another starts only when its results are written

    with pytest.raises(ConnectionError):
        build_report(run_at(tmp_path), Outcome(()), None)

    assert [each.is_running() for each in waiting] == started


def test_what_proved_a_regression_has_not_passed(tmp_path, without_allure):
    run = run_at(tmp_path)
    executions = (
        measured("gemm", 5).with_status("failed", "regression", "tflops regressed"),
        measured("gemm", 5, attempt=2, purpose="confirm"),
        measured("gemm", 9, attempt=3, purpose="control", side="base", pair=1),
        measured("gemm", 5, attempt=4, purpose="control", side="head", pair=1),
    )

    build_report(run, Outcome(executions), None)

    [result] = allure_results(run)
    assert re.findall(r"\): (\w+);", result["descriptionHtml"]) == ["regressed", "measured", "regressed"]


def test_the_last_attempt_stands_though_it_never_started(tmp_path, without_allure):
    run, later = run_at(tmp_path), START + timedelta(hours=1)
    executions = (
        unmeasured("gemm", "timeout", started_at=later),
        unmeasured("gemm", "unreachable", attempt=2),
        measured("gemm", 5, attempt=3, purpose="confirm", started_at=later),
        *(measured("gemm", n, attempt=n, purpose="control", side="base", pair=n) for n in (4, 5, 9)),
        unmeasured("tests"),
        unmeasured("tests", case="tests::one", planned_case="tests", attempt=2, status="skipped"),
    )

    build_report(run, Outcome(executions), None)

    skipped, first, second = sorted(allure_results(run), key=lambda result: result["start"])
    assert (skipped["name"], first["testCaseId"]) == ("tests::one", second["testCaseId"])
    assert "unreachable" in second["statusDetails"]["trace"]
    assert "Confirm</b> (attempt 3): measured; tflops 5 TFLOP/s" in second["descriptionHtml"]
    assert "Control</b> (base, 3 executions): measured; tflops 5 TFLOP/s" in second["descriptionHtml"]
    [rule] = [
        rule
        for rule in json.loads(run.folder.read("allure-results/categories.json"))
        if re.fullmatch(rule["traceRegex"], second["statusDetails"]["trace"])
    ]
    assert rule["name"] == "Infrastructure"


def test_text_stays_text_in_the_summary(tmp_path, without_allure):
    run = run_at(tmp_path, info_of(0, build=MARKUP, note="# " + MARKUP))
    write_remarks(run.folder, "series", ["1. a\n\n- " + MARKUP])
    cases = (unmeasured(MARKUP, reason=MARKUP, host=MARKUP), measured(MARKUP, 1, metric=MARKUP, unit="<b>"))

    build_report(run, Outcome(cases), None)

    html = MarkdownIt().enable("table").render((tmp_path / "summary.md").read_text())
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert [image.get("src") for image in page.iter("img")] == ["trend.png"]
    assert not {"a", "em", "b", "ol"} & {element.tag for element in page.iter()}
    assert ["".join(cell.itertext()) for cell in page.iter("td")][:4] == [MARKUP, "rig", MARKUP, "1 <b>"]


def test_junit_counts_standing_cases_and_keeps_any_text():
    executions = (
        unmeasured("a"),
        measured("a", 1, attempt=2),
        measured("b", 1, status="failed", reason_code="limit", reason=MARKUP + "\0\x1b[0m"),
        unmeasured("c"),
        unmeasured("d", quarantined=True),
    )

    root = ElementTree.fromstring(junit_xml(info_of(0), Outcome(executions)))

    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert root.find(".//failure").get("message") == MARKUP + "\ufffd"
    assert root.find(".//skipped").get("message").startswith("quarantined, and broken")


def test_junit_is_red_for_a_run_that_measured_nothing():
    outcome = Outcome((replace(unmeasured("a"), status="skipped"),))

    assert ElementTree.fromstring(junit_xml(info_of(0), outcome)).get("errors") == "1"


@pytest.mark.slow
def test_the_command_takes_an_id_or_a_path_and_explains_a_wrong_one(tmp_path, without_allure):
    def report(run):
        environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW_CONN", "NIGHTBENCH_RUNS"))
        }
        return subprocess.run(
            [sys.executable, "-m", "nightbench", "report", run],
            env=environment | {"NIGHTBENCH_HOME": str(tmp_path)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    run = run_at(tmp_path / "runs/night-0")
    early, wrong = report("runs/night-0"), report("night-9")
    write_outcome(run, Outcome((measured("gemm", 1),)))
    done = report("night-0")

    assert (early.returncode, wrong.returncode, done.returncode) == (2, 2, 0)
    assert "has no results yet" in early.stderr
    assert "is not a run folder" in wrong.stderr
    assert done.stdout.strip() == run.folder.address("summary.md")
    assert "Node.js" in done.stderr
