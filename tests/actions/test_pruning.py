"""Pruning, on real runs. Age is made by moving `now` on, and on the target by dating files back."""

import dataclasses
import os
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from nightbench.actions.pruning import prune, prune_after
from nightbench.backends.zipapp import build_agent
from nightbench.cli.commands import prune as prune_command
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.errors import SuiteError
from nightbench.run import pending
from nightbench.run.executions import SAMPLES_FILE
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.steps.load import load
from nightbench.store.migrations import migrate
from nightbench.suite.loader import load_suite
from nightbench.suite.retention import Retention
from tests.rigs.runs import SCORE, Bench, local_target

LATER = datetime.now(UTC) + timedelta(days=100)
KEPT_VIEWS = ("cases", "results", "points", "hardware", "telemetry_summaries")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prune")
    bench = Bench(folder, local_target(folder))
    run = bench.open({"a": {"command": f"sleep 0.5; {SCORE.format(1)}"}}, telemetry={"interval": "50ms"})
    return folder, run, bench.measure(run)


class Scene:
    """A copy of that run and of its target's workdir, loaded into a database."""

    def __init__(self, original, folder, connection):
        self.folder, self.connection, self.workdir = folder, connection, folder / "work dir"
        for name in ("runs", "work dir"):
            shutil.copytree(original[0] / name, folder / name)
        self.run = Run.by_id(original[1].info.run_id)
        self.samples = f"{original[2].executions[0].folder}/{SAMPLES_FILE}"
        self.remote = self.workdir / "runs" / self.run.info.run_id
        settings = self.run.whole_suite.settings
        target = settings.targets["rig"].model_copy(update={"workdir": str(self.workdir)})
        self.settings = settings.model_copy(update={"targets": {"rig": target}})
        migrate(connection)
        load(self.run, original[2], connection)
        self.date_back()

    def date_back(self):
        for path in self.workdir.rglob("*"):
            os.utime(path, (0, time.time() - 10 * 86400), follow_symlinks=False)

    def prune(self, retention, **options):
        settings = self.settings.model_copy(update={"retention": Retention(**retention)})
        self.pruned = prune(settings, self.connection, OUTSIDE_AIRFLOW, **{"now": LATER, **options})
        return sorted(each.kind for each in self.pruned.dropped)

    def rows(self, query):
        with self.connection, self.connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    def kept(self):
        return [self.rows(f"SELECT v::text FROM nightbench.{view} v ORDER BY 1") for view in KEPT_VIEWS]

    def everything(self):
        return sorted(self.folder.rglob("*")), self.rows("SELECT count(*) FROM nightbench.telemetry")


