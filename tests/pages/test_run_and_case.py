import re
from dataclasses import replace

import pytest

from nightbench.run.record import record_of
from nightbench.store.runs import open_run
from tests.pages.nights import Nights
from tests.pages.visitor import link


def test_a_sweep_has_a_chart_for_each_parameter_and_names_its_best_point(visitor):
    size, dtype = visitor.charts("/runs/gpus-0")
    assert [text for _, text in size["ticks"]] == ["1024", "4096", "16384"]
    assert [line["name"] for line in size["lines"]] == ["dtype=bf16", "dtype=fp32"]
    assert [line["name"] for line in dtype["lines"]] == ["size=1024", "size=4096", "size=16384"]
    assert size["ring"] == [size["ticks"][1][0], pytest.approx(640, rel=0.02)]
    assert "TFLOP/s at size=4096, dtype=bf16" in visitor.read("/runs/gpus-0")


def test_the_best_time_is_the_lowest_and_lone_points_of_another_axis_are_left_out(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    settings = [("1", "a", 9), ("2", "a", 5), ("4", "a", 7), ("1", "b", 8)]
    suite.add(0, [suite.measured("b", level, unit="s", n=n, kind=kind) for n, kind, level in settings])
    by_n, _ = newcomer.charts("/runs/s-0")
    assert [line["name"] for line in by_n["lines"]] == ["kind=a"]
    assert by_n["ring"][1] == pytest.approx(5, rel=0.02)


def test_a_fleet_is_a_heat_map_with_its_worst_hosts_first(visitor):
    table = visitor.page("/runs/fleet-0").partition('class="heat"')[2].partition("</table>")[0]
    rows = {
        re.match("[^<]*", row)[0]: re.findall('"heat-([^"]*)', row) for row in table.split("<tr><th>")[1:]
    }
    assert list(rows.items())[:4] == [
        ("rack/gpu07", ["broken", "broken"]),
        ("rack/gpu03", ["-3", "0"]),
        ("rack/gpu00", ["0", "0"]),
        ("rack/gpu01", ["0", "3"]),  # half the time is better
    ]
    assert 'class="heat"' not in visitor.page("/runs/gpus-0")


def test_hosts_are_held_only_against_their_own_kind(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    levels = {"a": 100, "b": 100, "c": 100, "d": 20, "e": 20}
    suite.add(0, [replace(suite.measured("x", n, host=h), kind=str(n)) for h, n in levels.items()])
    assert re.findall('<td class="heat-([^"]*)', newcomer.page("/runs/s-0")) == ["0"] * 5


def test_an_old_run_shows_no_later_finding(visitor):
    assert "Regression" in visitor.read("/runs/gpus-0")
    assert "Regression" not in visitor.read("/runs/gpus-6")


def test_a_dag_run_leads_to_its_run_or_lists_its_suites(newcomer, database):
    path = "/dag-run?dag_id=own&run_id=manual/1%2B00:00"
    for name, expected in (("first", "first, build 1 running"), ("second", "This DAG run holds 2 suites")):
        run = Nights(database, newcomer.runs, name).open(0, dag_id="own", dag_run_id="manual/1+00:00")
        with database:
            open_run(database, record_of(run.info))
        assert newcomer.read(path).startswith(expected)
    assert "Airflow no longer has its DAG run" in newcomer.read("/runs/first-0")


def test_a_case_has_each_gpu_over_time_with_its_throttling_and_energy(visitor):
    path = visitor.case("gpus-0", "train")
    clock = visitor.charts(path)[0]
    assert [(line["name"], line["y"][0], line["y"][-1]) for line in clock["lines"]] == [
        ("GPU 0", 1980, 1980),
        ("GPU 1", 1980, 1200),
    ]
    assert clock["shades"] == [{"start": 30, "end": 60, "line": 1, "text": "thermal"}]
    assert "GPU energy 36,600 J" in visitor.read(path)  # 300 W and 310 W for a minute


def test_a_case_says_what_differs_and_leads_to_the_last_good_run(visitor):
    path = visitor.case("gpus-0", "train")
    differences = visitor.read(path).partition("What differs from the baseline")[2]
    assert "throttled" in differences.partition("Results")[0]
    assert "step 100 of 100" in differences
    assert link(visitor.page(path), "open the last good run") == visitor.case("gpus-4", "train")


def test_a_case_shows_its_command_and_the_end_of_its_last_log(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    each = replace(suite.measured("a", 1, size="4 GiB"), inputs={"command": 'run "$size"', "env": {"K": "v"}})
    logs = {"repeat-9.stdout.log": "ninth", "repeat-10.stdout.log": b"first\n" + b"\xff\n" * 9000 + b"last"}
    suite.add(0, [each], files={"a": logs})
    path = newcomer.case("s-0", each.case)
    text = newcomer.read(path)
    assert """export K=v export size='4 GiB' run "$size\"""" in text
    assert text.index("last") < text.index("ninth")
    assert "first" not in text
    assert newcomer.get(f"{path}/files/repeat-10.stdout.log").content == logs["repeat-10.stdout.log"]
    newcomer.runs.joinpath("s-0").rename(newcomer.runs / "elsewhere")
    assert "They were pruned" in newcomer.read(path)
    assert "1 passed" in newcomer.read("/runs/s-0")
