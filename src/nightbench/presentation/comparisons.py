"""A comparison in words, for the terminal and for its page."""

from collections import Counter

from nightbench.presentation.wording import counted, line
from nightbench.run.series import Series
from nightbench.suite.identity import metric_name, site_name
from nightbench.verdict.compare import Ratio
from nightbench.verdict.sides import Compared, Name

ORDER = ("regressed", "only in base", "only in candidate", "changed", "improved", "not judged", "same")
HEADER = ("case", "on", "metric", "base", "candidate", "unit", "change", "interval", "verdict")
RIGHT_ALIGNED = ("base", "candidate", "change")
NOTHING_IN_COMMON = "the two sides have no series in common, so nothing was compared; check their names"
_DIFFERENT_RUNS = (
    "Runs made at different times also differ by what the machine was doing. "
    "To judge a change of code, measure both in turn with nightbench gate."
)


def remarks(compared: Compared) -> list[str]:
    return [_DIFFERENT_RUNS] if compared.different_runs else []


def broken(compared: Compared) -> list[str]:
    lines = []
    for each in compared.broken:
        where = f" on {site_name(each.target, each.host)}" if each.target or each.host else ""
        held = " (quarantined)" if each.quarantined else ""
        reason = f": {line(each.reason)}" if each.reason else ""
        lines.append(f"Newly {each.status}{held}: {each.case}{where}{reason}")
    return lines


def ordered(compared: Compared) -> list[tuple[Name, Series | None]]:
    found = compared.comparison.series
    return sorted(compared.series.items(), key=lambda pair: ORDER.index(found[pair[0]].outcome))


def row(compared: Compared, name: Name) -> tuple[str, ...]:
    found, note, series = compared.comparison.series[name], compared.notes[name], compared.series[name]
    ratio = found.ratio or Ratio(1)
    return (
        name.case,
        site_name(name.target, name.host),
        metric_name(name.metric, name.labels),
        *("" if value is None else f"{value:.5g}" for value in (found.base, found.candidate)),
        (series and series.unit) or "",
        f"{ratio.value - 1:+.1%}" if found.ratio else "",
        "" if ratio.low is None or ratio.high is None else f"{ratio.low - 1:+.1%} to {ratio.high - 1:+.1%}",
        f"{found.outcome} ({note})" if note else found.outcome,
    )


def summary(compared: Compared, base: str, candidate: str) -> str:
    counts = Counter(found.outcome for found in compared.comparison.series.values())
    listed = ", ".join(
        f"{count} {outcome}" for outcome, count in sorted(counts.items(), key=lambda c: ORDER.index(c[0]))
    )
    text = f"{candidate} against {base}: {listed}."
    if failing := sum(not each.quarantined for each in compared.broken):
        text += f" {counted(failing, 'case')} newly broke or failed a check."
    if mean := compared.comparison.speedup:
        interval = "" if mean.low is None else f" ({mean.low:.3f} to {mean.high:.3f})"
        count = compared.comparison.series_in_speedup
        text += f" Speed-up: {mean.value:.3f}{interval}, the geometric mean of {count} series."
    return text
