"""A comparison as a table, Markdown or JSON."""

import json
from collections import Counter
from dataclasses import asdict

from nightbench.actions.comparing import Compared, Name
from nightbench.cli.summary import printable, text_table
from nightbench.presentation.tables import escaped, markdown_table
from nightbench.presentation.wording import counted, line
from nightbench.run.series import Series
from nightbench.suite.identity import metric_name, site_name
from nightbench.verdict.compare import Ratio

_ORDER = ("regressed", "only in base", "only in candidate", "changed", "improved", "not judged", "same")
_HEADER = ("case", "on", "metric", "base", "candidate", "unit", "change", "interval", "verdict")
_RIGHT_ALIGNED = ("base", "candidate", "change")
_BROKEN_KEYS = ("target", "host", "case", "status", "reason_code", "reason", "quarantined")
_DIFFERENT_RUNS = (
    "Runs made at different times also differ by what the machine was doing. "
    "To judge a change of code, measure both in turn with nightbench gate."
)


def as_table(compared: Compared, base: str, candidate: str) -> str:
    lines = text_table(_HEADER, _rows(compared), _RIGHT_ALIGNED)
    said = [*_remarks(compared), *_broken(compared), _summary(compared, base, candidate)]
    return "\n".join([*lines, *map(printable, said)])


def as_markdown(compared: Compared, base: str, candidate: str) -> str:
    table = markdown_table(_HEADER, _rows(compared), _RIGHT_ALIGNED)
    broken = [f"- {escaped(each)}" for each in _broken(compared)]
    parts = ([escaped(_summary(compared, base, candidate))], broken, table, _remarks(compared))
    return "\n\n".join("\n".join(part) for part in parts if part)


def as_json(compared: Compared, base: str, candidate: str) -> str:
    comparison = compared.comparison
    listed = [
        {
            **name._asdict(),
            "metric": name.metric or None,
            "labels": json.loads(name.labels),
            "unit": series and series.unit,
            "better": series and series.better,
            **asdict(comparison.series[name]),
            "note": compared.notes[name] or None,
        }
        for name, series in _ordered(compared)
    ]
    speedup = comparison.speedup and {**asdict(comparison.speedup), "series": comparison.series_in_speedup}
    described = {"base": base, "candidate": candidate, "regressed": comparison.regressed, "speedup": speedup}
    broken = [{key: getattr(each, key) for key in _BROKEN_KEYS} for each in compared.broken]
    verdict = {"failed": compared.failed, "broken": broken, "remarks": _remarks(compared)}
    return json.dumps({**described, **verdict, "series": listed}, indent=1)


def _remarks(compared: Compared) -> list[str]:
    return [_DIFFERENT_RUNS] if compared.different_runs else []


def _broken(compared: Compared) -> list[str]:
    lines = []
    for each in compared.broken:
        where = f" on {site_name(each.target, each.host)}" if each.target or each.host else ""
        held = " (quarantined)" if each.quarantined else ""
        reason = f": {line(each.reason)}" if each.reason else ""
        lines.append(f"Newly {each.status}{held}: {each.case}{where}{reason}")
    return lines


def _ordered(compared: Compared) -> list[tuple[Name, Series | None]]:
    found = compared.comparison.series
    return sorted(compared.series.items(), key=lambda pair: _ORDER.index(found[pair[0]].outcome))


def _rows(compared: Compared) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for name, series in _ordered(compared):
        found, note = compared.comparison.series[name], compared.notes[name]
        ratio = found.ratio or Ratio(1)
        rows.append(
            (
                name.case,
                site_name(name.target, name.host),
                metric_name(name.metric, name.labels),
                *("" if value is None else f"{value:.5g}" for value in (found.base, found.candidate)),
                (series and series.unit) or "",
                f"{ratio.value - 1:+.1%}" if found.ratio else "",
                ""
                if ratio.low is None or ratio.high is None
                else f"{ratio.low - 1:+.1%} to {ratio.high - 1:+.1%}",
                f"{found.outcome} ({note})" if note else found.outcome,
            )
        )
    return rows


def _summary(compared: Compared, base: str, candidate: str) -> str:
    counts = Counter(found.outcome for found in compared.comparison.series.values())
    listed = ", ".join(
        f"{count} {outcome}" for outcome, count in sorted(counts.items(), key=lambda c: _ORDER.index(c[0]))
    )
    text = f"{candidate} against {base}: {listed}."
    if failing := sum(not each.quarantined for each in compared.broken):
        text += f" {counted(failing, 'case')} newly broke or failed a check."
    if mean := compared.comparison.speedup:
        interval = "" if mean.low is None else f" ({mean.low:.3f} to {mean.high:.3f})"
        count = compared.comparison.series_in_speedup
        text += f" Speed-up: {mean.value:.3f}{interval}, the geometric mean of {count} series."
    return text
