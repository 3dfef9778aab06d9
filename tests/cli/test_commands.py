"""The commands that need no Airflow, as a user runs them."""

import csv
import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from nightbench import locations
from tests.rigs.nights import GitRepository
from tests.rigs.runs import SCORE, Bench, Sleeper, local_target
from tests.rigs.waiting import wait_until

NIGHTBENCH = str(Path(sys.executable).with_name("nightbench"))


def nightbench(*arguments, **environment):
    return subprocess.run(
        [NIGHTBENCH, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment
    )


def statuses(out):
    with (out / "cases.csv").open() as table:
        return [(row["case"], row["status"], row["reason_code"]) for row in csv.DictReader(table)]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, local_target(tmp_path))


def test_plan_lists_cases_starts_and_the_worst_case_without_importing_airflow_or_pandas(bench):
    suite = bench.write(
        {"b": {"command": "true", "matrix": {"n": ["1.0", "2"]}, "timeout": "10m", "warmup": 1}},
        schedule="@daily",
    )
    done = nightbench("plan", suite, PYTHONPROFILEIMPORTTIME="1")
    assert done.stdout.startswith("rig  b[n=1.0]\nrig  b[n=2]\n\nsuite: 2 cases. Worst case: 40m00s")
    assert done.stdout.count(" 00:00") == 3
    assert {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}.isdisjoint(
        {"airflow", "pandas", "numpy"}
    )
    listed = json.loads(nightbench("plan", suite, "--json", "--cases", "b[n=1*").stdout)
    assert listed == [{"target": "rig", "benchmark": "b", "case": "b[n=1.0]", "params": {"n": "1.0"}}]


def test_output_is_utf_8_whatever_the_locale(bench):
    suite = bench.write({"b": {"command": "true", "matrix": {"site": ["Zürich"]}}})
    done = nightbench("plan", suite, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert done.stdout.startswith("rig  b[site=Zürich]\n"), done.stderr


def test_a_wrong_suite_exits_2_before_anything_runs(bench):
    suite = bench.write({"b": {"command": 'touch "$shared/ran"', "timout": "1s"}})
    done = nightbench("try", suite, "--out", bench.folder / "out")
    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr
        == f'nightbench: {suite}:13: benchmarks.b: unknown key "timout"; did you mean "timeout"?\n'
    )
    assert not (bench.folder / "out").exists()


def test_try_leaves_a_folder_with_other_peoples_results_alone(bench):
    (bench.folder / "results.csv").write_text("mine")
    done = nightbench("try", bench.write({"b": {"command": "true"}}), "--out", bench.folder)
    assert (done.returncode, (bench.folder / "results.csv").read_text()) == (2, "mine")


def test_try_keeps_its_results_and_says_so_when_the_process_of_its_report_is_killed(bench):
    out = bench.folder / "out"
    done = nightbench(
        "try",
        bench.write({"b": {"command": "true"}}),
        "--out",
        out,
        NIGHTBENCH_ALLURE="sh -c 'kill -9 $PPID'",
        TMPDIR=str(bench.folder),
    )
    assert (done.returncode, statuses(out)) == (2, [("b", "passed", "")])
    assert "ended with code -9; to try again, run `nightbench report`" in done.stderr


def test_hardware_shows_this_machine():
    found = json.loads(nightbench("hardware", "--json").stdout)
    assert (found["kernel"], found["cpu"]["threads"]) == (os.uname().release, os.cpu_count())


@pytest.mark.slow
def test_ctrl_c_on_try_stops_the_work_and_trying_again_replaces_the_folder(bench, allure):
    sleeper, out = Sleeper(), bench.folder / "out"
    suite = bench.write({"quick": {"command": SCORE.format(7)}, "slow": {"command": str(sleeper)}})
    with subprocess.Popen([NIGHTBENCH, "try", suite, "--out", out], stdout=subprocess.DEVNULL) as command:
        wait_until(sleeper.processes, 120)
        command.send_signal(signal.SIGINT)
    assert (command.returncode, sleeper.processes()) == (130, [])
    assert statuses(out) == [("quick", "passed", ""), ("slow", "broken", "cancelled")]
    done = nightbench("try", suite, "--out", out, "--benchmark", "quick")
    assert (done.returncode, statuses(out)) == (0, [("quick", "passed", "")])
    assert done.stdout.endswith(f"suite passed: 1 passed\nReport: {out}/report/index.html\n")
    assert len(list((out / "cases/rig").iterdir())) == 1


@pytest.mark.slow
def test_a_run_is_read_again_with_a_corrected_pattern_and_nothing_is_measured(bench, allure):
    def reading(pattern):
        results = {"format": "regex", "patterns": {"latency": pattern}}
        return {"b": {"command": 'echo x >> "$shared/ran"; echo took 3.5 ms', "results": results}}

    assert bench.run(reading(r"needed (\S+) ms"))["b"].reason_code == "unreadable_results"
    bench.write(reading(r"took (\S+) ms"))
    out = bench.last.folder.local_path
    (out / "run.json").write_text((out / "run.json").read_text().replace('"manual"', '"try"'))
    assert nightbench("reread", out).returncode == 0
    assert (statuses(out), bench.lines("ran")) == ([("b", "passed", "")], ["x"])
    assert ",latency,{},3.5," in (out / "results.csv").read_text()


def test_the_version_is_that_of_the_package():
    project = tomllib.loads((locations.shipped() / "pyproject.toml").read_text())["project"]
    done = nightbench("--version")
    assert (done.returncode, done.stdout) == (0, f"nightbench {project['version']}\n")


@pytest.mark.slow
def test_try_measures_another_ref_and_a_bad_one_spares_the_earlier_try(bench):
    code, out, home = GitRepository(bench.folder / "code"), bench.folder / "out", str(bench.folder / "home")
    first, _ = code.commit("First", level="41"), code.commit("Second", level="42")
    command = SCORE.format('"$(cat "$NIGHTBENCH_SOURCE/level")"')
    suite = bench.write({"b": {"command": command, "metrics": {"score": {}}}}, source={"git": "code"})
    done = nightbench("try", suite, "--out", out, "--ref", "main~1", NIGHTBENCH_HOME=home)
    assert (done.returncode, "b: score 41\n" in done.stdout) == (0, True), done.stderr
    results = (out / "results.csv").read_text()
    assert first in results

    done = nightbench("try", suite, "--out", out, "--ref", "mian", NIGHTBENCH_HOME=home)
    assert (done.returncode, 'no branch, tag or commit "mian"' in done.stderr) == (2, True)
    assert (out / "results.csv").read_text() == results
