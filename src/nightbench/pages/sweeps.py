"""A run's sweeps: a metric against each parameter or label that was varied, with the best point."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nightbench.pages.charts import Chart, Line
from nightbench.presentation.wording import line, site
from nightbench.report.positions import positions_of
from nightbench.store.pages_series import Reading

_MOST_LINES = 7
_SITE = " site"  # No parameter can have this name.

Setting = Mapping[str, str]


@dataclass(frozen=True)
class Sweep:
    name: str
    axes: Sequence[str]
    points: Sequence[tuple[Setting, Reading]]
    """A setting holds only what varies. The best point is first, if either way is better."""

    @property
    def best(self) -> Reading:
        return self.points[0][1]

    @property
    def best_setting(self) -> str:
        return _described(self.points[0][0])

    def charts(self) -> list[tuple[Chart, int]]:
        """One for each axis, with how many lines it leaves out."""
        return [self._chart(axis) for axis in self.axes]

    def _chart(self, axis: str) -> tuple[Chart, int]:
        lines: dict[str, dict[str, Reading]] = {}
        for setting, reading in self.points:
            rest = {name: value for name, value in setting.items() if name != axis}
            lines.setdefault(_described(rest), {}).setdefault(setting[axis], reading)
        # Varying one axis at a time leaves lone points on every other axis, which say nothing about it.
        telling = [name for at, (name, some) in enumerate(lines.items()) if len(some) > 1 or at == 0]
        telling = telling if len(telling) > 1 or len(lines[telling[0]]) > 1 else list(lines)
        # From the best line to the worst, evenly.
        step = max(1, (len(telling) - 1) / (_MOST_LINES - 1))
        drawn = [telling[round(at * step)] for at in range(min(len(telling), _MOST_LINES))]
        places, scale = positions_of([text for name in drawn for text in lines[name]])
        best, unit = self.best, line(self.best.unit or "", 24)
        chart = Chart(
            axis,
            "ticks",
            unit,
            [
                _line(name, colour, axis, lines[name], places, scale != "names")
                for colour, name in enumerate(sorted(drawn, key=_naturally))
            ],
            x_label=line(axis, 40) + " (log scale)" * (scale == "log"),
            y_label=unit,
            from_zero=True,
            ticks=[(at, line(text, 16)) for text, at in places.items()],
            ring=(places[self.points[0][0][axis]], best.value) if best.better else None,
        )
        return chart, len(telling) - len(drawn)


def find_sweeps(readings: Sequence[Reading]) -> list[Sweep]:
    """Every benchmark's first metric comes before any one's second."""
    groups: dict[tuple[str, str, str | None], list[tuple[Setting, Reading]]] = {}
    for each in readings:
        labels = json.loads(each.labels) if each.labels != "{}" else {}
        setting = {**labels, **each.params, _SITE: site(each.target, each.host)}
        groups.setdefault((each.benchmark, each.metric, each.unit), []).append((setting, each))
    turns: dict[str, int] = {}
    sweeps = []
    for (benchmark, metric, _), points in groups.items():
        names = dict.fromkeys(name for setting, _ in points for name in setting)
        sizes = {name: len({setting.get(name, "") for setting, _ in points}) for name in names}
        varied = [name for name in names if sizes[name] > 1]
        axes = sorted((name for name in varied if name != _SITE), key=lambda name: -sizes[name])
        # A count of wrong results is the same everywhere, and has no best.
        if axes and len({each.value for _, each in points}) > 1:
            sign = {"higher": -1, "lower": 1}.get(points[0][1].better or "", 0)
            points = [({name: setting.get(name, "") for name in varied}, each) for setting, each in points]
            points.sort(key=lambda entry: sign * entry[1].value)
            turns[benchmark] = turns.get(benchmark, 0) + 1
            sweeps.append((turns[benchmark], Sweep(f"{benchmark}: {metric}", axes, points)))
    return [sweep for _, sweep in sorted(sweeps, key=lambda entry: entry[0])]


def _naturally(name: str) -> str:
    """`size=4` goes before `size=16`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _described(setting: Setting) -> str:
    return ", ".join(value if name == _SITE else f"{name}={value}" for name, value in setting.items())


def _line(
    name: str,
    colour: int,
    axis: str,
    points: Mapping[str, Reading],
    places: Mapping[str, float],
    joined: bool,
) -> Line:
    texts = sorted(points, key=places.__getitem__)
    return Line(
        line(name, 80),
        colour,
        [places[text] for text in texts],
        [points[text].value for text in texts],
        [points[text].low for text in texts],
        [points[text].high for text in texts],
        [points[text].execution_id for text in texts],
        [line(f"{axis}={text}", 80) for text in texts],
        joined=joined,
    )
