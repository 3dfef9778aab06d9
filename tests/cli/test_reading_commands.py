"""The commands that read. Each is run on the database and through a server, and must print the same."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from nightbench.cli.trend_text import sparkline
from nightbench.run.executions import read_outcome
from nightbench.run.progress import RunningCase, SiteProgress, TargetProgress, write_progress
from nightbench.run.stages import DagRunTasks, Task
from nightbench.steps.load import load, load_gate
from nightbench.store.filters import Paged
from nightbench.store.migrations import migrate
from nightbench.store.runs import open_run
from tests.pages.conftest import history  # noqa: F401
from tests.pages.known_dags import KnownDags
from tests.pages.nights import TONIGHT, Nights
from tests.rigs.runs import SCORE, Bench, local_target
from tests.rigs.server import serving

STEERING = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"


@pytest.fixture
def both_ways(run_command, monkeypatch):
    def at(server, database_url, runs):
        def call(*arguments, code=0):
            monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", database_url)
            monkeypatch.setenv("NIGHTBENCH_RUNS", str(runs))
            here = run_command(*arguments)
            monkeypatch.setenv("AIRFLOW_CONN_NIGHTBENCH_DB", "not to be used")
            monkeypatch.setenv("NIGHTBENCH_RUNS", str(runs / "not to be used"))
            there = run_command(*arguments, "--server", server)
            assert here[:2] == there[:2] == (code, here[1]), (here, there)
            assert there[2].endswith(here[2].removeprefix("nightbench: "))
            return here[1:]

        return call

    monkeypatch.setenv("NIGHTBENCH_TOKEN", "of-ada")
    return at


@pytest.fixture(scope="module")
def served(history):  # noqa: F811
    with serving(*history) as url:
        yield url, *history


@pytest.fixture
def ask(both_ways, served):
    return both_ways(*served)


@pytest.fixture
def ask_new(both_ways, server, database_url, tmp_path):
    return both_ways(server, database_url, tmp_path)


@pytest.mark.slow
def test_runs_are_listed_newest_first_and_the_rest_is_counted(ask, monkeypatch):
    out, err = ask("runs", "--suite", "gpus", "--limit", "2")
    assert [row.split()[:3] for row in out.splitlines()[1:]] == [
        [f"gpus-{n}", "gpus", "failed"] for n in (0, 1)
    ]
    assert err == "... and 12 more; --limit 0 lists all\n"
    monkeypatch.setattr(Paged, "MOST", 4)
    out, err = ask("runs", "--json")
    assert ([each["run_id"] for each in json.loads(out)], err) == (
        ["fleet-0", *(f"gpus-{n}" for n in range(14))],
        "",
    )
    assert len(json.loads(ask("runs", "--json", "--limit", "6")[0])) == 6
    assert len(json.loads(ask("runs", "--json", "--since", f"{TONIGHT:%F}")[0])) == 2
    assert ask("runs", "--status", "running", "--json") == ("[]\n", "")


@pytest.mark.slow
def test_findings_begin_with_those_that_need_someone(ask):
    rows = [row.split()[1:4] for row in ask("findings")[0].splitlines()[1:]]
    assert rows == [
        ["fleet", "outlier", "open"],
        ["gpus", "regression", "open"],
        ["gpus", "suspect", "ended"],
    ]
    (found,) = json.loads(ask("findings", "--suite", "gpus", "--state", "open", "--json")[0])
    assert (found["first_run_id"], round(found["size"], 1)) == ("gpus-3", -0.2)


@pytest.mark.slow
def test_show_prints_problems_first_then_findings_and_the_verdict(ask, monkeypatch):
    lines = ask("show", "gpus-0")[0].splitlines()
    assert lines[3] == "broken  big on rig: repeat 1 printed: CUDA out of memory"
    assert lines[5].startswith("passed  train on hpc: tflops 4")
    assert lines[5].endswith(" TFLOP/s")
    assert lines[-3].startswith("Finding 2 (open): tflops of train on rig regressed")
    assert lines[-1] == "gpus FAILED: 8 passed, 2 broken, 1 failed"
    monkeypatch.setattr("nightbench.cli.shown_run._MOST_CASES", 3)
    assert "... and 8 more; `nightbench show` with --all" in ask("show", "gpus-0")[0]
    assert ask("show", "gpus-0", "--all")[0].splitlines() == lines
    assert len(json.loads(ask("show", "gpus-0", "--json")[0])["cases"]) == 11


@pytest.mark.slow
def test_a_run_without_a_verdict_never_reads_as_passed(
    ask_new, database, database_url, tmp_path, run_command
):
    run, now, dags = Nights(database, tmp_path, "s").open(0), datetime.now(UTC), KnownDags()
    with database:
        open_run(database, run.record(), run.whole_suite)
    site = SiteProgress("rig", "", now, 1, 3, running=(RunningCase("b"),), left_s=630)
    write_progress(run.folder, TargetProgress("rig", 1, "first", (site,)))
    assert "has not ended" in ask_new("logs", "s-0", "b", code=2)[1]
    dags.dag_run_tasks = DagRunTasks([Task("rig.watch", "measuring", "deferred", now)], False, TONIGHT)
    with serving(database_url, tmp_path, dags) as url:
        assert run_command("show", "s-0", "--server", url)[1].splitlines()[1:] == [
            "Now measuring at the task rig.watch, about 10 min left",
            "  rig: 1 of 3 cases done; b",
            "s has no verdict yet",
        ]
        dags.dag_run_tasks = replace(dags.dag_run_tasks, has_ended=True)
        assert "It stopped before its end" in run_command("show", "s-0", "--server", url)[1]


@pytest.mark.slow
def test_a_trend_shows_the_step_and_says_what_it_leaves_out(ask):
    first, second = (each.splitlines() for each in ask("trend", "gpus", "train")[0].split("\n\n"))
    assert first[0] == "tflops of train on hpc (↑ higher is better)"
    assert set(first[1].strip()) <= set("▄▅")
    assert second[1].strip() == "█" * 10 + "▁" * 4
    assert second[3].startswith("  regressed: -20")
    out, err = ask("trend", "gpus", "gemm[size=4096,dtype=bf16]", "--points", "3", "--table")
    assert [row.split()[2] for row in out.splitlines()[-3:]] == ["gpus-2", "gpus-1", "gpus-0"]
    assert err == "These are the latest 3 runs; --points 14 gives all.\n"
    sizes = [each["case"] for each in json.loads(ask("trend", "gpus", "gemm*fp32*", "--json")[0])]
    assert sizes == [f"gemm[dtype=fp32,size={size}]" for size in (1024, 4096, 16384)]
    assert "and 4 more" in ask("trend", "gpus", "gemm", "--limit", "2")[1]


@pytest.mark.slow
def test_a_trend_sets_apart_experiments_and_metrics_that_are_only_recorded(ask_new, database, tmp_path):
    suite = Nights(database, tmp_path, "s")
    for ago, level in ((2, 100), (1, 10), (0, 100)):
        case = suite.measured("a", level)
        values = (*case.values, case.values[0]._replace(metric="wall_time", judged=False))
        suite.add(ago, [replace(case, values=values)], baseline=level == 100)
    out, err = ask_new("trend", "s", "a")
    assert len(out.splitlines()[1].strip()) == 2
    assert "Not drawn: 1 experiment" in out
    assert "wall_time" not in out
    assert "--unjudged adds 1 series" in err
    assert "wall_time" in ask_new("trend", "s", "a", "--unjudged")[0]
    assert ask_new("trend", "s", "a", "--metric", "wall_time")[0].startswith("wall_time of a")


@pytest.mark.parametrize(
    ("values", "bars"),
    [
        ([0, 0], "▅▅"),
        ([7], "▅"),
        ([1, None, 2], "▁?█"),
        ([-1.7e308, 1.7e308], "▁█"),
        ([None], "?"),
        ([0, 5e-324], "▅▅"),
    ],
)
def test_any_numbers_make_a_sparkline(values, bars):
    assert sparkline(values) == bars


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["runs", "--suite", "gpsu"], 'no run of a suite "gpsu" that you may see; the nearest: "gpus"'),
        (["findings", "--suite", "flet", "--json"], 'the nearest: "fleet"'),
        (["findings", "--state", "opne"], "--state: Input should be 'open',"),
        (["show", "fleet"], 'no run "fleet" that you may see; the nearest: "fleet-0"'),
        (["show", "a b?c#%"], 'no run "a b?c#%"'),
        (["show", "a\udcff"], "is not a run's id"),
        (["logs", "gpus-0", "trian"], 'run gpus-0 has no case "trian"; the nearest: "train"'),
        (["logs", "gpus-0", "gemm"], '"gemm" matches 6 cases; name one: "gemm[dtype=bf16,size=1024]"'),
        (
            ["logs", "gpus-0", "train"],
            'ran on "rig", "hpc"; choose a target or host; it did not pass on "rig"',
        ),
        (["logs", "fleet-0", "copy", "--host", "gpu99"], 'did not run there, but on "rack/gpu00"'),
        (["logs", "gpus-0", "loud", "--attempt", "2"], "no attempt 2 there; choose from 1"),
        (["logs", "gpus-0", "loud", "--file", "case.yml"], 'the nearest: "case.yaml"'),
        (["logs", "gpus-0", "loud", "--bytes", "0"], "--bytes: "),
        (["trend", "gpus", "trian"], 'no case "trian"; the nearest: "train"'),
        (["trend", "gpus", "a\udcff"], "--case: "),
        (["trend", "gpu", "train"], 'the nearest: "gpus"'),
        (["trend", "gpus", "train", "--metric", "tflop"], 'no metric "tflop"; the nearest: "tflops"'),
    ],
)
def test_what_is_unknown_or_unclear_is_refused_with_the_choices(ask, arguments, said):
    out, err = ask(*arguments, code=2)
    assert not out
    assert said in err


@pytest.mark.slow
def test_logs_come_in_turn_from_the_attempt_that_counts(ask_new, database, tmp_path):
    suite = Nights(database, tmp_path, "s")
    names = ["setup.log", "warmup-1.stdout.log", "repeat-2.stdout.log", "repeat-10.stdout.log"]
    names += ["repeat-10.stderr.log", "teardown.log"]
    files = {"a": {name: f"one\ntwo of {name}\n" for name in names}}
    cases = [suite.broken("a", "timeout", "too slow"), replace(suite.measured("a", 1), attempt=2)]
    run = suite.add(0, cases, files=files)
    out, err = ask_new("logs", "s-0", "a")
    assert out == "".join(f"==> {name} <==\none\ntwo of {name}\n" for name in names)
    assert err == "a on rig, attempt 2 (passed)\n--attempt also takes 1 (broken).\n"
    out, err = ask_new("logs", "s-0", "a", "--attempt", "1", "--file", "setup.log", "--bytes", "17")
    assert out == "two of setup.log\n"
    assert err.startswith(
        "... 4 earlier bytes; --bytes 21 prints all\na on rig, attempt 1 (broken): too slow"
    )
    run.folder.remove("cases")
    assert "they were pruned" in ask_new("logs", "s-0", "a", code=2)[1]


@pytest.mark.slow
def test_text_from_a_target_cannot_steer_the_terminal(ask_new, database, tmp_path):
    suite = Nights(database, tmp_path, "s")
    odd = replace(suite.measured("a", 1, metric=STEERING, unit=STEERING), case=f"a::{STEERING}")
    cases = [odd, suite.broken("b", "exit_code", f"{STEERING}\ns passed: 2 passed")]
    suite.add(0, cases, files={"b": {f"{STEERING}.log": STEERING}}, note=STEERING)
    printed = [ask_new("logs", "s-0", "*", code=2), ask_new("trend", "s", "a", "--metric", "x", code=2)]
    for arguments in (["runs"], ["show", "s-0"], ["logs", "s-0", "b"], ["trend", "s", "a", "--table"]):
        printed += [ask_new(*arguments), ask_new(*arguments, "--json")]
    for text in map("".join, printed):
        assert "title" in text
        assert not set(text) & set("\x1b\x07\x9b\u202e")
        assert "\ns passed" not in text


@pytest.mark.slow
def test_a_folder_is_shown_without_a_database_as_it_is_once_stored(
    both_ways, server, database, database_url, tmp_path, run_command
):
    bench = Bench(tmp_path / "bench", local_target(tmp_path))
    failing = {"command": f'echo "on $n"; [ "$n" = 1 ]; {SCORE.format(3)}'}
    gate = bench.gate({"b": failing}, {"n": "1"}, {"n": "2"}, variables={"n": "1"})
    migrate(database)
    load_gate(bench.last, read_outcome(bench.last.folder), gate, database)
    bench.last.folder.copy_to(tmp_path / gate.run_id)
    bench.last.folder.copy_to(folder := tmp_path / ".try [1]")
    ask = both_ways(server, database_url, tmp_path)
    assert json.loads(ask("show", gate.run_id, "--json")[0])["gate"] == json.loads(
        (folder / "gate.json").read_text()
    )
    for command, *rest in (["show"], ["logs", "b"]):
        stored = ask(command, gate.run_id, *rest)
        assert run_command(command, folder, *rest) == (0, *stored)
    assert "on 2" in stored[0]
    assert "(head, broken)" in stored[1]
    bench.run({"b": failing}, variables={"n": "1"})
    load(bench.last, read_outcome(bench.last.folder), database)
    shown = run_command("show", bench.last.folder.url)[1]
    assert shown.splitlines()[1].startswith("passed  b: score 3, wall_time ")
    assert shown == ask("show", bench.last.info.run_id)[0]
    code, _, err = run_command("show", folder, "--server", server)
    assert code == 2
    assert "--server takes a run's id" in err


@pytest.mark.slow
def test_reading_imports_neither_airflow_nor_fastapi(served):
    url, database_url, _ = served
    script = (
        "import sys\nfrom nightbench.cli.main import main\n"
        f"for where in ([], ['--server', '{url}']):\n"
        "  for words in ('runs', 'findings', 'show gpus-0', 'logs gpus-0 big', 'trend gpus train'):\n"
        "    sys.argv = ['nightbench', *words.split(), *where]\n"
        "    try: main()\n"
        "    except SystemExit as end: assert not end.code, words\n"
        "assert not {'airflow', 'fastapi', 'starlette'} & set(sys.modules)"
    )
    environment = {"AIRFLOW_CONN_NIGHTBENCH_DB": database_url, "NIGHTBENCH_TOKEN": "any"}
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | environment, check=True, capture_output=True
    )
