"""The sheet of panels that the trend and the sweeps are drawn on."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nightbench.presentation.palette import GREY, INK
from nightbench.presentation.wording import line, number
from nightbench.run.executions import Execution

_DPI = 130
_WIDE_IN, _NARROW_IN = 12.0, 8.6
_PANEL_IN, _TALL_PANEL_IN, _HEAD_IN, _FOOT_IN = 2.45, 3.0, 0.72, 0.3
_LEFT_IN, _RIGHT_IN, _ABOVE_IN, _BELOW_IN = 0.8, 0.36, 0.7, 0.48
# Axis limits are found by subtracting and padding, which overflows near the largest float.
_LARGEST = 1e300
_STYLE: dict[Any, object] = {
    "text.parse_math": False,
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": "#b0b0b0",
    "axes.labelcolor": GREY,
    "axes.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "ytick.left": False,
}


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    """The user's matplotlibrc has no say: with `text.usetex`, a case's name would be run as TeX."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class Panel(NamedTuple):
    description: str
    execution: Execution | None
    """The case that it is about."""
    left_in: float
    top_in: float


@dataclass(frozen=True)
class Chart:
    """With where its panels are, so that a page can lay them out to fit its own width."""

    png: bytes
    key: str
    footer: str
    size_in: tuple[float, float]
    panel_size_in: tuple[float, float]
    panels: Sequence[Panel]


class Sheet:
    """Laid out by arithmetic, since matplotlib's layout engines take longer than the drawing."""

    def __init__(self, panels: int, most_columns: int, title: str, key: str, footer: str) -> None:
        self.columns = max(1, min(most_columns, 2 if panels == 4 else panels))
        self._width_in = _WIDE_IN if self.columns == most_columns else _NARROW_IN
        self._panel_size_in = (
            self._width_in / self.columns,
            _PANEL_IN if most_columns > 2 else _TALL_PANEL_IN,
        )
        self._height_in = _HEAD_IN + math.ceil(panels / self.columns) * self._panel_size_in[1] + _FOOT_IN
        self._figure = Figure(figsize=(self._width_in, self._height_in), dpi=_DPI)
        self._canvas = FigureCanvasAgg(self._figure)
        self._key, self._footer = key, footer
        self._panels: list[Panel] = []
        self._text(0.15, 0.3, title, self._width_in, size=13, weight="bold")
        self._text(0.15, 0.54, key, self._width_in, color=GREY, size=8)
        self._text(0.15, self._height_in - 0.12, footer, self._width_in, color=GREY, size=8)

    def panel(self, heading: tuple[str, str, str], colour: str = GREY, of: Execution | None = None) -> Axes:
        """The next one, under three lines of text of which the last is in `colour`."""
        width_in, height_in = self._panel_size_in
        row, column = divmod(len(self._panels), self.columns)
        left_in, top_in = column * width_in, _HEAD_IN + row * height_in
        self._panels.append(Panel(line("; ".join(heading)), of, left_in, top_in))
        self._text(left_in + 0.15, top_in + 0.22, heading[0], width_in, size=9.5, weight="bold")
        self._text(left_in + 0.15, top_in + 0.4, heading[1], width_in)
        self._text(left_in + 0.15, top_in + 0.57, heading[2], width_in, color=colour)
        return self._figure.add_axes(
            (
                (left_in + _LEFT_IN) / self._width_in,
                1 - (top_in + height_in - _BELOW_IN) / self._height_in,
                (width_in - _LEFT_IN - _RIGHT_IN) / self._width_in,
                (height_in - _ABOVE_IN - _BELOW_IN) / self._height_in,
            )
        )

    def finished(self) -> Chart:
        saved = io.BytesIO()
        self._figure.savefig(saved, format="png", pil_kwargs={"compress_level": 4})
        size_in = (self._width_in, self._height_in)
        return Chart(saved.getvalue(), self._key, self._footer, size_in, self._panel_size_in, self._panels)

    def _text(self, left_in: float, top_in: float, text: str, room_in: float, **style: str | float) -> None:
        """Shortened to stay within `room_in`."""
        drawn = self._figure.text(
            left_in / self._width_in, 1 - top_in / self._height_in, line(text), dict(style)
        )
        room_in -= 0.25
        if len(text) > room_in * 10:
            renderer = self._canvas.get_renderer()  # type: ignore[no-untyped-call]
            while (width_in := drawn.get_window_extent(renderer).width / _DPI) > room_in:
                drawn.set_text(line(text, int(len(drawn.get_text()) * room_in / width_in) - 1))


def axes_width_in(axes: Axes) -> float:
    return axes.bbox.width / _DPI


def drawable(value: float) -> float:
    return max(-_LARGEST, min(_LARGEST, value))


def value_axis(axes: Axes, values: Sequence[float], unit: str | None, better: str | None) -> None:
    """Spans at least 4% of the level, so that a flat series looks flat."""
    low, high = min(values), max(values)
    middle = low / 2 + high / 2
    half = max((high - low) * 0.6, abs(middle) * 0.02) or 1
    bottom, top = max(middle - half, -half / 20) if low >= 0 else middle - half, middle + half
    axes.set_ylim(bottom, top)
    ticks = [
        float(t)
        for t in MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(bottom, top)
        if bottom <= t <= top
    ]
    axes.set_yticks(ticks, [_tick(tick) for tick in ticks])
    # The label is turned on its side, so these arrows point up and down.
    label = {"higher": "{}   better →", "lower": "← better   {}"}.get(better or "", "{}")
    axes.set_ylabel(label.format(line(unit or "", 12)).strip())
    axes.yaxis.set_label_coords(-0.53 / axes_width_in(axes), 0.5)


def _tick(value: float) -> str:
    for size, prefix in ((1e15, ""), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e5, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if prefix == 'k' else size):.4g}{prefix}" if prefix else f"{value:.3g}"
    return f"{value:.3g}" if 0 < abs(value) < 1e-3 else number(value)
