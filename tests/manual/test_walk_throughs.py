"""The pages of docs/guides/, on a real stack, sshd and Slurm. Only all_reduce_perf is a stand-in."""

import csv
import sys
from pathlib import Path

import pytest

from nightbench.locations import shipped
from nightbench.stack.project import create_project
from nightbench.stack.state import KeptPort
from tests.rigs.dags import query
from tests.rigs.walk_through import Reader, missing_lines

ALL_REDUCE = f"""#!/bin/bash
share=1
[ "$SLURM_JOB_NODELIST" != "n[1,3]" ] || share=0.6
STAND_IN_SHARE=$share exec {sys.executable} -IS {Path(__file__).parents[1]}/suites/stand_ins/nccl_tests.py "$@"
"""
# Its page takes seconds to make, and the first walk-through has one made.
NO_ALLURE = {"NIGHTBENCH_ALLURE": "false"}


@pytest.fixture
def project(tmp_path):
    create_project(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def shared_project(stack, allure):
    yield stack.project
    for name in ("gzip", "words"):
        (stack.project / f"include/suites/{name}.yaml").unlink(missing_ok=True)


@pytest.mark.slow
def test_a_first_suite(stack, shared_project, tmp_path):
    config = tmp_path / "ssh_config"
    config.write_text(stack.sshd.config_file.read_text().replace(stack.sshd.alias, "lab1", 1))
    reader = Reader(tmp_path, shared_project, {"[lab1]": f"[lab1], ssh_config: {config}, lock: false"})
    reader.follow("first-suite.md")
    stored = query(stack, "SELECT count(*) FROM nightbench.results WHERE suite = 'gzip' AND host = 'lab1'")
    assert stored == [(2 * 3 * 2,)]


@pytest.mark.slow
def test_tracking_a_repository_and_the_morning_after(stack, shared_project, tmp_path):
    def finding(columns):
        (row,) = query(
            stack, f"SELECT {columns} FROM nightbench.findings WHERE suite = 'words' AND kind = 'regression'"
        )
        return row

    changes = {
        "../../../words": str(tmp_path / "words"),
        "    metrics:": "    repeats: 1\n    metrics:",
        # The stack is shared, so this finding need not be its first.
        "bisect 1": lambda: f"bisect {finding('finding_id')[0]}",
        "accept 1": lambda: f"accept {finding('finding_id')[0]}",
    }
    reader = Reader(tmp_path, shared_project, changes)
    reader.follow("repository.md")
    reader.follow("regression.md")
    _, slow_commit = reader.run("git -C ~/words rev-parse keep-order")
    assert finding("state, blame, first_bad_commit") == ("accepted", "code", slow_commit.strip())


@pytest.mark.slow
def test_accepting_a_cluster(slurm, project, tmp_path):
    program = tmp_path / "bin/all_reduce_perf"
    program.parent.mkdir()
    program.write_text(ALL_REDUCE)
    program.chmod(0o755)
    target = (
        "hosts: [login]",
        f"ssh_config: {slurm.over_ssh['ssh_config']}",
        f"workdir: {tmp_path}/work",
        f"init: export PATH={program.parent}:$PATH",
    )
    Reader(tmp_path, project, {target[0]: "\n    ".join(target)}, **NO_ALLURE).follow("cluster.md")
    with (tmp_path / "acceptance/cases.csv").open() as file:
        wrong = {
            (row["host"], row["reason_code"]) for row in csv.DictReader(file) if row["status"] != "passed"
        }
    assert wrong == {("n1,n3", "limit")}


@pytest.mark.slow
def test_a_model_servers_capacity(project, tmp_path):
    port = KeptPort(tmp_path / "port").claim()
    Reader(tmp_path, project, {"8000": str(port)}, **NO_ALLURE).follow("capacity.md")
    with (tmp_path / "serving/results.csv").open() as file:
        best = {
            row["case"]: float(row["value"])
            for row in csv.DictReader(file)
            if row["metric"] == "best_tokens_per_s"
        }
    # A worker gives 50 tokens in 0.1 s at the most, and less on a busy machine.
    assert 0 < best["serve[workers=2]"] <= 1000
    assert 0 < best["serve[workers=4]"] <= 2000
    assert (tmp_path / "serving/capacity.png").exists()


def test_every_walk_through_is_followed():
    pages = {page.name for page in (shipped() / "docs/guides").glob("*.md")}
    assert {page for page in pages if f'.follow("{page}")' not in Path(__file__).read_text()} == set()


@pytest.mark.parametrize(
    ("printed", "is_alike"),
    [
        ("passed   a[level=1] on n1: 1,204.5 ms in 0123456789, 2 passed", True),
        ("failed a[level=1] on n1: 3.2 ms in a915ff77fd, 2 passed", False),
        ("passed a[level=9] on n1: 3.2 ms in a915ff77fd, 2 passed", False),
        ("passed a[level=1] on n2: 3.2 ms in a915ff77fd, 2 passed", False),
        ("passed a[level=1] on n1: 3.2 s in a915ff77fd, 2 passed", False),
        ("passed a[level=1] on n1: 3.2 ms in a915ff77fd, 1 passed", False),
    ],
)
def test_only_measurements_and_ids_may_differ_from_the_page(printed, is_alike):
    shown = "passed a[level=1] on n1: 3.2 ms in a915ff77fd, 2 passed"
    assert missing_lines(shown, printed) == ([] if is_alike else [shown])
