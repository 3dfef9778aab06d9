"""What a user wrote against a release, copied from it or exported with it goes on working."""

import csv
import json
import os
import subprocess
import sys

import pytest

from nightbench.actions.bisecting import record_answer
from nightbench.run.record import Run
from tests.upgrades.conftest import RELEASES
from tests.upgrades.surface import broken, surface
from tests.upgrades.views import rows_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize(
        "release", [p.parent.name for p in RELEASES.glob("*/surface.txt")], indirect=True
    ),
]

EXPORTED = ("runs", "cases", "results", "points", "hardware", "telemetry_summaries")
LOAD_PROJECT = """
import json, runpy
from airflow.dag_processing.dagbag import DagBag

bag, plugin = DagBag("dags"), runpy.run_path("plugins/nightbench_pages.py")["NightbenchPlugin"]()
offered = [len(plugin.fastapi_apps), len(plugin.external_views), len(plugin.operator_extra_links)]
tags = {name: sorted(dag.tags) for name, dag in bag.dags.items()}
print(json.dumps({"errors": bag.import_errors, "tags": tags, "offered": offered}))
"""


def output_of(*arguments, folder, **variables):
    environment = os.environ | {"AIRFLOW_HOME": str(folder / "airflow")} | variables
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def nightbench(release, url, *arguments):
    return output_of("-m", "nightbench", *arguments, folder=release.folder, AIRFLOW_CONN_NIGHTBENCH_DB=url)


def test_the_public_surface_has_lost_nothing_and_demands_no_more(release, database_url, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(release.folder / "airflow"))
    released = (release.fixtures / "surface.txt").read_text("utf-8").splitlines()
    present = surface(database_url, [release.folder / "project"])
    assert broken(released, present) == []

    flag, demand = "command try --out value", "command plan requires --json"
    assert broken(released, {*present, demand, "command new requires --x"} - {flag}) == [demand, flag]


def test_the_project_that_init_made_gives_airflow_its_dags_and_pages(release):
    project = release.folder / "project"
    (project / "include/clusters.yaml").write_text("clusters: {hpc: {}}")
    loaded = json.loads(output_of("-c", LOAD_PROJECT, folder=project).splitlines()[-1])
    suites = {file.stem: ["nightbench"] for file in project.glob("include/suites/*.yaml")}
    assert loaded["errors"] == {}
    assert loaded["tags"] == suites | {"cluster_history": ["nightbench", "slurm"]}
    assert all(loaded["offered"])


@pytest.mark.parametrize("name", ["history/export.csv", "history/export.json"])
def test_an_export_is_imported_whole(release, database_url, database, name):
    nightbench(release, database_url, "import", name)
    for view in EXPORTED:
        release.require_rows(database, view, but={"execution_id", "series_id"})


def records_in(export):
    """The order of an object's keys means nothing."""
    if export.suffix == ".json":
        return json.loads(export.read_bytes())
    with export.open(encoding="utf-8", newline="") as file:
        return [
            [json.loads(cell) if cell.startswith("{") else cell for cell in row] for row in csv.reader(file)
        ]


@pytest.mark.parametrize("name", ["export.csv", "export.json"])
def test_the_same_database_gives_the_same_export(release, upgraded, database_url, name):
    nightbench(release, database_url, "export", "--out", name)
    assert records_in(release.folder / name) == records_in(release.folder / "history" / name)


def test_files_that_it_imported_or_loaded_are_known(release, upgraded, database_url):
    for arguments in (["history/old.csv", "--suite", "old", "--param", "size"], ["nightly/runs"]):
        assert "0 runs, 0 cases and 0 results" in nightbench(release, database_url, "import", *arguments)
    for view in EXPORTED:
        release.require_rows(upgraded, view)


def test_its_bisection_gives_the_answer_that_it_recorded(release, upgraded):
    (folder,) = release.folder.glob("nightly/runs/.bisections/*")
    (finding,) = [row for row in rows_of(upgraded, "findings") if row["bisection"]]
    answer = record_answer(Run.named(str(folder)), upgraded)
    assert (answer.text, answer.commits) == (finding["bisection"]["text"], (finding["first_bad_commit"],))
    assert answer.text.endswith("Tile differently")
