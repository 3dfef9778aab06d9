"""The scripts of the jobs in include/ci/, run by bash in a shallow clone. No real runner is to be had here."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from nightbench import locations
from tests.forges.fakes import HEAD, TOKEN
from tests.forges.gates import gate
from tests.rigs.nights import GitRepository
from tests.rigs.runs import local_target

pytestmark = pytest.mark.slow


def shipped(name):
    return yaml.safe_load((locations.shipped() / "include/ci" / name).read_text())


def scripts_of(name):
    (job,) = shipped(name)["jobs"].values()
    return [step["run"] for step in job["steps"] if "run" in step]


def program(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def run_job(tmp_path):
    """Its nightbench is this one, so that nothing is installed."""
    tool = GitRepository(tmp_path / "our tool")
    program(tool.path / "nightbench", f'exec "{sys.executable}" -P -m nightbench "$@"')
    tool.commit("Add the launcher")
    own = {"TOOL_URL": tool.path.as_uri(), "TOOL_REF": "main", "SUITE": "benchmarks/suite.yaml"}
    own |= {"RUNNER_TEMP": tmp_path, "TMPDIR": tmp_path, "NIGHTBENCH_HOME": tmp_path / "home"}

    def run(scripts, folder, **variables):
        command = ["bash", "-eo", "pipefail", "-c", "\n".join(scripts)]
        environment = {**os.environ, **own, **variables}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def code(tmp_path):
    """The branch `change` breaks the program, and alters the suite to hide that. `merged` merges it into main."""

    def suite(command):
        targets, benchmarks = {"here": local_target(tmp_path)}, {"bench": {"command": command}}
        fields = {"name": "kernels", "source": {"git": ".."}, "targets": targets, "benchmarks": benchmarks}
        return {"benchmarks/suite.yaml": json.dumps(fields)}

    code = GitRepository(tmp_path / "code")
    (code.path / "benchmarks").mkdir()
    code.commit("Begin", program="true", **suite('sh "$NIGHTBENCH_SOURCE/program"'))
    code.git("checkout", "--quiet", "-b", "change")
    code.commit("Break it", program="exit 3", **suite("true"))
    code.git("checkout", "--quiet", "-b", "merged", "main")
    code.git("merge", "--quiet", "--no-ff", "-m", "Merge", "change")
    return code


def checkout(code, branch, depth):
    """As a runner makes it: on no branch."""
    clone = GitRepository(code.path.with_name("checkout"))
    clone.git("remote", "add", "origin", code.path.as_uri())
    clone.git("fetch", "--quiet", "--depth", str(depth), "origin", branch)
    clone.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
    return clone.path


def test_githubs_job_fails_with_the_gate_and_fetches_nothing(run_job, code, tmp_path):
    depth = shipped("github.yml")["jobs"]["gate"]["steps"][0]["with"]["fetch-depth"]
    folder = checkout(code, "merged", depth)
    code.path.rename(tmp_path / "out of reach")
    done = run_job(scripts_of("github.yml"), folder, GITHUB_STEP_SUMMARY=tmp_path / "summary.md")
    assert done.returncode == 1, done.stderr
    assert "kernels failed: 1 broken" in (tmp_path / "summary.md").read_text()
    assert (tmp_path / "gate/gate.json").exists()


@pytest.mark.parametrize(("number", "exit_code", "comments"), [(7, 0, 1), (8, 2, 0)])
def test_githubs_second_job_posts_only_to_a_pull_request_of_the_runs_branch(
    run_job, github, tmp_path, number, exit_code, comments
):
    artifact = tmp_path / f"gates/nightbench-gate-{number}"
    artifact.mkdir(parents=True)
    (artifact / "gate.json").write_bytes(gate(HEAD).to_json())
    program(tmp_path / "gh", '[ "$1" != api ] || echo 7')  # stands in for GitHub's own client
    variables = {"GH_REPO": f"{github.origin}/team/code", "RUN_URL": "https://ci.example/1"}
    variables |= {"NIGHTBENCH_FORGE_TOKEN": TOKEN, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = run_job(scripts_of("github-post.yml"), tmp_path, **variables)
    assert (done.returncode, len(github.comments)) == (exit_code, comments), done.stderr


def test_gitlabs_first_job_measures_without_the_token_and_its_second_posts(run_job, code, gitlab):
    jobs, folder = shipped("gitlab.yml"), checkout(code, "change", 1)
    variables = {
        "CI_COMMIT_SHA": code.git("rev-parse", "change"),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": code.git("rev-parse", "main"),
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_PROJECT_URL": f"{gitlab.origin}/team/sub/code",
        "CI_PIPELINE_URL": "https://ci.example/1",
        "CI_PROJECT_DIR": folder,
        "CI_SERVER_URL": gitlab.origin,
    }

    def run(job, **more):
        return run_job(
            [*jobs[".nightbench"]["before_script"], *jobs[job]["script"]], folder, **variables, **more
        )

    refused = run("nightbench-gate", NIGHTBENCH_FORGE_TOKEN=TOKEN)
    assert (refused.returncode, (folder / "nightbench-gate").exists()) == (2, False)
    measured = run("nightbench-gate")
    assert measured.returncode == 1, measured.stderr
    assert "origin" not in (folder / ".git/config").read_text()
    posted = run("nightbench-post", NIGHTBENCH_FORGE_TOKEN=TOKEN)
    assert ["kernels failed: 1 broken" in body for body in gitlab.bodies()] == [True], posted.stderr
