"""A case's telemetry as a small SVG. matplotlib would take minutes over a report's thousand."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from nightbench.presentation.palette import GREY, LINES, ORANGE
from nightbench.presentation.wording import line, naturally, number
from nightbench.run.executions import Execution
from nightbench.telemetry.buckets import Buckets, buckets
from nightbench.telemetry.records import Stretch, Summary
from nightbench.telemetry.samples import Floats, Samples
from nightbench.telemetry.windows import fault_stretches

_WIDTH, _PANEL_WIDTH, _PANEL_HEIGHT = 900, 300, 128
_LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 46, 24, 240, 80
_MOST_GPUS, _MOST_HOSTS, _MOST_COLUMNS = 16, 4, 80
# Title, quantity, and what to divide it by.
_GPU_PANELS = (
    ("GPU utilisation, %", "utilization_pct", 1),
    ("GPU power, W", "power_w", 1),
    ("GPU temperature, °C", "temperature_c", 1),
    ("GPU clock, MHz", "clock_mhz", 1),
    ("GPU memory, GiB", "memory_used_mib", 1024),
)
_HOST_PANELS = (
    ("CPU, cores", 1, {"benchmark": "own_cpu_cores", "others": "foreign_cpu_cores"}, "busy_cpu_cores"),
    ("Memory, GiB", 1024, {"benchmark": "own_memory_mib"}, "memory_used_mib"),
)


class _Curve(NamedTuple):
    name: str
    colour: int
    seconds: Floats
    levels: Floats
    """Rows of min, mean and max."""


class _Panel(NamedTuple):
    title: str
    curves: Sequence[_Curve]
    is_gpu: bool


def draw_telemetry(each: Execution, samples: Samples) -> str | None:
    """None if there is no stretch of time to draw."""
    tracks = [track for track in samples.tracks if len(track.time) > 1]
    if not tracks:
        return None
    start, end = min(float(t.time[0]) for t in tracks), max(float(t.time[-1]) for t in tracks)
    if (
        each.started_at
        and each.ended_at
        and start < each.ended_at.timestamp() > each.started_at.timestamp() < end
    ):
        start, end = max(start, each.started_at.timestamp()), min(end, each.ended_at.timestamp())
    if end <= start:
        return None
    throttled = {gpu.id: gpu.episodes for gpu in (each.telemetry or Summary()).gpus if gpu.episodes}
    episodes = [episode for some in throttled.values() for episode in some]
    gpus = sorted((t for t in tracks if t.is_gpu), key=lambda t: (naturally(t.node), t.index or 0))
    remarks = dict.fromkeys(throttled, " (throttled)")
    remarks |= {track.device: f" ({fault.reason})" for track in gpus for fault in fault_stretches(track)[:1]}
    kept = sorted(gpus, key=lambda track: track.device not in remarks)[:_MOST_GPUS]
    hosts = [track for track in tracks if not track.is_gpu]
    gpu_buckets = buckets(Samples(tuple(track for track in gpus if track in kept)), start, end)
    several = len({track.node for track in tracks}) > 1
    names = [
        (f"{line(b.node, 14)} " if several else "")
        + f"GPU {line(b.device, 12) if b.index is None else b.index}"
        + remarks.get(b.device, "")
        for b in gpu_buckets
    ]
    panels = [
        _Panel(
            title,
            _curves([(n, b, quantity) for n, b in zip(names, gpu_buckets, strict=True)], unit, start),
            True,
        )
        for title, quantity, unit in _GPU_PANELS
    ]
    for host in buckets(Samples(tuple(hosts[:_MOST_HOSTS])), start, end):
        for title, unit, own, whole in _HOST_PANELS:
            curves = _curves([(name, host, quantity) for name, quantity in own.items()], unit, start)
            curves = curves or _curves([("whole host", host, whole)], unit, start)
            panels.append(_Panel(f"{line(host.node, 12)} {title}" if several else title, curves, False))
    panels = [panel for panel in panels if panel.curves]
    if not panels:
        return None
    shaded = [(episode.start - start, episode.end - start) for episode in episodes]
    left_out = len(gpus) - len(kept) + len(hosts[_MOST_HOSTS:])
    return _svg(panels, end - start, shaded, names, _footer(episodes, left_out))


def _footer(episodes: Sequence[Stretch], left_out: int) -> str:
    reasons = sorted({episode.reason for episode in episodes})
    shading = (
        f"Shaded: a GPU was throttled during a measured repeat ({', '.join(reasons).replace('_', ' ')}). "
    )
    return shading * bool(reasons) + f"{left_out} more devices are not drawn." * bool(left_out)


def _curves(wanted: Sequence[tuple[str, Buckets, str]], unit: int, start: float) -> list[_Curve]:
    found = []
    for colour, (name, device, quantity) in enumerate(wanted):
        levels = device.quantity(quantity).astype(np.float64) / unit
        if np.isfinite(levels[:, 1]).any():
            found.append(_Curve(name, colour, device.time - start, levels))
    return found


def _svg(
    panels: Sequence[_Panel],
    span_s: float,
    shaded: Sequence[tuple[float, float]],
    gpus: Sequence[str],
    footer: str,
) -> str:
    parts, x, y = [], 8, 16
    for colour, name in enumerate(gpus):
        width = 34 + round(len(name) * 6.2)
        x, y = (8, y + 16) if x + width > _WIDTH else (x, y)
        parts.append(_legend(x, y, colour, name))
        x += width
    top = y + 6 if gpus else 2
    for place, panel in enumerate(panels):
        row, column = divmod(place, _WIDTH // _PANEL_WIDTH)
        corner = f"{column * _PANEL_WIDTH + _LEFT} {top + row * _PANEL_HEIGHT + _TOP}"
        drawn = _panel(panel, span_s, shaded if panel.is_gpu else ())
        parts.append(f'<g transform="translate({corner})">{drawn}</g>')
    height = top + math.ceil(len(panels) * _PANEL_WIDTH / _WIDTH) * _PANEL_HEIGHT + (20 if footer else 0)
    if footer:
        parts.append(f'<text x="8" y="{height - 8}">{escape(line(footer))}</text>')
    width = min(_WIDTH, len(panels) * _PANEL_WIDTH) if not gpus else _WIDTH
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="sans-serif" font-size="11" fill="{GREY}" stroke-linecap="round">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _stroke(colour: int) -> str:
    dashes = ' stroke-dasharray="3 4"' if colour >= len(LINES) else ""
    return f'stroke="{LINES[colour % len(LINES)]}" stroke-width="1.4" fill="none"{dashes}'


def _legend(x: int, y: int, colour: int, name: str) -> str:
    return f'<path d="M{x} {y - 4}h12" {_stroke(colour)}/><text x="{x + 16}" y="{y}">{escape(name)}</text>'


def _panel(panel: _Panel, span_s: float, shaded: Sequence[tuple[float, float]]) -> str:
    ceiling = _round_up(max(float(np.nanmax(curve.levels)) for curve in panel.curves))
    title = panel.title
    if title.endswith("GiB") and ceiling < 1:
        panel = panel._replace(curves=[curve._replace(levels=curve.levels * 1024) for curve in panel.curves])
        title, ceiling = title[:-3] + "MiB", _round_up(max(float(np.nanmax(c.levels)) for c in panel.curves))
    parts = [f'<text x="-38" y="-10" fill="#222" font-weight="bold">{escape(title)}</text>']
    columns = {
        (max(0, math.floor(a / span_s * _PLOT_WIDTH)), min(_PLOT_WIDTH, math.ceil(b / span_s * _PLOT_WIDTH)))
        for a, b in shaded
    }
    if boxes := "".join(f"M{a} 0H{b}V{_PLOT_HEIGHT}H{a}z" for a, b in sorted(columns) if a < b):
        parts.append(f'<path d="{boxes}" fill="{ORANGE}" opacity=".25"/>')
    grid = "".join(f"M0 {y}h{_PLOT_WIDTH}" for y in (0, _PLOT_HEIGHT // 2, _PLOT_HEIGHT))
    unit, unit_s = ("s", 1) if span_s < 300 else ("min", 60) if span_s < 18_000 else ("h", 3600)
    below = _PLOT_HEIGHT + 14
    parts.append(
        f'<path d="{grid}" stroke="#ddd"/><text y="{below}">0</text><g text-anchor="end">'
        f'<text x="-5" y="4">{number(ceiling)}</text>'
        f'<text x="-5" y="{_PLOT_HEIGHT // 2 + 4}">{number(ceiling / 2)}</text>'
        f'<text x="-5" y="{_PLOT_HEIGHT + 2}">0</text>'
        f'<text x="{_PLOT_WIDTH}" y="{below}">{number(span_s / unit_s, 3)} {unit}</text></g>'
    )
    for place, curve in enumerate(panel.curves):
        parts.append(f'<path d="{_path(curve, span_s, ceiling)}" {_stroke(curve.colour)}/>')
        if not panel.is_gpu:
            parts.append(_legend(30 + place * 82, below, curve.colour, curve.name))
    return "".join(parts)


def _round_up(level: float) -> float:
    if level <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(level))
    return next((step * power for step in (1, 1.5, 2, 3, 4, 5, 6, 8) if step * power >= level), 10 * power)


def _path(curve: _Curve, span_s: float, ceiling: float) -> str:
    """Each column keeps its highest and lowest reading, so no spike is lost. Unknown breaks the line."""
    x, levels = curve.seconds / span_s * _PLOT_WIDTH, curve.levels
    low, high = levels[:, 0], levels[:, 2]
    if len(x) > _MOST_COLUMNS:
        firsts = np.unique((x * _MOST_COLUMNS / _PLOT_WIDTH).astype(int), return_index=True)[1]
        x, low, high = x[firsts], np.fmin.reduceat(low, firsts), np.fmax.reduceat(high, firsts)
    heights = np.rint(_PLOT_HEIGHT * (1 - np.clip(np.stack([low, high]) / ceiling, 0, 1)))
    steps: list[str] = []
    last: float | None = None
    for column, bottom, top in zip(np.rint(x).tolist(), *heights.tolist(), strict=True):
        if math.isnan(bottom):
            last = None
            continue
        near, far = (bottom, top) if last is None or abs(bottom - last) <= abs(top - last) else (top, bottom)
        if last is None:
            steps.append(f"M{column:.0f} {near:.0f}h0")
        elif near != last:
            steps.append(f"L{column:.0f} {near:.0f}")
        elif steps[-1][0] == "H":
            steps[-1] = f"H{column:.0f}"
        else:
            steps.append(f"H{column:.0f}")
        steps += [f"V{far:.0f}"] * (far != near)
        last = far
    return "".join(steps)