@pytest.fixture
def scene(original, tmp_path, database, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_RUNS", str(tmp_path / "runs"))
    return Scene(original, tmp_path, database)


def test_an_age_is_at_least_a_day(tmp_path):
    bench = Bench(tmp_path, local_target(tmp_path))
    suite = load_suite(
        bench.write({"a": {"command": "true"}}, retention={"runs": "365d", "remote": "forever"})
    )
    assert suite.settings.retention == Retention(samples=None, runs=365 * 86400, remote=None)
    with pytest.raises(SuiteError, match='"6m" is not an age of a day or more'):
        load_suite(bench.write({"a": {"command": "true"}}, retention={"runs": "6m"}))


@pytest.mark.slow
def test_by_default_only_the_work_folder_goes(scene):
    assert scene.prune({"remote": "30d"}) == []
    assert scene.prune({}) == ["remote"]
    assert not scene.remote.exists()
    assert scene.run.folder.exists(scene.samples)


@pytest.mark.slow
def test_samples_and_then_the_folder_go_and_results_stay(scene):
    kept, everything = scene.kept(), scene.everything()
    assert all(kept)
    assert scene.prune({"samples": "200d", "runs": "200d", "remote": "forever"}) == []
    expected = ["buckets", "partition", "remote", "samples"]
    assert scene.prune({"samples": "30d"}, dry_run=True) == expected
    assert scene.everything() == everything
    assert scene.prune({"samples": "30d"}) == expected
    assert (scene.run.folder.exists(scene.samples), scene.run.folder.exists("results.csv")) == (False, True)
    assert scene.rows("SELECT tablename FROM pg_tables WHERE tablename LIKE 'telemetry\\_2%'") == []
    assert scene.prune({"samples": "30d", "runs": "60d", "remote": "forever"}) == ["run"]
    assert not scene.run.folder.local_path.exists()
    assert scene.rows("SELECT folder FROM nightbench.runs") == [(None,)]
    assert scene.kept() == kept


@pytest.mark.slow
def test_a_pending_live_or_current_run_keeps_everything(scene):
    retention = {"samples": "1d", "runs": "1d"}
    assert scene.prune(retention, current=scene.run.info.run_id, strays=True) == []
    pending.mark(scene.run.info)
    assert scene.prune(retention, strays=True) == []
    pending.settle(scene.run.info)
    next(scene.run.folder.local_path.glob("rounds/*/1/*/collected.json")).unlink()
    assert scene.prune(retention, strays=True) == []
    assert scene.remote.exists()


@pytest.mark.slow
def test_a_night_that_only_sweeps_targets_reads_no_run_folder_of_long_ago(scene):
    assert scene.prune({}, current="tonight") == []
    assert scene.prune({}, current="tonight", now=datetime.now(UTC)) == ["remote"]


@pytest.mark.slow
def test_the_only_copy_of_results_is_kept(scene):
    scene.rows("DELETE FROM nightbench_data.runs RETURNING 1")
    for connection in (scene.connection, None):
        scene.connection = connection
        assert scene.prune({"runs": "1d", "remote": "forever"}) == []
        assert "only copy of its results" in scene.pruned.problems[0]


@pytest.mark.slow
def test_a_bisection_goes_once_it_has_its_answer(scene):
    scene.rows("DELETE FROM nightbench_data.runs RETURNING 1")
    bisection = scene.folder / "runs/.bisections" / scene.run.info.run_id
    shutil.move(scene.run.folder.local_path, bisection)
    assert scene.prune({"runs": "1d"}, strays=True) == []
    (bisection / "answer.json").write_text("{}")
    assert scene.prune({"runs": "1d"}) == ["remote", "run"]
    assert (bisection.exists(), scene.remote.exists()) == (False, False)


@pytest.mark.slow
def test_nothing_goes_that_is_not_provably_this_suites(scene):
    runs, name = scene.folder / "runs", "20200101T000000Z-{}".format
    other = dataclasses.replace(scene.run.info, run_id=name("aaaa"), suite="other")
    for copy in (name("aaaa"), name("bbbb"), "saved"):
        shutil.copytree(scene.run.folder.local_path, runs / copy)
    (runs / name("aaaa") / "run.json").write_bytes(other.to_json())
    foreign = [
        runs / ".outlines/a.json",
        runs / name("cccc") / "thesis.txt",
        scene.folder / "outside/data",
        scene.workdir / "cache/model.bin",
        scene.workdir / "agents/0123456789abcdef.pyz",
        scene.workdir / "sources/suite/mine/data",
        scene.workdir / "runs" / name("dddd") / "site/round-1/finished.json",
    ]
    for path in foreign:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    (scene.run.folder.local_path / "link").symlink_to(scene.folder / "outside")
    (next(scene.remote.glob("*/round-1")) / "link").symlink_to(scene.folder / "outside")
    scene.date_back()
    assert scene.prune({"samples": "1d", "runs": "1d"}, strays=True) == [
        "buckets",
        "partition",
        "remote",
        "run",
    ]
    assert all(path.exists() for path in foreign)
    assert all((runs / copy / scene.samples).exists() for copy in (name("aaaa"), name("bbbb"), "saved"))


@pytest.mark.slow
def test_old_agents_trees_and_strays_go_once_nothing_runs(scene):
    agent, tree = (
        scene.workdir / "agents/0123456789abcdef.pyz",
        scene.workdir / f"sources/suite/{'a' * 40}-{'b' * 10}",
    )
    agent.write_bytes(build_agent())
    tree.mkdir(parents=True)
    for suffix in (".lock", ".built"):
        tree.with_suffix(suffix).touch()
    finished = next(scene.remote.glob("*/round-1/finished.json"))
    scene.date_back()
    aside = finished.rename(finished.with_name("aside"))
    assert scene.prune({}) == []
    aside.rename(finished)
    scene.run.folder.remove()
    scene.connection = None
    assert scene.prune({}) == []
    assert scene.prune({}, strays=True) == ["remote"] * 3
    assert (agent.exists(), scene.remote.exists(), list(tree.parent.iterdir())) == (False, False, [])


@pytest.mark.slow
def test_an_object_store_is_pruned_alike(scene, monkeypatch):
    url = f"memory://{scene.folder.name}/runs"
    files = filter(Path.is_file, (scene.folder / "runs").rglob("*"))
    RunFolder(url).write_all(
        {str(file.relative_to(scene.folder / "runs")): file.read_bytes() for file in files}
    )
    monkeypatch.setenv("NIGHTBENCH_RUNS", url)
    stored = RunFolder(url).child(scene.run.info.run_id)
    assert "samples" in scene.prune({"samples": "1d", "remote": "forever"})
    assert (stored.exists(scene.samples), stored.exists("results.csv")) == (False, True)
    assert scene.prune({"runs": "1d", "remote": "forever"}) == ["run"]
    assert stored.names() == []


@pytest.mark.slow
def test_the_command_lists_what_would_go_and_a_run_only_logs_trouble(
    scene, database_url, monkeypatch, capsys, caplog
):
    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
    bench = Bench(scene.folder, local_target(scene.folder))
    prune_command.command([str(bench.write({"a": {"command": "true"}}))], dry_run=True, remote="2d")
    assert capsys.readouterr().out.startswith(f"remote\trig:{scene.remote}/")
    assert scene.remote.exists()
    scene.run.whole_suite = load_suite(
        Bench(scene.folder, local_target(scene.folder) | {"python": "/absent"}).write(
            {"a": {"command": "true"}}
        )
    )
    prune_after(scene.run, scene.connection, OUTSIDE_AIRFLOW)
    assert "Not pruned: rig" in caplog.text
