"""One real local run, and what each of its cases should come to."""

import csv
import io
import sys
from pathlib import Path

import pytest

from nightbench.tabular.formulas import from_text
from tests.rigs.runs import SCORE, Bench, Sleeper, local_target, values_of

GOLDEN = Path(__file__).parent.parent / "golden"
LEFT_BEHIND = Sleeper()
SIZES = 'printf "size,bw\\n8,$((100 * nodes))\\n1024,$((300 * nodes))\\n" > "$NIGHTBENCH_RESULTS"'

BENCHMARKS = {
    "timed": {"command": 'test ! -t 0 && test -z "$(cat)"', "repeats": 2},
    "pipe": {"command": "yes | head -1"},
    "killed": {"command": "kill -9 $$"},
    "second_repeat_breaks": {
        "command": 'echo x >> "$shared/tries"; test $NIGHTBENCH_REPEAT = 1',
        "repeats": 5,
    },
    "writes_nothing": {"command": 'echo x >> "$shared/empty"', "repeats": 5, "metrics": {"score": {}}},
    "not_a_number": {"command": SCORE.format("nan"), "metrics": {"score": {}}},
    "no_energy": {
        "command": SCORE.format("5"),
        "work": {"tokens": "score"},
        "metrics": {"energy_per_token": {}},
        "env": {"CUDA_VISIBLE_DEVICES": "-1"},
    },
    "median": {
        "command": SCORE.format("$((NIGHTBENCH_REPEAT == 2 ? 1 : 50))"),
        "repeats": 3,
        "metrics": {"score": {"min": 10}},
    },
    "stale": {
        "command": 'test $NIGHTBENCH_REPEAT = 2 || printf "score\\n1\\n" > out.csv',
        "repeats": 2,
        "results": {"file": "out.csv"},
    },
    "undeclared": {"command": 'printf "a,b\\n1,2\\n" > "$NIGHTBENCH_RESULTS"', "metrics": {"a": {}}},
    "units": {
        "command": 'printf "metric,value,unit\\nlag,1500,us\\n" > "$NIGHTBENCH_RESULTS"',
        "metrics": {"lag": {"unit": "ms", "max": 2}},
    },
    "formula": {"command": 'printf "metric,value\\n=cmd(),1\\n" > "$NIGHTBENCH_RESULTS"'},
    "binary_reason": {"command": "printf 'a\\0b\\377\\n' >&2; exit 1"},
    "leaves_a_daemon": {"command": f"(env -i setsid {LEFT_BEHIND} &); sleep 0.1"},
    "bad_setup": {"setup": "false", "command": "true", "teardown": 'echo ran >> "$shared/teardown"'},
    "bad_teardown": {"command": "true", "teardown": "exit 9"},
    "profile_names": {"setup": "true", "command": SCORE.format("$i"), "matrix": {"i": [5]}},
    "says_skip": {"command": "echo no torch >&2; exit 77", "skip_exit_code": 77},
    "exit_77": {"command": "exit 77"},
    "cache": {"command": 'test -d "$NIGHTBENCH_CACHE"; test "$NIGHTBENCH_CASE" = cache; test -z "$(ls -A)"'},
    "regex_on_stderr": {
        "command": "echo took 3 ms >&2",
        "results": {"format": "regex", "patterns": {"t": r"took (\S+)"}},
    },
    "several": {
        "command": 'for n in a b; do printf "bw\\n4\\n" > $n.csv; done; echo \'{"acc": 0.9}\' > m.json',
        "results": [{"file": "*.csv"}, {"file": "m.json", "format": "json", "labels": {"set": "gsm"}}],
    },
    "side_log": {
        "command": "head -c 3000 /dev/zero > core; echo ok > small; echo 'worker 2: Xid 79' > worker.log; sleep 600",
        "logs": ["*.log"],
        "artifacts": ["small", "core"],
        "artifacts_max_size": "1k",
        "fail_on": [{"regex": r"Xid \d+"}],
    },
    "where": {
        "command": SIZES,
        "matrix": {"nodes": [1, 2]},
        "results": {"labels": ["size"]},
        "metrics": {"bw": {"limits": [{"where": {"size": 1024, "nodes": 1}, "min": 330}]}},
    },
    "where_nothing": {
        "command": f"nodes=1; {SIZES}",
        "results": {"labels": ["size"]},
        "metrics": {"bw": {"limits": [{"where": {"size": 1000}, "min": 1}]}},
    },
    "accuracy": {
        "command": SCORE.format("$model"),
        "matrix": {"model": [1, 9]},
        "metrics": {"score": {"gate": True, "min": 5}},
    },
    "speed": {"command": "true", "matrix": {"model": [1, 9]}, "needs": ["accuracy"]},
    "tests": {
        "pytest": {"path": "suite_tests", "python": sys.executable, "markers": "not slow"},
        "files": ["suite_tests"],
    },
    "no_tests": {
        "pytest": {"path": "suite_tests", "python": sys.executable, "args": ["-k", "absent"]},
        "files": ["suite_tests"],
    },
}

