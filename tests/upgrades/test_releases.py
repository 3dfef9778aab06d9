"""This version opens, whole, what each release left behind. A release's fixtures never change once it is out."""

import asyncio
import contextlib
import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import psycopg2
import pytest

from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.report.build import build_report
from nightbench.run.executions import read_outcome
from nightbench.run.findings import read_findings
from nightbench.steps.aggregate import aggregate
from nightbench.steps.judging.judge import judge
from nightbench.steps.load import load
from nightbench.store.migrations import migrate
from nightbench.suite.loader import load_suite
from tests.rigs.postgres import empty_database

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


def table(content, columns=None):
    rows = list(csv.DictReader(io.StringIO(content.decode())))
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
        release.require_rows(upgraded, view, but=RENEWED)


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
