"""`gate`, and `bisect` between two commits, as a user runs them."""

import csv
import json
import os
import signal
import subprocess

import pytest

from tests.cli.test_commands import NIGHTBENCH, nightbench
from tests.rigs.nights import GitRepository
from tests.rigs.runs import SCORE, Bench, Sleeper, local_target
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

METRICS = {"score": {"better": "higher"}}
BENCHMARKS = {
    "steady": {"command": SCORE.format(5), "metrics": METRICS},
    "bench": {
        "command": SCORE.format('"$(cat "$NIGHTBENCH_SOURCE/built")"'),
        "metrics": METRICS,
        "repeats": 3,
    },
}
BUILD = "test -s score; cp score built"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    return Bench(tmp_path, local_target(tmp_path))


def history(bench, *scores):
    repository = GitRepository(bench.folder / "code")
    commits = [repository.commit(f"Change {n}", score=str(score)) for n, score in enumerate(scores)]
    return bench.write(BENCHMARKS, source={"git": "code", "build": BUILD}), commits


def test_a_slower_commit_fails_with_the_promised_json_and_without_airflow(bench):
    suite, commits = history(bench, 100, 80)
    out = bench.folder / "out"
    arguments = ("--base", "HEAD~1", "--head", "HEAD", "--out", out, "--format", "json")
    done = nightbench("gate", suite, *arguments, PYTHONPROFILEIMPORTTIME="1")
    assert "airflow" not in {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"]) == (1, "slower")
    wanted = {
        "target": "rig",
        "host": "",
        "case": "bench",
        "metric": "score",
        "labels": {},
        "verdict": "slower",
    }
    wanted |= {"pairs": 10} | dict.fromkeys(("size", "size_low", "size_high"), pytest.approx(-0.2, abs=1e-5))
    assert {key: found["series"][0][key] for key in wanted} == wanted
    with (out / "results.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if (row["case"], row["metric"]) == ("bench", "score")]
    assert {(row["side"], row["revision"], row["value"], row["repeat"]) for row in rows} == {
        ("base", commits[0], "100.0", "1"),
        ("head", commits[1], "80.0", "1"),
    }
    again = nightbench("gate", suite, "--base", "HEAD~1", "--margin", "25%", "--cases", "bench", "--out", out)
    assert (again.returncode, again.stdout.splitlines()[-1]) == (0, "suite passed: 1 same")


def test_undecided_fails_only_when_strict(bench):
    suite = bench.write(
        {"b": {"command": SCORE.format('"$n"'), "metrics": {"score": {}}}}, variables={"n": "1"}
    )
    arguments = ("gate", suite, "--base-var", "n=1", "--head-var", "n=2")
    lenient, strict = nightbench(*arguments), nightbench(*arguments, "--strict")
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert "Measured n=2 against n=1, in turn" in lenient.stdout
    assert lenient.stdout.endswith("suite undecided: 1 undecided\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gate", "a gate needs two versions"),
        ("gate --base nope", 'no branch, tag or commit "nope"'),
        ("gate --base HEAD --margin 5", "write a percentage"),
        ("gate --base HEAD --budget 0", "there is no time to measure in"),
        ("gate --head-var n", "write --head-var n=VALUE"),
        ("bisect --bad HEAD", "or a suite with --good REF"),
        ("bisect --good HEAD --bad HEAD~1", "give an earlier commit as good"),
    ],
)
def test_bad_input_is_refused(bench, arguments, message):
    command, *rest = arguments.split()
    out = bench.folder / "out"
    done = nightbench(command, history(bench, 1, 1)[0], *rest, "--out", out)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_an_interrupted_gate_leaves_nothing_running_and_says_so(bench):
    sleeper = Sleeper()
    suite = bench.write({"b": {"command": str(sleeper)}}, variables={"n": "1"})
    with subprocess.Popen(
        [NIGHTBENCH, "gate", suite, "--head-var", "n=2"], stdout=subprocess.PIPE, text=True, env=os.environ
    ) as gate:
        wait_until(sleeper.processes, 60)
        gate.send_signal(signal.SIGTERM)
        said = gate.communicate(timeout=120)[0]
    assert (gate.returncode, sleeper.processes()) == (130, [])
    assert "since it was stopped" in said


def test_bisect_finds_the_series_and_the_commit_with_no_finding(bench):
    suite, commits = history(bench, 100, 100, "", 100, 70, 70)
    done = nightbench("bisect", suite, "--good", commits[0], "--bad", "main")
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            f"The first bad commit is {commits[4][:10]}: Change 4 (score of bench on rig, -30.0% between the ends)",
            commits[4],
        ],
    )
    none = nightbench("bisect", suite, "--good", commits[0], "--bad", commits[1])
    assert (none.returncode, "is nowhere 5% slower than" in none.stdout) == (1, True)


def test_a_gain_on_a_side_branch_makes_no_innocent_commit_bad(bench):
    repository = GitRepository(bench.folder / "code")
    repository.commit("Begin", score="100")
    repository.git("switch", "--quiet", "-c", "release")
    repository.commit("A gain that main never got", score="150")
    repository.git("switch", "--quiet", "main")
    repository.commit("Reword the manual")
    suite = bench.write(BENCHMARKS, source={"git": "code", "build": BUILD})
    done = nightbench("bisect", suite, "--good", "release", "--bad", "main")
    assert (done.returncode, "where they part" in done.stderr, "is nowhere" in done.stdout) == (1, True, True)
