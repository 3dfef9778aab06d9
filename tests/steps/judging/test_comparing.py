"""What `compare` makes of broken cases and of tags, on made-up results in real run folders and a real Postgres."""

import json
from dataclasses import replace

import pytest

from nightbench.run.executions import Execution
from tests.rigs.nights import measured

pytestmark = pytest.mark.slow

PASSED = measured(100)
CRASHED = Execution("rig", "", "bench", "bench", "broken", reason_code="signal", reason="killed by <SIGSEGV>")
SKIPPED = Execution("rig", "", "bench", "bench", "skipped")
WRONG = PASSED.with_status("failed", "correctness", "error is 3", trended=False)
OUTSIDE = PASSED.with_status("failed", "limit", "score is 100, below the minimum of 101")
REGRESSED = PASSED.with_status("failed", "regression", "worse than last week")
TEST = replace(PASSED, case="bench::test_a", planned_case="bench")
FAILED_TEST = TEST.with_status("failed", "assertion", "assert 1 == 2", trended=False)


@pytest.fixture
def nightbench(run_command, monkeypatch, database_url):
    monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
    return run_command


@pytest.mark.parametrize(
    ("base", "candidate", "code", "listed"),
    [
        (PASSED, CRASHED, 1, True),
        (PASSED, WRONG, 1, True),
        (PASSED, OUTSIDE, 1, True),
        (OUTSIDE, CRASHED, 1, True),
        (REGRESSED, OUTSIDE, 1, True),
        (TEST, FAILED_TEST, 1, True),
        (TEST, CRASHED, 1, True),
        (PASSED, replace(CRASHED, quarantined=True), 0, True),
        (PASSED, REGRESSED, 0, False),
        (PASSED, SKIPPED, 0, False),
        (SKIPPED, CRASHED, 0, False),
        (OUTSIDE, OUTSIDE, 0, False),
        (WRONG, CRASHED, 0, False),
        (TEST, replace(FAILED_TEST, case="bench::test_new"), 0, False),
    ],
)
def test_a_case_fails_the_candidate_only_if_the_base_did_better(
    nights, nightbench, base, candidate, code, listed
):
    runs = [nights.made_up(each, measured(1, "other"), judged=False) for each in (base, candidate)]
    arguments = ["compare", *(run.info.run_id for run in runs), "--format", "json"]
    found, out, _ = nightbench(*arguments)
    compared = json.loads(out)
    assert (found, compared["failed"], compared["regressed"]) == (code, bool(code), False)
    assert [each["reason"] for each in compared["broken"]] == [candidate.reason] * listed

    for run in runs:
        run.folder.remove()
    stored, out, _ = nightbench(*arguments)
    assert (stored, json.loads(out)["broken"]) == (code, compared["broken"])


def test_a_candidate_where_everything_crashed_fails_and_says_why(nights, nightbench):
    runs = [nights.made_up(each, judged=False).folder.url for each in (PASSED, CRASHED)]
    code, table, error = nightbench("compare", *runs)
    *_, remark, broken, summary = table.splitlines()
    assert (code, error, broken) == (1, "", "Newly broken: bench on rig: killed by <SIGSEGV>")
    assert summary.endswith("1 only in base. 1 case newly broke or failed a check.")
    assert "nightbench gate" in remark
    markdown = nightbench("compare", *runs, "--format", "markdown")[1]
    assert "\n\n- Newly broken: bench on rig: killed by \\<SIGSEGV\\>\n\n| case |" in markdown
    assert markdown.endswith(f" |\n\n{remark}\n")
    assert json.loads(nightbench("compare", *runs, "--format", "json")[1])["remarks"] == [remark]


def test_a_parameter_that_breaks_pytest_fails_and_one_run_needs_no_remark(nights, nightbench):
    run = nights.made_up(
        replace(TEST, case="bench[n=1]::test_a", planned_case="bench[n=1]", params={"n": "1"}),
        replace(CRASHED, case="bench[n=2]", params={"n": "2"}),
        judged=False,
    )
    code, table, _ = nightbench("compare", "--by", "n", "1", "2", "--run", run.info.run_id)
    assert (code, "Newly broken: bench on rig" in table, "nightbench gate" in table) == (1, True, False)


def test_commits_are_named_by_tags_and_branches(nights, nightbench, repository):
    source, runs = {"git": str(repository.path)}, []
    for tag, execution in (("v1", measured(100)), ("v2", measured(50)), ("v3", CRASHED)):
        repository.commit(tag)
        repository.git("tag", "--annotate", "-m", tag, tag)
        runs.append(nights.made_up(execution, source=source, judged=False))
    repository.git("branch", "stable", "v1")
    repository.commit("never measured")

    def compare(*refs):
        code, out, error = nightbench("compare", "--by", "commit", *refs, "--suite", "suite")
        return code, out + error

    for refs, code, said in [
        (("v1", "v2"), 1, "v2 against v1: 1 regressed"),
        (("v2", "stable"), 0, "1 improved"),
        (("v1", "v3"), 1, "Newly broken"),
        (("v1", "main"), 2, "has no run of main, which is the commit"),
        (("v1", "v9"), 2, 'has no branch, tag or commit "v9"'),
    ]:
        found, text = compare(*refs)
        assert (found, said in text) == (code, True), text

    hashes = [run.info.revision[:7] for run in runs[:2]]
    for run in runs:
        run.folder.remove()
    assert "only a run folder names the repository" in compare("v1", "v2")[1]
    assert "1 regressed" in compare(*hashes)[1]
