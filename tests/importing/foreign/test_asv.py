import math

import pytest

from nightbench.errors import ReadError

MARCH_1_MS, DAY_MS = 1_709_251_200_000, 86_400_000
SORT, AXES = "lists.Sort.time_sort", [["10", "20"], ["'quick'", "'heap'"]]
BENCHMARKS = {
    SORT: {"type": "time", "unit": "seconds", "version": "v2", "params": AXES, "param_names": ["n", "kind"]},
    "lists.time_copy": {"type": "time", "unit": "seconds", "version": "v2", "params": [], "param_names": []},
    "lists.track_rate": {
        "type": "track",
        "unit": "items/s",
        "version": "v2",
        "params": [],
        "param_names": [],
    },
    "lists.track_swaps": {"type": "track", "unit": "unit", "version": "v2", "params": [], "param_names": []},
    "version": 2,
}
SUITE = """
name: nightly
targets: {box: {backend: local}}
benchmarks:
  copy: {was: lists.time_copy, command: ./copy, metrics: {time: {unit: ms, better: lower}}}
"""


@pytest.fixture
def result(write):
    write("project/asv.conf.json", '{\n// "project": "no",\n"project": "My Lists", "results_dir": "out/asv"}')
    write("project/out/asv/benchmarks.json", BENCHMARKS)

    def result(results, day=0, machine="box", env="py3.12", cpu="Xeon", **more):
        write(f"project/out/asv/{machine}/machine.json", {"machine": machine, "version": 1})
        data = {
            "commit_hash": f"c{day}",
            "date": MARCH_1_MS + day * DAY_MS,
            "env_name": env,
            "params": {"machine": machine, "cpu": cpu, "num_cpu": "8"},
            "python": "3.12",
            "requirements": {"numpy": "2.1", "scipy": ""},
            "result_columns": ["result", "params", "version", "started_at", "samples"],
            "results": results,
            "version": 2,
        }
        return write(f"project/out/asv/{machine}/c{day}-{env}.json", data | more)

    return result


def test_each_combination_is_a_case_with_its_own_status(read, result):
    found = read(result({SORT: [[1.5, None, math.nan, 4.5], AXES, "v2"]}))
    assert [(e.case.removeprefix(SORT), e.status, e.trended) for e in found.cases] == [
        ("[environment=py3.12,kind=quick,n=10]", "passed", True),
        ("[environment=py3.12,kind=heap,n=10]", "broken", False),
        ("[environment=py3.12,kind=quick,n=20]", "skipped", False),
        ("[environment=py3.12,kind=heap,n=20]", "passed", True),
    ]
    assert found.flat() == [("time", '{"version": "v2"}', value, "s", "lower") for value in (1.5, 4.5)]
    assert "broken cases" in found.notes
    assert "skipped cases" in found.notes


def test_a_failed_build_breaks_every_combination(read, result):
    found = read(result({SORT: [], "lists.time_copy": [[1]]}))
    assert [each.status for each in found.cases] == ["broken"] * 4 + ["passed"]


def test_a_run_is_a_commit_in_the_order_of_commits_and_not_of_measuring(read, result, tmp_path):
    result({"lists.time_copy": [[1], [], "v2", MARCH_1_MS + 9 * DAY_MS]})
    result({"lists.time_copy": [[2], [], "v2", MARCH_1_MS + 5 * DAY_MS]}, day=1)
    result({"lists.time_copy": [[3], [], "v2"]}, day=1, machine="arm", env="py3.13")
    found = read(tmp_path / "project")
    assert [(r.suite, r.revision, r.started_at.day) for r in found.runs] == [
        ("My-Lists", "c0", 1),
        ("My-Lists", "c1", 2),
    ]
    assert found.cases[0].started_at.day == 10
    assert [(e.target, e.params["environment"]) for e in found.cases[1:]] == [
        ("arm", "py3.13"),
        ("box", "py3.12"),
    ]
    facts = found.runs[0].outcome.hardware[found.cases[0].hardware].facts
    assert (facts["cpu"], facts["versions"]) == (
        {"model": "Xeon", "threads": 8},
        {"python": "3.12", "numpy": "2.1"},
    )
    results = tmp_path / "project/out/asv"
    assert read(results).runs == read(*sorted(results.rglob("*.json"))).runs == found.runs
    assert [run.run_id for run in read(results / "box").runs] == [run.run_id for run in found.runs]


