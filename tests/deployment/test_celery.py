"""Suites under CeleryExecutor, with real Redis, and run folders in a real object store."""

import csv
import io
import os
from unittest import mock

import pytest

from nightbench.stack.project import create_project
from tests.rigs.celery import QUEUES, CeleryStack
from tests.rigs.dags import SuiteDag, query
from tests.rigs.redis import running_redis
from tests.rigs.runs import SCORE
from tests.rigs.s3 import running_s3

pytestmark = pytest.mark.slow

COUNTED = 'echo "$NIGHTBENCH_CASE" >> "$shared/executions"; '
GATED = COUNTED + 'until [ -e "$shared/go" ]; do sleep 0.1; done; '


@pytest.fixture(scope="module")
def celery(tmp_path_factory):
    project = tmp_path_factory.mktemp("celery") / "my project"
    create_project(project)
    for shipped in (project / "include/suites").glob("*.yaml"):
        shipped.unlink()
    (project / "include/workloads/factor.txt").write_text("7")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    with (
        mock.patch.dict(os.environ, inherited, clear=True),
        running_s3(tmp_path_factory.mktemp("s3")) as s3,
        running_redis(tmp_path_factory.mktemp("redis")) as broker_url,
    ):
        stack = CeleryStack(project, broker_url, s3.new_url())
        try:
            yield stack
        finally:
            stack.down()


@pytest.fixture(scope="module")
def runs(celery, allure):
    """Two DAG runs that have ended: one over SSH, and one on a `local` target."""
    scored = {
        "command": GATED + SCORE.format("$((n * $(cat factor.txt)))"),
        "files": ["../workloads/factor.txt"],
        "matrix": {"n": [1, 2, 3]},
    }
    remote = SuiteDag(celery, "remote", {"b": scored})
    local = SuiteDag(celery, "local", {"b": {"command": COUNTED}}, targets={"here": {"backend": "local"}})
    celery.up()
    started = {"remote": (remote, remote.trigger()), "local": (local, local.trigger())}
    started["remote"][1].await_task("rig.watch", "deferred")
    (remote.shared / "go").touch()
    for _, run in started.values():
        run.await_end()
    return started


def test_a_suite_runs_across_two_workers_into_postgres_and_a_report(celery, runs):
    dag, run = runs["remote"]
    assert run.state() == "success", run.states()
    assert {run.task(name)["try_number"] for name in run.states()} == {1}
    for worker in celery.workers:
        ran = {name.rpartition(".")[2] for name in worker.tasks_run("remote")}
        assert ran == {name for name, queue in QUEUES.items() if queue == worker.name}

    expected = [("b[n=1]", 7), ("b[n=2]", 14), ("b[n=3]", 21)]
    assert dag.lines("executions") == [case for case, _ in expected]
    stored = "SELECT \"case\", value FROM nightbench.results WHERE suite = 'remote' AND metric = 'score'"
    assert sorted(query(celery, stored)) == expected
    folder = run.run.folder
    assert folder.url.startswith("s3://")
    assert query(celery, "SELECT status, folder FROM nightbench.runs WHERE suite = 'remote'") == [
        ("passed", folder.url)
    ]
    rows = csv.DictReader(io.StringIO(folder.read("results.csv").decode()))
    assert [(row["case"], float(row["value"])) for row in rows if row["metric"] == "score"] == expected
    assert b"Allure" in folder.read("report/index.html")
    assert folder.read("trend.png", 0, 4) == b"\x89PNG"


def test_nothing_of_a_run_stays_on_a_workers_disk(celery, runs):
    run_id = runs["remote"][1].run.info.run_id
    for worker in celery.workers:
        files = [path for path in worker.disk.rglob("*") if path.is_file()]
        mentioning = [path for path in files if run_id in str(path) or run_id.encode() in path.read_bytes()]
        assert [path for path in mentioning if not path.is_relative_to(worker.logs)] == []
        assert [*(worker.disk / "nightbench").iterdir(), *(worker.disk / "tmp").glob("nightbench*")] == []
    assert not (celery.home / "runs").exists()


def test_a_local_target_says_that_it_needs_one_machine(celery, runs):
    dag, run = runs["local"]
    assert run.state() == "failed"
    ((status, code, reason),) = query(
        celery, "SELECT status, reason_code, reason FROM nightbench.cases WHERE suite = 'local'"
    )
    assert (status, code) == ("broken", "other_machine")
    for words in ("on one machine", "worker one", "worker two", "make it an ssh target"):
        assert words in reason
    assert dag.lines("executions") == []
