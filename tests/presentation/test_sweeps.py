from nightbench.presentation.positions import in_order, positions_of
from nightbench.presentation.sweeps import SweepPoint, find_sweeps


def point(value, metric="time", benchmark="copy", site="rig", **params):
    return SweepPoint(benchmark, metric, "s", "lower", site, params, "{}", value, value, value)


def test_a_metric_that_is_the_same_everywhere_has_no_best_and_is_no_sweep():
    assert find_sweeps(point(value, metric=f"always {value}", n=n) for value in (0, 8) for n in "12") == []


def test_several_hosts_alone_are_no_sweep():
    assert find_sweeps([point(1, site="a", n="1"), point(2, site="b", n="1")]) == []


def test_an_axis_of_numbers_comes_before_one_with_more_names():
    times = {("1Ki", "a"): 3, ("2Ki", "a"): 2, ("1Ki", "b"): 4, ("2Ki", "c"): 1}
    (sweep,) = find_sweeps(point(s, mode=mode, size=size, fixed="1") for (size, mode), s in times.items())
    assert (sweep.axes, sweep.best_setting) == (["size", "mode"], "mode=c, size=2Ki")
    lines = {name: {at: p.value for at, p in line.items()} for name, line in sweep.lines("size").items()}
    assert lines == {"mode=c": {"2Ki": 1}, "mode=a": {"2Ki": 2, "1Ki": 3}, "mode=b": {"1Ki": 4}}


def test_every_benchmarks_first_metric_comes_before_any_second():
    named = [("a", "x"), ("a", "y"), ("b", "x")]
    sweeps = find_sweeps(point(n, metric, benchmark, n=str(n)) for benchmark, metric in named for n in (1, 2))
    assert [sweep.name for sweep in sweeps] == ["a: x", "b: x", "a: y"]


def test_settings_are_in_the_order_of_their_amounts():
    for names in (
        ["n=1", "n=4", "n=16", "n=auto"],
        ["size=512Ki, rate=0.25", "size=512Ki, rate=0.5", "size=1Mi, rate=-1"],
        ["tp1", "tp4", "tp16"],
    ):
        assert sorted([*names[1:], names[0]], key=in_order) == names
    assert list(positions_of(["tp1", "tp16", "tp4"])[0]) == ["tp1", "tp4", "tp16"]
