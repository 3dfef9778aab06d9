import random
from dataclasses import replace
from datetime import timedelta

import pytest

from nightbench.pages.charts import sparkline
from nightbench.pages.set_up import changes, described
from tests.pages.nights import TONIGHT, Nights, facts
from tests.pages.visitor import link, links


def listed(visitor, query):
    found = [each for each in links(visitor.page(f"/series?{query}")) if each.startswith("/series/")]
    return list(dict.fromkeys(found))


def test_the_list_begins_with_what_regressed(visitor):
    assert listed(visitor, "")[0] == visitor.series("train")
    assert listed(visitor, "state=regressed") == [visitor.series("train")]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("q=GEMM+bf16", 3),
        ("q=rack/gpu03", 2),
        ("q=train&suite=fleet", 0),
        ("q=%25", 1),
        ("q=g_mm", 0),
        ("q=\\", 0),
    ],
)
def test_every_word_of_a_filter_must_occur_as_typed(visitor, query, count):
    assert len(listed(visitor, query)) == count


def test_a_trend_has_its_spread_band_change_point_and_new_driver(visitor):
    (chart,) = visitor.charts(visitor.series("train"))
    (line,) = chart["lines"]
    assert chart["y_label"] == "TFLOP/s (higher is better)"
    assert line["y"] == pytest.approx([500] * 10 + [400] * 4, rel=0.02)
    assert all(
        low <= y <= high > low for low, y, high in zip(line["low"], line["y"], line["high"], strict=True)
    )
    assert 480 < chart["baseline"][-1]["low"] < 500 < chart["baseline"][-1]["high"] < 520
    regression, driver = chart["marks"]
    assert regression["x"] == driver["x"] == (TONIGHT - timedelta(days=3)).timestamp()
    assert regression["label"].startswith("regression -")
    assert driver["text"] == "driver 570.86 → 575.51"
    assert f"/cases/{line['cases'][-1]}" == visitor.case("gpus-0", "train")


def test_the_address_holds_the_overlay_and_the_zoom(visitor):
    other = visitor.series("train", "hpc").rpartition("/")[2]
    (chart,) = visitor.charts(f"{visitor.series('train')}?overlay={other}&start=10&end=20&zero=true")
    assert [line["name"] for line in chart["lines"]] == ["rig", "hpc"]
    assert (chart["view"], chart["from_zero"]) == ([10, 20], True)


def test_new_hardware_is_marked_and_an_experiment_stands_apart(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(2, [suite.measured("a", 1)])
    for ago, baseline in ((1, True), (0, False)):
        suite.add(
            ago, [replace(suite.measured("a", 2), kind="B200")], machine=facts(gpu="B200"), baseline=baseline
        )
    (chart,) = newcomer.charts(newcomer.series("a"))
    assert [(line["name"][:10], len(line["x"]), line["hollow"]) for line in chart["lines"]] == [
        ("rig (B200)", 1, False),
        ("rig (EPYC ", 1, False),
        ("experiment", 1, True),
    ]
    assert [mark["text"] for mark in chart["marks"]] == ["GPUs 2 x H100 → 2 x B200"]


@pytest.mark.slow
def test_the_band_follows_a_change_of_unit(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    for ago in range(7, 0, -1):
        suite.add(ago, [suite.measured("a", 2, unit="s")], judged=ago == 1)
    suite.add(0, [suite.measured("a", 2000, unit="ms")], judged=False)
    (chart,) = newcomer.charts(newcomer.series("a"))
    assert chart["baseline"][0]["level"] == pytest.approx(2000, rel=0.02)


@pytest.mark.slow
def test_a_series_says_what_it_would_show_and_the_too_noisy_are_listed(newcomer, database):
    suite, dice = Nights(database, newcomer.runs, "s"), random.Random(1)
    for ago in range(40, -1, -1):
        levels = {"calm": 100, "wild": dice.uniform(40, 160)}
        suite.add(ago, [suite.measured(name, level) for name, level in levels.items()], judged=not ago)
    assert "Would show 4% within three nights." in newcomer.read(newcomer.series("calm"))
    assert listed(newcomer, "state=too+noisy") == [newcomer.series("wild")]
    for path in ("/series?state=too+noisy", newcomer.series("wild")):
        assert "What would help is a quieter machine: its repeats agree" in newcomer.read(path)
    assert "2 series 2 stable 1 too noisy" in newcomer.read("/series")


@pytest.mark.slow
def test_a_long_list_has_pages_that_keep_the_filter(newcomer, database):
    suite = Nights(database, newcomer.runs, "s")
    suite.add(
        0, [suite.measured(name, 1, n=str(n)) for name in ("ab", "cd") for n in range(101)], judged=False
    )
    second = link(newcomer.page("/series?q=cd"), "Next")
    assert "cd[n=100]" in newcomer.read(f"/series{second}")
    assert len(listed(newcomer, second[1:])) == 1


@pytest.mark.parametrize("values", [[0.0], [5.0, 5.0], [-3.0, 2.0], [1.7e308, -1.7e308], [5e-324, 0.0]])
def test_a_sparkline_stays_in_its_box(values):
    places = [tuple(map(float, each.split(","))) for each in sparkline(values).points.split()]
    assert len(places) == len(values)
    assert all(0 <= x <= 150 and 0 <= y <= 32 for x, y in places)


def test_a_failed_probe_is_no_change_of_the_machine():
    before = described({**facts(), "versions": {"torch": "2.8"}, "memory_bytes": 2**36 - 4096})
    after = described({**facts(), "gpus": None, "versions": {"torch": "2.9"}, "memory_bytes": 2**36 - 8192})
    assert changes(before, after) == {"torch": "2.8 → 2.9"}
