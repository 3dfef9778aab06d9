import pytest

from nightbench.errors import ReadError

SUITE = """
name: nightly
targets: {rig: {backend: local}}
benchmarks:
  kernels:
    command: ./kernels
    metrics: {latency: {unit: us, better: lower}}
"""


def test_a_unit_of_the_same_kind_is_converted_and_another_kind_starts_a_series(read, data_js):
    found = read(data_js([("a", 900, "ns")], [("a", 1.1, "us")], [("a", 5, "MB")]))
    assert [each[1:4] for each in found.flat()] == [
        ("{}", 900, "ns"),
        ("{}", 1100, "ns"),
        ('{"unit": "MB"}', 5, "MB"),
    ]
    assert "converted" in found.notes
    assert 'a of Kernels in "MB"' in found.notes


def test_a_value_with_no_unit_takes_that_of_the_others_and_is_named(read, data_js):
    found = read(data_js([("a", 1, "")], [("a", 2, "ms")]))
    assert [(v.value, v.unit) for v in found.values] == [(1, "ms"), (2, "ms")]
    assert "no unit" in found.notes


def test_the_latest_direction_holds_for_the_whole_series(read, data_js):
    path = data_js([("a", 1, "points")], [("a", 2, "points")])
    path.write_text(path.read_text().replace("Smaller", "Bigger", 1))
    found = read(path)
    assert {v.better for v in found.values} == {"lower"}
    assert "direction changes" in found.notes


def test_an_unknown_direction_is_asked_for_and_can_be_given(read, data_js):
    path = data_js([("score", 1, "points"), ("size", 1, "MB"), ("time", 1, "s")], tool="newtool")
    assert "--set better.METRIC=higher for one: score of Kernels; size of Kernels." in read(path).notes
    found = read(path, constants={"better": "higher", "better.si*": "lower"})
    assert [v.better for v in found.values] == ["higher", "lower", "lower"]
    assert "Nothing says" not in found.notes


def test_a_default_that_nothing_needs_is_remarked_on(read, data_js):
    assert "overrules the file" in read(data_js([("a", 1, "s")]), constants={"better": "higher"}).notes


def test_a_suite_gives_its_names_and_units(read, data_js):
    found = read(
        data_js([("bench_gemm", 1500, "ns/iter"), ("other", 1, "s")]),
        suite=SUITE,
        metrics={"latency": "bench_gemm"},
    )
    assert (found.runs[0].suite, found.cases[0].place) == ("nightly", ("rig", "", "kernels"))
    assert [(v.metric, v.value, v.unit, v.judged) for v in found.values] == [
        ("latency", 1.5, "us", True),
        ("other", 1, "s", False),
    ]
    assert "does not declare these" in found.notes


def test_a_unit_is_not_taken_for_the_suites_unless_the_user_says_so(read, data_js):
    path = data_js([("latency", 7, "t[usec]")])
    with pytest.raises(ReadError, match=r'--set "unit\.latency=us"'):
        read(path, suite=SUITE)
    assert read(path, suite=SUITE, constants={"unit.latency": "us"}).values[0].value == 7


def test_set_names_the_place_and_adds_parameters_and_labels(read, data_js):
    given = {"target": "rig", "host": "gpu01", "benchmark": "gemm", "param.size": "8", "label.ci": "old"}
    found = read(data_js([("a", 1, "s")]), constants=given)
    assert (found.cases[0].place, found.values[0].labels) == (
        ("rig", "gpu01", "gemm[size=8]"),
        '{"ci": "old"}',
    )


def test_two_files_that_would_share_series_are_named(read, data_js):
    other = data_js([("a", 9, "s")], name="mac/data.js")
    other.write_text(other.read_text().replace("1709251200000", "1709251300000"))
    assert "share their series" in read(data_js([("a", 1, "s")]), other).notes


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"fields": {"time": "date"}, "ignored": ("x",)}, "leave out --map time, --ignore"),
        ({"params": {"n": "n"}, "run_per": "day"}, "leave out --param, --run-per day"),
        ({"constants": {"time": "2024-01-01"}}, "leave out --set time"),
        ({"constants": {"better.a": "up"}}, "write one of higher, lower"),
        ({"constants": {"better.gemn": "lower"}}, 'no metric "gemn"; did you mean "gemm"'),
        ({"metrics": {"x": "gemn"}}, 'no metric "gemn"'),
        ({"metrics": {"a": "gemm"}}, "two metrics would both be a of Kernels"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(read, data_js, options, said):
    with pytest.raises(ReadError, match=said):
        read(data_js([("a", 1, "s"), ("gemm", 1, "s")]), **options)