TESTS = """
import ctypes, pytest
@pytest.fixture
def broken(): raise OSError("no device")
def test_measures(record_property): record_property("tflops", 612.5); record_property("gpu", "H100")
def test_asserts(): assert 1 == 2, "wrong sum"
def test_raises(): raise RuntimeError("driver gone")
def test_fixture(broken): pass
def test_skips(): pytest.skip("needs 8 GPUs")
@pytest.mark.xfail(reason="known")
def test_xfails(): assert False
@pytest.mark.slow
def test_not_chosen(): pass
def test_crashes(): ctypes.string_at(0)
def test_after(): pass
"""


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outcomes")
    (folder / "suite_tests").mkdir()
    (folder / "suite_tests/test_it.py").write_text(TESTS)
    return Bench(folder, local_target(folder))


@pytest.fixture(scope="module")
def cases(bench):
    return bench.run(BENCHMARKS)


def table(bench, name):
    return list(csv.DictReader(io.StringIO(bench.last.folder.read(name).decode())))


@pytest.mark.parametrize(
    ("case", "status", "code", "words"),
    [
        ("timed", "passed", None, None),
        ("pipe", "broken", "exit_code", "pipefail"),
        ("killed", "broken", "signal", "SIGKILL"),
        ("second_repeat_breaks", "broken", "exit_code", "repeat 2 ended with exit code 1"),
        (
            "writes_nothing",
            "broken",
            "missing_metric",
            'wrote nothing to $NIGHTBENCH_RESULTS; expected "score"',
        ),
        ("not_a_number", "broken", "unreadable_results", "score"),
        ("no_energy", "broken", "missing_metric", "It comes from telemetry"),
        ("median", "passed", None, None),
        ("stale", "broken", "missing_metric", "repeat 2: the command left no file out.csv"),
        ("units", "passed", None, None),
        ("binary_reason", "broken", "exit_code", "a\ufffdb\ufffd"),
        ("bad_setup", "broken", "setup_failed", "setup ended with exit code 1"),
        ("bad_teardown", "passed", None, None),
        ("says_skip", "skipped", "requirement", "no torch"),
        ("exit_77", "broken", "exit_code", "exit code 77"),
        ("cache", "passed", None, None),
        ("side_log", "broken", "fatal_pattern", "worker 2: Xid 79"),
        ("where[nodes=1]", "failed", "limit", "bw (size=1024) is 300, below the minimum of 330"),
        ("where[nodes=2]", "passed", None, None),
        ("where_nothing", "failed", "limit_matches_nothing", "where: {size: 1000} matches nothing"),
        ("accuracy[model=1]", "failed", "correctness", "score is 1"),
        ("speed[model=1]", "failed", "needs_failed", "it needs accuracy[model=1], which is failed"),
        ("speed[model=9]", "passed", None, None),
        ("no_tests", "broken", "no_tests", "collected no test"),
    ],
)
def test_status_and_reason(cases, case, status, code, words):
    assert (cases[case].status, cases[case].reason_code) == (status, code), cases[case].reason
    assert cases[case].reason is None if words is None else words in cases[case].reason


