import gzip
import os

import pytest

from nightbench.errors import ReadError


def test_each_entry_is_a_case_and_each_measurement_a_run_with_its_commit(read, data_js):
    found = read(data_js([("gemm/f16", 12.5, "ms")], [("gemm/f16", "13", "ms")], entries=("CPU", "GPU jobs")))
    assert [
        (r.suite, r.revision, f"{r.started_at:%F}", r.outcome.executions[0].case) for r in found.runs
    ] == [
        ("solver", "c0", "2024-03-01", "CPU"),
        ("solver", "c0", "2024-03-01", "GPU jobs"),
        ("solver", "c1", "2024-03-02", "CPU"),
        ("solver", "c1", "2024-03-02", "GPU jobs"),
    ]
    assert found.flat()[-1] == ("gemm/f16", "{}", 13, "ms", "lower")
    assert all(value.judged for value in found.values)
    assert all(each.trended for each in found.cases)
    assert not any(run.whole_suite for run in found.runs)


def test_a_commit_measured_twice_gives_two_runs(read, data_js):
    path = data_js([("a", 1, "s")], [("a", 2, "s")])
    path.write_text(path.read_text().replace('"c1"', '"c0"'))
    assert len({run.run_id for run in read(path).runs}) == 2


@pytest.mark.parametrize(
    ("tool", "unit", "better"),
    [
        ("cargo", "ns/iter", "lower"),
        ("pytest", "iter/sec", "higher"),
        ("benchmarkjs", "ops/sec", "higher"),
        ("customBiggerIsBetter", "points", "higher"),
        ("customSmallerIsBetter", "errors/s", "lower"),
        ("jmh", "ops/ms", "higher"),
        ("jmh", "us/op", "lower"),
        ("go", "MB/s", "higher"),
        ("go", "allocs/op", "lower"),
        ("newtool", "ms", "lower"),
        ("newtool", "points", None),
    ],
)
def test_the_direction_follows_the_tool_and_the_unit(read, data_js, tool, unit, better):
    assert read(data_js([("a", 1, unit)], tool=tool)).values[0].better == better


def test_a_go_line_gives_the_same_series_in_old_and_new_versions_of_the_action(read, data_js):
    whole = ("BenchmarkSum", 40, "ns/op\t  16 B/op")
    copies = [("BenchmarkSum - ns/op", 40, "ns/op"), ("BenchmarkSum - B/op", 16, "B/op")]
    found = read(data_js([whole], [whole, *copies], tool="go"))
    one = [("BenchmarkSum", "{}", 40, "ns/op", "lower"), ("BenchmarkSum - B/op", "{}", 16, "B/op", "lower")]
    assert found.flat() == one * 2


def test_repetitions_are_repeats_and_other_namesakes_stay_apart(read, data_js):
    lines = [("A", 1, "ns/op", "9 times\n4 procs"), ("A", 2, "ns/op", "8 times\n4 procs")]
    found = read(data_js([*lines, ("A", 3, "ns/op", "9 times\n8 procs")], tool="go"))
    assert [(v.repeat, v.labels) for v in found.values] == [(1, "{}"), (2, "{}"), (1, '{"occurrence": "2"}')]
    found = read(data_js(lines, tool="catch2"))
    assert [v.labels for v in found.values] == ["{}", '{"occurrence": "2"}']
    assert "label occurrence: A" in found.notes


def test_digits_that_the_action_leaves_in_a_luau_unit_are_dropped(read, data_js):
    assert read(data_js([("a", 1.25, "1ms")], tool="benchmarkluau")).values[0].unit == "ms"


def test_a_result_with_no_value_is_named(read, data_js):
    found = read(data_js([("a", None, "s"), ("b", 1, "s")]))
    assert [v.metric for v in found.values] == ["b"]
    assert 'left out: "a" in run 1 of "Kernels"' in found.notes


def test_it_is_known_by_its_content_however_it_arrives(read, data_js, write, tmp_path):
    path = data_js([("a", 1, "µs")], name="site/dev/bench/data.js")
    text, (reading, writing) = path.read_text(), os.pipe()
    os.write(writing, text.encode())
    os.close(writing)
    forms = [text.partition("=")[2], f"{text};\r\n".encode("utf-16"), gzip.compress(text.encode())]
    others = [write(f"copy{n}", form) for n, form in enumerate(forms)]
    for each in (tmp_path / "site", path.parent, f"/dev/fd/{reading}", *others):
        assert read(each).runs == read(path).runs
    os.close(reading)
    assert len(read(path, *others).runs) == 1


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"value": 1', '"value": "fast"', '"a" in run 1 of "Kernels" is "fast", which is not a number'),
        ('"value": 1', '"value": null', "no result has a value"),
        ('"value": 1,', '"value": 1', r"data.js: line \d+: the JSON is broken"),
        ("1709251200000", "1709251200", "the date of run 1 .* milliseconds"),
        ('"benches"', '"tests"', 'lacks a list of "benches"'),
        ('"entries"', '"suites"', "holds no lists of runs"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(read, data_js, old, new, said):
    path = data_js([("a", 1, "s")])
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ReadError, match=said):
        read(path)