def test_format_1_gives_the_same_as_format_2(read, result):
    new = read(result({SORT: [[1, 2, 3, 4], AXES, "v2"], "lists.time_copy": [[5]], "lists.track_rate": []}))
    old = {SORT: {"result": [1, 2, 3, 4], "params": AXES}, "lists.time_copy": 5, "lists.track_rate": None}
    assert read(result(old, version=1, benchmark_version={SORT: "v2"})).runs == new.runs


def test_samples_are_repeats_when_their_median_is_the_result(read, result):
    found = read(result({"lists.time_copy": [[2], [], "v2", None, [[3, 1, 2]]]}))
    assert [(v.repeat, v.value) for v in found.values] == [(1, 3), (2, 1), (3, 2)]
    found = read(result({"lists.time_copy": [[1], [], "v2", None, [[3, 1, 2]]]}))
    assert [v.value for v in found.values] == [1]
    assert "Samples whose median" in found.notes


def test_units_and_directions_come_from_the_kind_of_benchmark(read, result):
    names = ("lists.track_rate", "lists.track_swaps", "gone.peakmem_load", "gone.MemTable")
    found = read(result({name: [[1]] for name in names}))
    assert [(v.metric, v.unit, v.better) for v in found.values] == [
        ("value", "items/s", "higher"),
        ("value", None, None),
        ("peak_memory", "B", "lower"),
        ("memory", "B", "lower"),
    ]
    assert "for one: value of lists.track_swaps" in found.notes


def test_parameters_that_print_alike_or_with_an_address_stay_apart_and_stable(read, result):
    axis = ["1", "'1'", "<function f at 0x7f01>", "<function f at 0x7f02>"]
    found = read(result({"gone.time_call": [[1, 2, 3, 4], [axis]]}))
    assert [e.params["param1"] for e in found.cases] == ["1", "'1'", "<function f>", "<function f> (2)"]


def test_versions_stay_apart_and_a_suite_continues_the_present_one(read, result):
    paths = [
        result({"lists.time_copy": [[0.5], [], version]}, day) for day, version in enumerate(("v1", "v2"))
    ]
    assert [v.labels for v in read(*paths).values] == ['{"version": "v1"}', '{"version": "v2"}']
    found = read(*paths, suite=SUITE)
    assert [(v.labels, v.value, v.unit) for v in found.values] == [
        ('{"version": "v1"}', 500, "ms"),
        ("{}", 500, "ms"),
    ]
    assert {each.case for each in found.cases} == {"copy"}


def test_machines_or_environments_are_not_merged_within_a_run(read, result):
    row = {"lists.time_copy": [[1]]}
    with pytest.raises(ReadError, match="would be one case of one run"):
        read(result(row), result(row, machine="arm"), constants={"target": "rig"})
    with pytest.raises(ReadError, match="would be one case of one run"):
        read(result(row), result(row, env="py3.13"), suite=SUITE)


def test_a_change_of_cpu_is_named(read, result):
    row = {"lists.time_copy": [[1]]}
    assert "CPU changes" in read(result(row), result(row, day=1, cpu="Epyc")).notes


@pytest.mark.parametrize(
    ("results", "more", "said"),
    [
        ({SORT: [[1, 2, 3], AXES]}, {}, "c0-py3.12.json: the results of lists.Sort.time_sort do not match"),
        ({SORT: [[1], "n"]}, {}, "do not match its parameters"),
        ({SORT: [[1]]}, {"version": 3}, "is 3, .*upgrade"),
        ({SORT: [[1]]}, {"date": None}, "the commit's date"),
        ({SORT: 1}, {}, "result_columns"),
    ],
)
def test_a_damaged_file_is_refused(read, result, results, more, said):
    with pytest.raises(ReadError, match=said):
        read(result(results, **more))


def test_other_json_is_not_taken_for_asvs(read, write):
    with pytest.raises(ReadError, match="not from `nightbench export`"):
        read(write("benchmarks.json", {"machine": "x", "version": 1, "results": []}))
