"""The executor and the DAG folder, each called as Airflow calls it, in one process beside the real stack."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import json, os, sys
from pathlib import Path
from airflow.models.dagbag import DagPriorityParsingRequest as Request
from airflow.utils.session import create_session
from nightbench.airflow import preloading
from nightbench.airflow.bundle import DagFolder
from nightbench.airflow.executor import LocalExecutor

project, seen = Path(sys.argv[1]), {}
folder = DagFolder(name=project.name, path=str(project / "dags"))

def requested():
    folder.refresh()
    with create_session() as session:
        found = session.query(Request).filter_by(bundle_name=folder.name)
        files = [each.relative_fileloc for each in found]
        found.delete()
    return files

def a_fork_has_the_modules():
    return os.wait()[1] == 0 if os.fork() else os._exit("nightbench.airflow.dags" not in sys.modules)

seen["requests"] = [requested(), requested()]
(project / "include/suites/new.yaml").write_text("name: new")
seen["requests"] += [requested(), requested()]

LocalExecutor(parallelism=1)._trim_logs()

def drawn_in_a_fork():
    source, sink = os.pipe()
    if not os.fork():
        os._exit(os.write(sink, sys.modules["numpy.random"].bytes(16)))
    os.wait()
    return os.read(source, 16).hex()

preloading.for_tasks()
seen["drawn"] = [drawn_in_a_fork(), drawn_in_a_fork()]

seen["forks"] = [a_fork_has_the_modules()]
preloading._stamp = lambda file: 0
seen["forks"].append(a_fork_has_the_modules())
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("quiet")
    for name, text in {
        "dags/ours.py": "from nightbench.airflow import suite_dags",
        "dags/theirs.py": "from airflow.sdk import DAG",
        "include/suites/old.yaml": "name: old",
        "stack/postgres/postgres.log": "x" * 10_000_001,
        "parsing/2020-01-01/ours.py.log": "",
    }.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    return project


@pytest.fixture(scope="module")
def seen(stack, project):
    environment = stack.environment() | {
        "NIGHTBENCH_SUITES": "",
        "NIGHTBENCH_DAEMON_FOLDER": str(project / "stack/airflow"),
        "AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY": str(project / "parsing"),
    }
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, project], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_a_changed_suite_has_our_dag_files_parsed_once(seen):
    assert seen["requests"] == [[], [], ["ours.py"], []]


def test_a_fork_keeps_the_imports_until_the_code_is_updated(seen):
    assert seen["forks"] == [True, False]


def test_each_task_draws_random_numbers_of_its_own(seen):
    assert len(set(seen["drawn"])) == 2


def test_the_scheduler_rotates_the_logs_of_other_parts_too(seen, project):
    assert (project / "stack/postgres/postgres.log").stat().st_size == 0
    assert not (project / "parsing/2020-01-01").exists()
