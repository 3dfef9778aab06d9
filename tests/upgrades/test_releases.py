"""This version opens, whole, what each release left behind. A release's fixtures never change once it is out."""

import asyncio
import contextlib
import csv
import io
import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import psycopg2
import pytest

from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.report.build import build_report
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.steps.aggregate import aggregate
from nightbench.steps.judging.judge import JudgingSettings, judge, judge_record
from nightbench.steps.load import load
from nightbench.store import findings
from nightbench.store.migrations import migrate
from nightbench.store.runs import save_run
from nightbench.suite.loader import load_suite
from tests.rigs.postgres import empty_database
from tests.upgrades.views import rows_of

pytestmark = pytest.mark.slow

MEASURED = (
    "runs",
    "cases",
    "results",
    "points",
    "hardware",
    "telemetry",
    "telemetry_summaries",
    "slurm_neighbours",
)
# Loading again gives new ids, and the folder has moved.
RENEWED = {"execution_id", "folder"}


def roughly(text):
    """Judging again estimates a regression's baseline anew, so its size need only agree to the percent."""
    estimate = r"regressed by (\S+)% \(.*?\), from \S+"
    return re.sub(estimate, lambda found: f"regressed by {float(found[1]):.0f}%", text)


def table(content, columns=None):
    rows = list(csv.DictReader(io.StringIO(roughly(content.decode()))))
    return [{name: row[name] for name in columns or row} for row in rows]


def test_every_public_view_shows_the_same_rows(release, upgraded):
    for view in release.views:
        release.require_rows(upgraded, view)


def test_the_tables_are_those_of_a_new_database(upgraded, postgres):
    """A migration that was edited after its release would never reach a user's database."""
    described = """
        SELECT table_schema, table_name, column_name, udt_name, is_nullable FROM information_schema.columns
        WHERE table_schema LIKE 'nightbench%' AND table_name !~ '_[0-9]{4}_[0-9]{2}$'"""

    def columns(connection):
        with connection, connection.cursor() as cursor:
            cursor.execute(described)
            return set(cursor.fetchall())

    with empty_database(postgres) as url, contextlib.closing(psycopg2.connect(url)) as new:
        migrate(new)
        assert columns(upgraded) == columns(new)


def test_a_run_is_read_loaded_and_judged_again_to_the_same_tables(release, upgraded):
    for run in release.runs:
        before = {name: table(run.folder.read(name)) for name in ("results.csv", "cases.csv")}
        for name in before:
            run.folder.remove(name)
        outcome = asyncio.run(aggregate(run, OUTSIDE_AIRFLOW))
        load(run, outcome, upgraded)
        judge(run, outcome, upgraded)
        assert {name: table(run.folder.read(name), rows[0]) for name, rows in before.items()} == before
    for view in MEASURED:
        release.require_rows(upgraded, view, but=RENEWED, seen=roughly)


def test_a_run_is_reported_from_what_its_release_wrote(release, upgraded, allure):
    run = max(release.runs, key=lambda each: len(read_findings(each.folder)))
    report = build_report(run, read_outcome(run.folder), upgraded)
    assert (report.problems, Path(report.address).name) == ((), "index.html")
    standing = [row for row in release.views["cases"] if row["run_id"] == run.info.run_id and row["standing"]]
    assert len(ElementTree.fromstring(run.folder.read("junit.xml")).findall(".//testcase")) == len(standing)
    assert read_findings(run.folder)[0].kind == "regression"
    assert "regress" in run.folder.read("summary.md").decode().lower()


def test_a_suite_file_plans_the_same_cases(release):
    for name, cases in release.plans.items():
        assert [[case.target, case.id] for case in load_suite(release.folder / name).cases] == cases


def test_the_next_night_carries_its_findings_and_acceptances_over_and_tells_nothing(release, upgraded):
    """Each suite's last judged run is measured again a day later, with the same results."""

    def regressions():
        rows = rows_of(upgraded, "finding_series")
        return {(r["finding_id"], r["series_id"], r["state"]) for r in rows if r["kind"] == "regression"}

    before, told = regressions(), []
    assert {state for *_, state in before} >= {"open", "accepted"}
    judged = {row["run_id"] for row in rows_of(upgraded, "verdicts") if row["baseline"]}
    runs = sorted(
        (run for run in release.runs if run.info.run_id in judged), key=lambda run: run.info.started_at
    )
    for run in {run.info.suite: run for run in runs}.values():
        last = run.record(read_outcome(run.folder))
        record = replace(last, run_id=f"next-{last.suite}", started_at=last.started_at + timedelta(days=1))
        with upgraded:
            save_run(upgraded, record)
        found = judge_record(upgraded, record, JudgingSettings(fail_on_regression="new"))
        assert found.follow_up.regressions == ()
        with upgraded, upgraded.cursor() as cursor:
            cursor.execute("SELECT DISTINCT channel FROM nightbench_data.notifications")
            for (channel,) in cursor.fetchall():
                told.append(findings.untold(upgraded, record.run_id, record.suite, channel))
    assert regressions() == before
    assert told
    assert not any(told)
