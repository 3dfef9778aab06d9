"""Series as sparklines and tables in the terminal."""

from collections.abc import Iterator, Sequence

from nightbench.actions.trending import Point, Trend
from nightbench.cli.listing import when
from nightbench.cli.shown_run import name_of_metric
from nightbench.cli.summary import text_table
from nightbench.presentation.wording import commit_name, counted, direction, number, quantity
from nightbench.suite.identity import site_name

_BARS = "▁▂▃▄▅▆▇█"
# The bars span at least this share of the level, so that quiet noise does not look like a change.
_LEAST_SPAN = 0.1
_BARS_IN_A_LINE = 76
_HEADER = ("started (UTC)", "run", "value", "low", "high", "commit", "")


def trend_lines(trends: Sequence[Trend], with_tables: bool) -> Iterator[str]:
    has_kinds = len({each.kind for each in trends}) > 1
    for place, each in enumerate(trends):
        yield from [""] * bool(place)
        marks = ", ".join(filter(None, (each.kind if has_kinds else "", direction(each.better))))
        name = f"{name_of_metric(each.metric, each.labels)} of {each.case} on {site_name(each.target, each.host)}"
        yield f"{name} ({marks})" if marks else name
        yield from (f"  {text}" for text in _drawing(each))
        yield f"  {each.state}{f': {each.reason}' if each.reason else ''}"
        if with_tables:
            yield from (f"  {text}" for text in text_table(_HEADER, map(_row, each.points), _HEADER[2:5]))


def sparkline(values: Sequence[float | None]) -> str:
    """An unknown value is a question mark."""
    halves = [value / 2 for value in values if value is not None] or [0.0]  # Their range may overflow.
    low, high = min(halves), max(halves)
    middle, span = low / 2 + high / 2, max(high - low, _LEAST_SPAN * max(abs(low), abs(high))) or 1.0

    def bar(value: float) -> str:
        return _BARS[max(0, min(len(_BARS) - 1, int(len(_BARS) * ((value / 2 - middle) / span + 0.5))))]

    return "".join("?" if value is None else bar(value) for value in values)


def _drawing(trend: Trend) -> Iterator[str]:
    drawn = [each for each in trend.points if each.baseline] or trend.points
    bars = sparkline([each.value for each in drawn])
    yield from (bars[start : start + _BARS_IN_A_LINE] for start in range(0, len(bars), _BARS_IN_A_LINE))
    values, last = [each.value for each in drawn if each.value is not None], drawn[-1]
    spread = f"; {number(min(values))} to {number(max(values))}" if len(values) > 1 else ""
    latest = "unknown" if last.value is None else quantity(last.value, trend.unit)
    runs = counted(len(drawn), "run" if last.baseline else "experiment")
    yield f"{latest} on {last.started_at:%Y-%m-%d}{spread} in {runs} since {drawn[0].started_at:%Y-%m-%d}"
    if left := len(trend.points) - len(drawn):
        yield f"Not drawn: {counted(left, 'experiment')}, which --table lists."


def _row(each: Point) -> tuple[str, ...]:
    numbers = ("" if value is None else number(value) for value in (each.value, each.low, each.high))
    commit = commit_name(each.revision, each.revision_tag)
    return when(each.started_at), each.run_id, *numbers, commit, "" if each.baseline else "experiment"