def test_the_first_broken_repeat_ends_the_case(cases, bench):
    assert (len(bench.lines("tries")), len(bench.lines("empty"))) == (2, 1)


def test_only_declared_metrics_are_judged_and_wall_time_when_it_is_alone(cases):
    def judged(name):
        return {value.metric: value.judged for value in cases[name].values}

    assert judged("timed") == {"wall_time": True}
    assert judged("undeclared") == {"a": True, "b": False, "wall_time": False}


def test_a_value_is_converted_to_its_declared_unit(cases):
    assert [(v.value, v.unit) for v in cases["units"].values if v.metric == "lag"] == [(1.5, "ms")]


def test_a_failed_check_keeps_its_own_and_its_dependents_numbers_out_of_trends(cases):
    trended = {name: each.trended for name, each in cases.items() if each.benchmark in ("accuracy", "speed")}
    assert trended == {
        "accuracy[model=1]": False,
        "accuracy[model=9]": True,
        "speed[model=1]": False,
        "speed[model=9]": True,
    }


def test_teardown_always_runs_and_nothing_outlives_a_case(cases, bench):
    assert bench.lines("teardown") == ["ran"]
    assert cases["bad_teardown"].notes == ("teardown ended with exit code 9",)
    assert LEFT_BEHIND.processes() == []


def test_a_login_profile_cannot_take_a_parameter_away(cases):
    assert values_of(cases["profile_names[i=5]"], "score") == [5]


def test_results_come_from_output_globs_and_lists(cases):
    assert values_of(cases["regex_on_stderr"], "t") == [3]
    assert [(v.metric, v.labels, v.value) for v in cases["several"].values[:-1]] == [
        ("bw", '{"file": "a.csv"}', 4),
        ("bw", '{"file": "b.csv"}', 4),
        ("acc", '{"set": "gsm"}', 0.9),
    ]


def test_a_broken_case_keeps_its_side_logs_and_the_artifacts_that_fit(cases):
    case = cases["side_log"]
    assert {"logs/worker.log", "artifacts/small"} <= case.files.keys()
    assert "artifacts/core" not in case.files
    assert "core (3,000 bytes) was not kept" in case.notes[0]


def test_each_test_of_a_pytest_suite_is_a_case_and_survives_a_later_crash(cases):
    tests = {name.rpartition("::")[2]: each for name, each in cases.items() if each.benchmark == "tests"}
    assert {name: each.status for name, each in tests.items()} == {
        "test_measures": "passed",
        "test_asserts": "failed",
        "test_raises": "broken",
        "test_fixture": "broken",
        "test_skips": "skipped",
        "test_xfails": "skipped",
        "test_crashes": "broken",
        "test_after": "broken",
    }
    assert tests["test_measures"].case == "tests::suite_tests/test_it.py::test_measures"
    assert [v.metric for v in tests["test_measures"].values] == ["tflops", "wall_time"]
    assert values_of(tests["test_measures"], "tflops") == [612.5]
    assert tests["test_measures"].telemetry.hosts
    assert "wrong sum" in tests["test_asserts"].reason
    assert "during this test" in tests["test_crashes"].reason
    assert "SIGSEGV" in tests["test_crashes"].reason
    assert tests["test_after"].reason.startswith("not reached")


def test_the_tables_begin_with_the_golden_columns(cases, bench):
    for name in ("results.csv", "cases.csv"):
        assert bench.last.folder.read(name).decode().startswith((GOLDEN / name).read_text().strip())


def test_the_tables_hold_no_number_of_a_broken_case_and_no_formula(cases, bench):
    results = table(bench, "results.csv")
    assert not [row for row in results if row["case"] == "second_repeat_breaks"]
    assert [row["repeat"] for row in results if row["case"] == "timed"] == ["1", "2"]
    written = next(row["metric"] for row in results if row["case"] == "formula")
    assert (written, from_text(written)) == ("'=cmd()", "=cmd()")
    row = next(row for row in table(bench, "cases.csv") if row["case"] == "timed")
    assert row["started_at"] < row["ended_at"]
    assert float(row["duration_s"]) > 0
