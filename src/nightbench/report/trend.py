"""`trend.png`: the most important series over the runs, one panel each."""

from collections.abc import Mapping, Sequence
from datetime import UTC, timedelta

from matplotlib.axes import Axes

from nightbench.presentation.palette import BLUE, GREEN, GREY, VERMILION
from nightbench.presentation.wording import commit_name, counted, direction, line, percent, quantity
from nightbench.report.figures import Chart, Sheet, axes_width_in, drawable, house_style, value_axis
from nightbench.report.history import History
from nightbench.report.series import DRAWN_SERIES, ShownSeries
from nightbench.store.trends import Build
from nightbench.suite.identity import site_name

_MARKED_POINTS = 40
_LETTER_IN = 0.075
_GOOD_NEWS = ("improvement", "recovery")


def draw_trend(suite: str, history: History) -> Chart:
    shown = [one for one in history.series[:DRAWN_SERIES] if one.points]
    shown = [one for one in shown if not one.is_blank] or shown
    seen = {point.run_id for one in shown for point in one.points}
    first = next((place for place, build in enumerate(history.builds) if build.run_id in seen), -1)
    builds = history.builds[first:]
    with house_style():
        title = f"{suite}, build {history.build.name}"
        title += f", and the {counted(len(builds) - 1, 'run')} before it" * (len(builds) > 1)
        sheet = Sheet(len(shown), 3, title, _key(shown, builds), _footer(history, len(shown)))
        places = {build.run_id: place for place, build in enumerate(builds)}
        for one in shown:
            each, (remark, colour) = one.execution, _remark(one)
            heading = (each.case, f"{one.name} on {site_name(each.target, each.host)}", remark)
            axes = sheet.panel(heading, GREY if colour == BLUE else colour, each)
            _plot(axes, one, builds, places, colour)
            _build_axis(axes, builds)
        return sheet.finished()


def _key(shown: Sequence[ShownSeries], builds: Sequence[Build]) -> str:
    if not shown:
        return "There is nothing to draw: no case gave a metric that can be trended. summary.md says why."
    parts = ["● median of the repeats", "shaded: their range"]
    if any(one.usual is not None for one in shown):
        parts.append("dashed: median of recent runs")
    if not all(build.baseline for build in builds[:-1]):
        parts.append("○ experiment")
    if any(one.finding for one in shown):
        parts.append("dotted: change began")
    return "  ·  ".join([*parts, "UTC"])


def _footer(history: History, shown: int) -> str:
    parts = [history.absent or ""]
    if shown and not history.absent and len(history.builds) == 1:
        parts.append("This is the suite's first run; each later one adds a point.")
    if left_out := len(history.series) - shown:
        parts.append(f"{left_out:,} of {len(history.series):,} series are not drawn.")
        only_zeros = all(one.is_blank for one in history.series[shown:])
        parts.append("They are checks that stand at 0." if only_zeros else "The most important come first.")
    return " ".join(filter(None, parts))


def _remark(one: ShownSeries) -> tuple[str, str]:
    each = one.execution
    if one.point is None:
        why = f": {each.reason_code}" if each.reason_code else ""
        is_bad = each.status in ("failed", "broken")
        return f"no point in this run ({each.status}{why})", VERMILION if is_bad else BLUE
    parts, colour = [quantity(one.point.value, one.series.unit)], BLUE
    # After a week of a regression, the recent runs have regressed too.
    if (move := one.change.size if one.change else one.move) is not None:
        parts.append(percent(move))
    if one.finding:
        parts.append(one.finding.kind.replace("_", " "))
        colour = GREEN if one.finding.kind in _GOOD_NEWS else VERMILION
    elif each.status == "failed":
        parts.append(f"case failed: {each.reason_code}")
        colour = VERMILION
    elif one.series.better:
        parts.append(direction(one.series.better))
    return "  ·  ".join(parts), colour


def _plot(
    axes: Axes, one: ShownSeries, builds: Sequence[Build], places: Mapping[str, int], colour: str
) -> None:
    last = len(builds) - 1
    rows = [(places[p.run_id], drawable(p.value), drawable(p.low), drawable(p.high)) for p in one.points]
    if lined := [row for row in rows if builds[row[0]].baseline]:
        x, values, lows, highs = zip(*lined, strict=True)
        if len(builds) <= _MARKED_POINTS or len(lined) == 1:
            axes.vlines(x, lows, highs, color=BLUE, alpha=0.3, linewidth=4 if len(builds) < 15 else 2.5)
            axes.plot(x, values, color=BLUE, linewidth=1.2, marker="o", markersize=3)
        else:
            axes.fill_between(x, lows, highs, color=BLUE, alpha=0.2, linewidth=0)
            axes.plot(x, values, color=BLUE, linewidth=1 if len(lined) < 200 else 0.5)
    if apart := [row for row in rows if not builds[row[0]].baseline]:
        x, values, lows, highs = zip(*apart, strict=True)
        axes.vlines(x, lows, highs, color=GREY, alpha=0.3, linewidth=2.5)
        axes.plot(x, values, "o", color=GREY, markerfacecolor="white", markersize=4)
    levels = [level for row in rows for level in row[1:]]
    if one.usual is not None:
        levels.append(drawable(one.usual))
        axes.axhline(levels[-1], color=GREY, linewidth=0.7, linestyle=(0, (4, 3)), zorder=1)
    if one.finding and one.finding.first_run in places:
        axes.axvline(places[one.finding.first_run] - 0.5, color=colour, linewidth=1.1, linestyle=":")
    if one.point:
        marker = "o" if colour == BLUE else "D"
        axes.plot(
            last, drawable(one.point.value), marker, color=colour, markersize=6, markeredgecolor="white"
        )
    else:
        axes.plot(last, 0.08, "x", color=colour, markersize=7, mew=2, transform=axes.get_xaxis_transform())
    value_axis(axes, levels, one.series.unit, one.series.better)


def _build_axis(axes: Axes, builds: Sequence[Build]) -> None:
    """Runs are evenly spaced: three on one afternoon are as legible as three nights."""
    last = len(builds) - 1

    span = builds[-1].started_at - builds[0].started_at
    form = "%d %b %H:%M" if span < timedelta(days=4) else "%d %b" if span < timedelta(days=300) else "%b %Y"
    room = 10 if last else 30
    longest = max(len(_name(build, room)) for build in builds)
    most_ticks = max(2, int(axes_width_in(axes) / max(0.9 if "%H" in form else 0.6, longest * _LETTER_IN)))
    # Few runs cannot be split evenly, so their ticks count back from this one.
    step = max(1, -(-last // (most_ticks - 1)))
    ticks = list(range(last % step, last + 1, step))
    if last >= 4 * most_ticks:
        ticks = [round(last * n / (most_ticks - 1)) for n in range(most_ticks)]
    labels = [
        f"{_name(build, room)}\n{build.started_at.astimezone(UTC):{form}}"
        for build in (builds[tick] for tick in ticks)
    ]
    axes.set_xticks(ticks, labels)
    margin = max(0.5, last * 0.04)
    axes.set_xlim(-margin, last + margin)


def _name(build: Build, room: int) -> str:
    """With its commit, unless it is named by that, as a backfill's builds are."""
    commit = commit_name(build.revision, build.revision_tag)
    if commit and build.name in (build.revision_tag, (build.revision or "")[:10]):
        return commit
    return f"{'#' * build.name.isdigit()}{line(build.name, room)} {commit}".rstrip()
