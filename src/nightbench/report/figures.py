"""The sheet of panels that the trend and the sweeps are drawn on."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from nightbench.report.palette import GREY, INK
from nightbench.report.wording import line, number

_DPI = 130
_WIDTH_IN, _PANEL_IN, _HEAD_IN, _FOOT_IN = 12.0, 2.45, 0.72, 0.3
_LEFT_IN, _RIGHT_IN, _ABOVE_IN, _BELOW_IN = 0.78, 0.22, 0.68, 0.48
# Axis limits are found by subtracting and padding, which overflows near the largest float.
_LARGEST = 1e300
_STYLE = {
    "text.parse_math": False,
    "font.size": 8.5,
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
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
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


class Sheet:
    """Laid out by arithmetic, since matplotlib's layout engines take longer than the drawing."""

    def __init__(self, panels: int, most_columns: int, title: str, key: str, footer: str) -> None:
        self.columns = max(1, min(most_columns, 2 if panels == 4 else panels))
        self._panel_in = _PANEL_IN * (1.0 if self.columns > 2 else 1.25)
        rows = math.ceil(panels / self.columns)
        self._height_in = _HEAD_IN + rows * self._panel_in + _FOOT_IN
        self.figure = Figure(figsize=(_WIDTH_IN, self._height_in), dpi=_DPI)
        self.letters = int((_WIDTH_IN / self.columns - 0.35) * 15.5)
        """About how many fit across a panel."""
        self._text(0.15, 0.3, line(title, 100), size=13, weight="bold")
        self._text(0.15, 0.54, key, color=GREY)
        self._text(0.15, self._height_in - 0.12, footer, color=GREY)

    def panel(self, place: int, title: str, subtitle: str, remark: str, colour: str = GREY) -> Axes:
        row, column = divmod(place, self.columns)
        width_in = _WIDTH_IN / self.columns
        left_in, top_in = column * width_in, _HEAD_IN + row * self._panel_in
        self._text(left_in + 0.15, top_in + 0.2, line(title, int(self.letters * 0.8)), size=9, weight="bold")
        self._text(left_in + 0.15, top_in + 0.38, line(subtitle, self.letters))
        self._text(left_in + 0.15, top_in + 0.55, line(remark, self.letters), color=colour)
        return self.figure.add_axes(
            (
                (left_in + _LEFT_IN) / _WIDTH_IN,
                1 - (top_in + self._panel_in - _BELOW_IN) / self._height_in,
                (width_in - _LEFT_IN - _RIGHT_IN) / _WIDTH_IN,
                (self._panel_in - _ABOVE_IN - _BELOW_IN) / self._height_in,
            )
        )

    def png(self) -> bytes:
        canvas = FigureCanvasAgg(self.figure)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        saved = io.BytesIO()
        Image.frombuffer("RGBA", size, pixels).convert("RGB").save(saved, "png", compress_level=4)
        return saved.getvalue()

    def _text(self, left_in: float, top_in: float, text: str, **style: str | float) -> None:
        self.figure.text(left_in / _WIDTH_IN, 1 - top_in / self._height_in, text, dict(style))


def drawable(value: float) -> float:
    return max(-_LARGEST, min(_LARGEST, value))


def value_axis(axes: Axes, values: Sequence[float], unit: str | None, better: str | None) -> None:
    """Spans at least 4% of the level, so that a flat series looks flat."""
    low, high = min(values), max(values)
    middle = low / 2 + high / 2
    half = max((high - low) * 0.6, abs(middle) * 0.02) or 1
    bottom, top = max(middle - half, -half / 20) if low >= 0 else middle - half, middle + half
    axes.set_ylim(bottom, top)
    ticks = [float(t) for t in MaxNLocator(4).tick_values(bottom, top) if bottom <= t <= top]
    axes.set_yticks(ticks, [_tick(tick) for tick in ticks])
    arrow = {"higher": "better →", "lower": "← better"}.get(better or "", "")
    axes.set_ylabel("   ".join(filter(None, [line(unit or "", 12), arrow])))
    axes.yaxis.set_label_coords(-0.5 / (axes.get_position().width * _WIDTH_IN), 0.5)


def _tick(value: float) -> str:
    for size, prefix in ((1e15, ""), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e5, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if prefix == 'k' else size):.4g}{prefix}" if prefix else f"{value:.3g}"
    return f"{value:.3g}" if 0 < abs(value) < 1e-3 else number(value)
