"""What the DAG file gives Airflow's own DagBag, in a process of its own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from nightbench import locations

pytestmark = pytest.mark.slow

SUITE = """name: nightly
schedule: "0 2 * * *"
timezone: Europe/Berlin
variables: {model: llama}
targets:
  rig: {backend: ssh, connection: rig}
  here: {backend: local}
benchmarks:
  gemm: {command: "true", tags: [gpu]}
"""
DESCRIBE = """
import json, signal, socket, sys
from airflow.dag_processing.dagbag import DagBag

def refuse(*_): raise AssertionError("the DAG file used the network")
socket.socket.connect = refuse
limits, set_limit = [], signal.setitimer
signal.setitimer = lambda which, seconds: limits.append(seconds) or set_limit(which, seconds)
bag = DagBag(sys.argv[1])
dags = {
    name: {
        "tags": sorted(dag.tags), "doc": dag.doc_md, "catchup": dag.catchup, "at_once": dag.max_active_runs,
        "schedule": [getattr(dag.timetable, key, None) for key in ("expression", "timezone")],
        "params": {key: dag.params.get_param(key).schema for key in dag.params},
        "after": {task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks},
        "teardown": [task.task_id for task in dag.tasks if task.is_teardown],
        "classes": {task.task_id: type(task).__name__ for task in dag.tasks},
    }
    for name, dag in bag.dags.items()
}
heavy = [name for name in ("pandas", "matplotlib", "numpy", "scipy", "psycopg2", "asyncssh") if name in sys.modules]
print(json.dumps({"dags": dags, "errors": bag.import_errors, "heavy": heavy, "limits": limits}, default=str))
"""


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    shutil.copytree(locations.shipped() / "dags", project / "dags")
    suites, linked = project / "include/suites", project / "linked"
    suites.mkdir(parents=True)
    linked.mkdir()
    (suites / "nightly.yaml").write_text(SUITE)
    (suites / "twin.yml").write_text(SUITE)
    (suites / "typo.yaml").write_text(SUITE.replace("nightly", "mistyped").replace("tags", "tag"))
    (suites / "not yaml.yaml").write_bytes(b"\xff{")
    (linked / "visitor.yaml").write_text(SUITE.replace("nightly", "visitor"))
    (linked / "gone.yaml").symlink_to(project / "absent.yaml")
    settings = {
        "AIRFLOW_HOME": str(project / "airflow"),
        "NIGHTBENCH_HOME": str(project),
        "NIGHTBENCH_SUITES": str(linked),
    }
    done = subprocess.run(
        [sys.executable, "-c", DESCRIBE, project / "dags"],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_file_parses_with_no_heavy_import_no_network_and_no_error(parsed):
    assert (parsed["errors"], parsed["heavy"]) == ({}, [])


def test_an_airflow_with_default_settings_gives_the_import_ten_minutes(parsed):
    assert parsed["limits"][:3] == [30, 600, 0]


def test_a_suite_has_the_designed_tasks_in_order(parsed):
    dag = parsed["dags"]["nightly"]
    per_target = {
        f"{target}.{task}": [before.replace("*", target)]
        for target in ("rig", "here")
        for task, before in (
            ("detect_hardware", "prepare"),
            ("submit", "*.detect_hardware"),
            ("watch", "*.submit"),
        )
    }
    closing = {
        "aggregate": ["here.watch", "rig.watch"],
        "load": ["aggregate"],
        "judge": ["load"],
        "confirm": ["judge"],
        "report": ["confirm"],
    }
    assert dag["after"] == {"prepare": [], **per_target, **closing}
    assert dag["teardown"] == list(closing)
    assert dag["classes"]["rig.submit"] == "SSHSubmitOperator"


def test_it_runs_on_its_schedule_one_at_a_time_and_has_a_typed_form(parsed):
    dag = parsed["dags"]["nightly"]
    assert (dag["schedule"], dag["catchup"], dag["at_once"]) == (["0 2 * * *", "Europe/Berlin"], False, 1)
    assert list(dag["params"]) == [
        "targets",
        "benchmarks",
        "tags",
        "cases",
        "repeats",
        "build",
        "note",
        "var_model",
    ]
    assert dag["params"]["targets"]["items"]["enum"] == ["rig", "here"]
    assert dag["params"]["repeats"]["type"] == ["null", "integer"]


def test_a_linked_suite_has_no_schedule(parsed):
    assert parsed["dags"]["visitor"]["schedule"] == [None, None]


def test_each_broken_file_gets_a_stand_in_that_shows_its_error(parsed):
    invalid = {name: dag["doc"] for name, dag in parsed["dags"].items() if "invalid" in dag["tags"]}
    assert invalid.keys() == {"mistyped", "not_yaml", "nightly.twin.yml"}
    assert 'typo.yaml:9: benchmarks.gemm: unknown key "tag"; did you mean "tags"?' in invalid["mistyped"]
    assert "is already the name of nightly.yaml" in invalid["nightly.twin.yml"]
