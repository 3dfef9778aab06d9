"""Sweep charts: a metric against the parameter or label that was varied most, with the best point."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from nightbench.presentation.palette import INK, LINES
from nightbench.presentation.wording import direction, line, quantity, site
from nightbench.report.figures import Chart, Sheet, axes_width_in, drawable, house_style, value_axis
from nightbench.report.positions import amount_of, positions_of
from nightbench.report.series import Series
from nightbench.store.trends import Point

_MOST_PANELS, _MOST_LINES, _MOST_TICKS, _MARKED_POINTS = 6, 6, 9, 40
_MARKERS = "osD^vP"
_SITE = " site"  # No parameter can have this name.

Setting = Mapping[str, str]


@dataclass(frozen=True)
class Sweep:
    benchmark: str
    metric: str
    unit: str | None
    better: str | None
    axis: str
    points: Sequence[tuple[Setting, Point]]
    """A setting holds only what varies. The best point is first, if either way is better."""


def find_sweeps(series: Sequence[Series]) -> list[Sweep]:
    """In the order of `series`, with every benchmark's first before any one's second."""
    groups: dict[tuple[str, str, str | None, str | None], list[tuple[Setting, Point]]] = {}
    for one in sorted(series, key=lambda one: one.id or 0):
        if one.point:
            each = one.execution
            setting = {**json.loads(one.labels), **each.params, _SITE: site(each.target, each.host)}
            groups.setdefault((each.benchmark, one.metric, one.unit, one.better), []).append(
                (setting, one.point)
            )
    order = dict.fromkeys((one.execution.benchmark, one.metric, one.unit, one.better) for one in series)
    taken: Counter[str] = Counter()
    turns = []
    for key in filter(groups.__contains__, order):
        points = groups[key]
        names = dict.fromkeys(name for setting, _ in points for name in setting)
        values = {name: {setting.get(name, "") for setting, _ in points} for name in names}
        varied = [name for name in names if len(values[name]) > 1]
        axes = [name for name in varied if name != _SITE]
        if axes and any(point.value for _, point in points):
            axis = max(axes, key=lambda n: (all(amount_of(v) is not None for v in values[n]), len(values[n])))
            sign = {"higher": -1, "lower": 1}.get(key[3] or "", 0)
            points = [({name: setting.get(name, "") for name in varied}, point) for setting, point in points]
            points.sort(key=lambda entry: sign * entry[1].value)
            turns.append((taken[key[0]], Sweep(*key, axis, points)))
            taken[key[0]] += 1
    return [sweep for _, sweep in sorted(turns, key=lambda entry: entry[0])]


def draw_sweeps(suite: str, sweeps: Sequence[Sweep]) -> Chart:
    shown = sweeps[:_MOST_PANELS]
    footer = (
        f"{len(sweeps) - len(shown):,} of {len(sweeps):,} sweeps are not drawn; results.csv has them all."
    )
    with house_style():
        key = "● median of the repeats  ·  shaded: their range  ·  ringed: the best point"
        sheet = Sheet(len(shown), 2, f"{suite}: sweeps of this run", key, footer * (len(sweeps) > len(shown)))
        for sweep in shown:
            lines: dict[str, list[tuple[str, Point]]] = {}
            for setting, point in sweep.points:
                rest = {name: value for name, value in setting.items() if name != sweep.axis}
                lines.setdefault(_described(rest), []).append((setting[sweep.axis], point))
            drawn = dict(sorted(list(lines.items())[:_MOST_LINES]))
            hidden = f"{len(drawn)} of {len(lines):,} lines drawn" * (len(lines) > len(drawn))
            subtitle = "  ·  ".join(filter(None, [sweep.metric, direction(sweep.better), hidden]))
            setting, point = sweep.points[0]
            best = f"best: {quantity(point.value, sweep.unit)} at {_described(setting)}" * bool(sweep.better)
            _plot(sheet.panel((sweep.benchmark, subtitle, best)), sweep, drawn)
        return sheet.finished()


def _described(setting: Setting) -> str:
    return ", ".join(value if name == _SITE else f"{name}={value}" for name, value in setting.items())


def _plot(axes: Axes, sweep: Sweep, lines: Mapping[str, Sequence[tuple[str, Point]]]) -> None:
    positions, scale = positions_of([text for points in lines.values() for text, _ in points])
    levels: list[float] = []
    for (name, points), colour, marker in zip(lines.items(), LINES, _MARKERS, strict=False):
        rows = sorted((positions[t], drawable(p.value), drawable(p.low), drawable(p.high)) for t, p in points)
        x, values, lows, highs = zip(*rows, strict=True)
        is_dense = len(rows) > _MARKED_POINTS
        axes.vlines(x, lows, highs, color=colour, alpha=0.3, linewidth=0.8 if is_dense else 4)
        axes.plot(
            x, values, color=colour, marker=marker, markersize=1.5 if is_dense else 4.5,
            linewidth=0 if scale == "names" or is_dense else 1.3, label=f" {line(name, 26)}",
        )  # fmt: skip
        levels += [*lows, *highs]
    if sweep.better:
        setting, point = sweep.points[0]
        best = (positions[setting[sweep.axis]], drawable(point.value))
        axes.plot(*best, "o", markersize=11, markerfacecolor="none", markeredgecolor=INK)
    if len(lines) > 1:
        box = axes.get_position()
        longest = min(26, max(map(len, lines)))
        kept = 1 - (0.25 + longest * 0.065) / axes_width_in(axes)
        axes.set_position((box.x0, box.y0, box.width * kept, box.height))
        axes.legend(
            loc="upper left", bbox_to_anchor=(1, 1.03), frameon=False, fontsize=7.5, handletextpad=0.2
        )
    value_axis(axes, levels, sweep.unit, sweep.better)
    _parameter_axis(axes, positions)
    axes.set_xlabel(line(sweep.axis, 40) + (" (log scale)" if scale == "log" else ""), labelpad=2)


def _parameter_axis(axes: Axes, positions: Mapping[str, float]) -> None:
    """Values are written as they were typed, as many as fit."""
    low, high = min(positions.values()), max(positions.values())
    span = high - low or 1.0
    letters = axes_width_in(axes) * 13
    room = min(max(map(len, positions)), max(10, int(letters / len(positions)) - 2))
    gap = span * max(1 / (_MOST_TICKS + 2), (room + 1) / letters)
    ticks: dict[float, str] = {}
    for text, position in positions.items():
        if not ticks or position - next(reversed(ticks)) >= gap:
            ticks[position] = line(text, max(room, 2))
    axes.set_xticks(list(ticks), list(ticks.values()))
    margin = span * max(0.05, 0.4 / len(positions))
    axes.set_xlim(low - margin, high + margin)
