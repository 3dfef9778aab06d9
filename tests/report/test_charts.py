import io

import matplotlib
import pytest
from PIL import Image

from nightbench.presentation.wording import number
from nightbench.report.history import read_history
from nightbench.report.series import series_of_run
from nightbench.report.sweeps import draw_sweeps, sweeps_of
from nightbench.report.trend import draw_trend
from tests.report.runs import info_of, measured


def trend_of(*executions):
    return draw_trend("nightly", read_history(None, info_of(0), executions, []))


@pytest.mark.slow
def test_the_trend_says_how_many_series_it_does_not_draw():
    chart = trend_of(*(measured("gemm", n, n + 2, params={"n": str(n)}) for n in range(200)))

    assert "185 of 200 series are not drawn" in chart.footer
    assert chart.panels[0].description == "gemm[n=0]; tflops on rig; 1 TFLOP/s  ·  ↑ higher is better"
    assert Image.open(io.BytesIO(chart.png)).height < 2000


@pytest.mark.parametrize(
    ("build", "tag", "label"),
    [
        ("12", None, "#12 3f9c2ab"),
        ("12", "v1.2", "#12 v1.2"),
        ("v1.2", "v1.2", "v1.2"),
        ("3f9c2ab41d", None, "3f9c2ab"),
    ],
)
def test_the_trends_axis_names_the_tag_or_commit(monkeypatch, build, tag, label):
    drawn = []
    monkeypatch.setattr("matplotlib.axes.Axes.set_xticks", lambda _, _ticks, labels: drawn.extend(labels))
    info = info_of(0, build=build, revision="3f9c2ab41d" * 4, revision_tag=tag)
    draw_trend("nightly", read_history(None, info, [measured("gemm", 1)], []))
    assert [each.partition("\n")[0] for each in drawn] == [label]


def test_a_check_that_stands_at_zero_takes_no_panel():
    checks = [measured("check", 0, params={"n": name}) for name in "12"]

    chart = trend_of(*checks, measured("gemm", 1))

    assert [panel.execution.case for panel in chart.panels] == ["gemm"]
    assert "2 of 3 series are not drawn. They are checks that stand at 0." in chart.footer
    assert sweeps_of(series_of_run("run", checks)) == []


@pytest.mark.filterwarnings("error")
def test_any_name_and_any_number_can_be_drawn_whatever_the_users_settings():
    tex = r"$\frac{$ 漢字"
    cases = [
        measured("a", *numbers, metric=tex, unit=tex, params={"n": name, "m": tex * 30 + str(numbers)})
        for name, numbers in ((tex, [-1, 0, 0]), ("\0\ud800", [-1.7e308, 1, 1.7e308]), ("", [5e-324]))
    ]
    with matplotlib.rc_context({"text.usetex": True}):
        assert len(trend_of(*cases).panels) == 3
        assert len(draw_sweeps(tex, sweeps_of(series_of_run("run", cases))).panels) == 1


def test_a_sweep_runs_along_its_numeric_parameter_and_names_the_best_point():
    seconds = {("512Mi", "a"): 3, ("2Gi", "a"): 2, ("512Mi", "b"): 4, ("2Gi", "b"): 1, ("2Gi", "c"): 9}
    cases = [
        measured("copy", s, unit="s", better="lower", params={"mode": mode, "size": size, "fixed": "1"})
        for (size, mode), s in seconds.items()
    ]

    [sweep] = sweeps_of(series_of_run("run", [*cases, measured("single", 1, params={"n": "1"})]))

    assert sweep.axis == "size"
    assert draw_sweeps("nightly", [sweep]).panels[0].description.endswith("best: 1 s at mode=b, size=2Gi")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (612.53, "612.5"),
        (100, "100"),
        (1234567.8, "1,234,568"),
        (0.028, "0.028"),
        (2.9e12, "2.9e+12"),
    ],
)
def test_numbers_keep_four_digits(value, text):
    assert number(value) == text


@pytest.mark.slow
def test_a_sweeps_legend_is_in_the_order_of_its_numbers(monkeypatch):
    legends, legend = [], matplotlib.axes.Axes.legend
    monkeypatch.setattr(matplotlib.axes.Axes, "legend", lambda *a, **k: legends.append(legend(*a, **k)))
    cases = [measured("a", n * x, params={"n": str(n), "x": str(x)}) for n in (16, 1, 4) for x in range(1, 5)]
    draw_sweeps("nightly", sweeps_of(series_of_run("run", cases)))
    assert [text.get_text().strip() for text in legends[0].get_texts()] == ["n=1", "n=4", "n=16"]
