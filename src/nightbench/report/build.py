"""Makes a run's report. Making it again replaces it, and changes nothing else."""

import itertools
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from psycopg2.extensions import connection as Connection

from nightbench import tools
from nightbench.errors import NightbenchError
from nightbench.report.allure_cases import Cases
from nightbench.report.allure_page import generate_page
from nightbench.report.allure_run import run_files
from nightbench.report.attachments import Attachment
from nightbench.report.figures import Chart
from nightbench.report.history import read_history
from nightbench.report.identity import page_of
from nightbench.report.junit import junit_xml
from nightbench.report.overview import Overview, overview_of
from nightbench.report.rendering import render
from nightbench.report.sweeps import draw_sweeps, find_sweeps
from nightbench.report.trend import draw_trend
from nightbench.run.executions import Outcome
from nightbench.run.findings import read_findings
from nightbench.run.record import Run
from nightbench.run.remarks import read_remarks

PAGE_FILE = "report/index.html"
SUMMARY_FILE = "summary.md"
JUNIT_FILE = "junit.xml"
TREND_FILE = "trend.png"
SWEEPS_FILE = "sweeps.png"
RESULTS_FOLDER = "allure-results"
# In base64, and with Allure's own 4 MB, this makes a page of about 27 MB.
_DATA_BYTES = 17_000_000


@dataclass(frozen=True)
class Report:
    address: str
    """Of the Allure report, or else of the summary."""
    problems: tuple[str, ...] = ()
    """What is missing from it, and the remedy."""


def build_report(run: Run, outcome: Outcome, connection: Connection | None) -> Report:
    folder, info = run.folder, run.info
    findings = read_findings(folder)
    history = read_history(connection, info, outcome.standing(), findings)
    overview = overview_of(info, outcome, history, findings, read_remarks(folder))
    charts = {TREND_FILE: draw_trend(info.suite, history)}
    if sweeps := find_sweeps(history.series):
        charts[SWEEPS_FILE] = draw_sweeps(info.suite, sweeps)
    else:
        folder.remove(SWEEPS_FILE)
    summary = render("summary.md", overview=overview, charts=charts)
    folder.write_all(
        {SUMMARY_FILE: summary, JUNIT_FILE: junit_xml(info, outcome)}
        | {name: c.png for name, c in charts.items()}
    )
    missing = _build_allure(run, outcome, overview, charts)
    problems = tuple(filter(None, [history.fault, missing]))
    return Report(folder.address(SUMMARY_FILE if missing else PAGE_FILE), problems)


def _build_allure(run: Run, outcome: Outcome, overview: Overview, charts: Mapping[str, Chart]) -> str | None:
    """Returns why there is no page, if there is none."""
    with tempfile.TemporaryDirectory(prefix="nightbench-report-") as scratch:
        results = Path(scratch, RESULTS_FOLDER)
        results.mkdir()
        made = {}
        attached = [Attachment(name, "image/png", chart.png) for name, chart in charts.items()]
        general = list(run_files(outcome, overview, attached))
        # The page holds the charts and the history twice.
        room_bytes = _DATA_BYTES - 2 * sum(len(content) for _, content in general)
        for name, content in itertools.chain(general, Cases(run.folder, outcome, overview).files(room_bytes)):
            made[f"{RESULTS_FOLDER}/{name}"] = results / name
            (results / name).write_bytes(content)
        missing = None
        try:
            lead = render(
                "lead.html",
                overview=overview,
                charts=charts,
                standing={each.place: each for each in outcome.standing()},
                page_of=partial(page_of, run.info.run_id),
            )
            made[PAGE_FILE] = generate_page(_allure(), results, Path(scratch, "page"), outcome.counts(), lead)
        except NightbenchError as error:
            missing = (
                f"There is no Allure report, only the charts and the summary. {str(error).rstrip('.')}. "
                f"To try again, run `nightbench report {run.folder.url}`."
            )
            # An earlier page would pass for this one.
            run.folder.remove(PAGE_FILE)
        run.folder.remove(RESULTS_FOLDER)
        run.folder.take(made)
    return missing


def _allure() -> list[str]:
    if command := tools.allure_command():
        return command
    raise NightbenchError(
        "Node.js or Allure 3 is missing: install Node.js 20.19 or later, then "
        f"`npm install --global allure@{tools.ALLURE_VERSION}`, or add `--install` below to fetch both"
    )
