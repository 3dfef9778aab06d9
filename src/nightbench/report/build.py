"""Makes a run's report. Making it again replaces it, and changes nothing else."""

import itertools
import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from psycopg2.extensions import connection as Connection

from nightbench.errors import NightbenchError
from nightbench.presentation.capacity import points_of
from nightbench.report.allure_cases import Cases
from nightbench.report.allure_page import generate_page
from nightbench.report.allure_process import Allure
from nightbench.report.allure_run import run_files
from nightbench.report.attachments import Attachment
from nightbench.report.history import read_history
from nightbench.report.identity import page_of
from nightbench.report.junit import junit_xml
from nightbench.report.overview import Overview, overview_of
from nightbench.report.rendering import render
from nightbench.run.executions import Outcome
from nightbench.run.findings import read_findings
from nightbench.run.record import Run
from nightbench.run.remarks import read_remarks

if TYPE_CHECKING:
    from nightbench.report.figures import Chart

PAGE_FILE = "report/index.html"
SUMMARY_FILE = "summary.md"
JUNIT_FILE = "junit.xml"
TREND_FILE = "trend.png"
SWEEPS_FILE = "sweeps.png"
CAPACITY_FILE = "capacity.png"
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
    with Allure(sum(outcome.counts().values())) as allure:
        return build_with(run, outcome, connection, allure)


def build_with(run: Run, outcome: Outcome, connection: Connection | None, allure: Allure) -> Report:
    """For a caller that has started Allure ahead of the outcome."""
    folder, info = run.folder, run.info
    findings = read_findings(folder)
    history = read_history(connection, info, outcome.standing(), findings)
    overview = overview_of(info, outcome, history, findings, read_remarks(folder))
    charts = _charts(overview)
    for name in {CAPACITY_FILE, SWEEPS_FILE} - charts.keys():
        folder.remove(name)
    folder.write_all({name: chart.png for name, chart in charts.items()})
    folder.write(SUMMARY_FILE, render("summary.md", overview=overview, charts=charts))
    folder.write(JUNIT_FILE, junit_xml(info, outcome))
    problems = [history.fault] if history.fault else []
    try:
        _build_allure(run, outcome, overview, charts, allure)
    except (NightbenchError, OSError) as error:
        # An earlier page would pass for this one.
        folder.remove(PAGE_FILE)
        problems.append(
            f"There is no Allure report, only the charts and the summary: {str(error).rstrip('.')}. "
            f"To try again, run `nightbench report {shlex.quote(folder.url)}`."
        )
        return Report(folder.address(SUMMARY_FILE), tuple(problems))
    return Report(folder.address(PAGE_FILE), tuple(problems))


def _charts(overview: Overview) -> dict[str, "Chart"]:
    # Imported late, so that matplotlib and Allure load side by side.
    from nightbench.report.capacity import draw_capacity
    from nightbench.report.sweeps import draw_sweeps, sweeps_of
    from nightbench.report.trend import draw_trend

    suite, history = overview.info.suite, overview.history
    charts = {TREND_FILE: draw_trend(suite, history)}
    if capacity := draw_capacity(suite, overview.answers):
        charts = {CAPACITY_FILE: capacity, **charts}
    if sweeps := sweeps_of(history.series, points_of(overview.answers)):
        charts[SWEEPS_FILE] = draw_sweeps(suite, sweeps)
    return charts


def _build_allure(
    run: Run, outcome: Outcome, overview: Overview, charts: Mapping[str, "Chart"], allure: Allure
) -> None:
    attached = [Attachment(name, "image/png", chart.png) for name, chart in charts.items()]
    general = list(run_files(outcome, overview, attached))
    # The page holds the charts and the history twice.
    room_bytes = _DATA_BYTES - 2 * sum(len(content) for _, content in general)
    lead = render(
        "lead.html",
        overview=overview,
        charts=charts,
        standing={each.place: each for each in outcome.standing()},
        page_of=partial(page_of, run.info.run_id),
    )
    with tempfile.TemporaryDirectory(prefix="nightbench-report-") as scratch:
        results, output = Path(scratch, RESULTS_FOLDER), Path(scratch, "page")
        results.mkdir()
        made = {}

        def write(name: str, content: bytes) -> str:
            path = made[f"{RESULTS_FOLDER}/{name}"] = results / name
            path.write_bytes(content)
            return name

        first = list(itertools.starmap(write, general))
        allure.begin(results, output)
        cases = Cases(run.folder, outcome, overview).files(room_bytes)
        for name in itertools.chain(first, itertools.starmap(write, cases)):
            allure.tell(name)
        try:
            made[PAGE_FILE] = generate_page(allure, output, outcome.counts(), lead)
        finally:
            # Also with no page, since an Allure elsewhere can make one from these.
            run.folder.remove(RESULTS_FOLDER)
            run.folder.take(made)
