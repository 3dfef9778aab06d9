"""Findings in words."""

import statistics
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from nightbench.presentation.wording import counted, percent, share
from nightbench.run.executions import Execution
from nightbench.run.findings import Finding, SeriesChange
from nightbench.run.series import Sensitivity
from nightbench.suite.identity import metric_name, site_name
from nightbench.verdict.cause import Cause, short

if TYPE_CHECKING:  # they bring numpy, which a command that starts a run has no need of
    from nightbench.verdict.bisect import Blame
    from nightbench.verdict.pairs import Paired

_PHRASES = {
    "regression": "regressed: {}",
    "faint": "is worse, faintly or proven late: {}",
    "improvement": "improved: {}",
    "change": "changed: {}",
    "drift": "is drifting: {}",
    "suspect": "is out of line, not confirmed: {}",
    "not_reproduced": "was out of line ({}), but that did not reproduce",
    "outlier": "is out of line with its peers: {}",
    "recovery": "has recovered from a regression of {}",
}
_TOGETHER = {
    "regression": "regressed",
    "faint": "are faintly worse",
    "improvement": "improved",
    "change": "changed",
}
_LEAST_TOGETHER = 5
_MOST_NAMED = 3


def series_of(part: SeriesChange) -> str:
    if not part.metric:  # replayed from a file that gives only a name
        return part.case
    return f"{metric_name(part.metric, part.labels)} of {part.case} on {site_name(part.target, part.host)}"


def size_of(part: SeriesChange) -> str:
    return f"from 0 to {part.after:.4g}" if part.size is None else f"{part.size:+.1%}"


def measures_of(part: SeriesChange) -> str:
    """For example "-5.1% (-6.0% to -4.2%), from 640 to 607.4 TFLOP/s"."""
    levels = f"from {part.before:.6g} to {part.after:.6g} {part.unit or ''}".strip()
    if part.size is None:
        return levels
    interval = " ({:+.1%} to {:+.1%})".format(*part.interval) if part.interval else ""
    return f"{part.size:+.1%}{interval}, {levels}"


def _together(kind: str, parts: Sequence[SeriesChange], judged: Mapping[tuple[str, str], int]) -> str | None:
    sites = {(part.target, part.host) for part in parts}
    total, cases = sum(judged.get(site, 0) for site in sites), {part.case for part in parts}
    if (
        kind not in _TOGETHER
        or len(parts) < _LEAST_TOGETHER
        or len(cases) < 2
        or not 0 < total < 2 * len(parts)
    ):
        return None
    where = site_name(*next(iter(sites))) if len(sites) == 1 else f"{len(sites)} hosts"
    sizes = [abs(part.size) for part in parts if part.size is not None]
    size = f", typically by {statistics.median(sizes):.1%}" if sizes else ""
    on = f" on {where}" if where else ""
    return f"The whole suite moved together{on}: {len(parts)} of {total} series {_TOGETHER[kind]}{size}"


def standing_of(finding: Finding) -> str:
    """For example "new" or "known, 5 runs old"; nothing for an old finding that fails nothing."""
    if finding.new:
        return "new"
    if finding.kind != "regression":
        return ""
    return f"known, {finding.age} runs old" if finding.age else "known"


def title_of(
    kind: str, parts: Sequence[SeriesChange], judged: Mapping[tuple[str, str], int] | None = None
) -> str:
    """`judged` counts the series of each target and host, to tell when most of them have moved."""
    if judged and (title := _together(kind, parts, judged)):
        return title
    more = f", with {len(parts) - 1} more series" if len(parts) > 1 else ""
    return f"{series_of(parts[0])} {_PHRASES[kind].format(size_of(parts[0]))}{more}"


def reason_of(regressed: Sequence[tuple[SeriesChange, str, int | None]]) -> str:
    """Why a case failed, given each of its regressed series with its first run and its finding's id."""
    named = [
        f"{metric_name(part.metric, part.labels)} regressed by {measures_of(part)}, since run {first_run}"
        for part, first_run, _ in regressed[:_MOST_NAMED]
    ]
    more = [f"and {len(regressed) - _MOST_NAMED} more"] if len(regressed) > _MOST_NAMED else []
    number = regressed[0][2]
    remedy = f". If that is intended, run `nightbench accept {number} --note WHY`" if number else ""
    return "; ".join(named + more) + remedy


def blame_of(blame: "Blame", good: str, bad: str) -> Cause:
    good, bad = f"the last good commit {short(good)}", short(bad)
    texts = {
        "code": f"The code: {good} is still as fast as before, measured in turn with {bad} on the same host",
        "machine": f"Not the code: {good} is now as slow as {bad}, measured in turn on the same host",
        "both": f"Code and machine: {good} now shows {blame.machine_share:.0%} of the change, "
        f"and {bad} is slower still",
        "gone": f"It has passed: neither {good} nor {bad} was slow when measured again",
        "undecided": f"Measuring {good} in turn with {bad} could not tell code from machine",
    }
    return Cause("control", f"{texts[blame.cause]} ({pairs_of(blame.paired)})")


def pairs_of(paired: "Paired") -> str:
    """For example "+12.0% in 8 pairs"."""
    count = counted(paired.pairs, "pair")
    return count if paired.size is None else f"{percent(paired.size)} in {count}"


def unmeasurable(broken: Execution) -> str:
    which = "last good commit" if broken.side == "base" else "commit"
    why = broken.reason or "it gave no value"
    return f"The {which} {short(broken.revision or '')} could not be measured again: {why}"


def sensitivity_of(found: Sensitivity) -> str:
    """Nothing for a series that has no baseline."""
    within = f"within {'three' if found.nights == 3 else 'ten'} nights"
    if not found.advice:
        return f"Would show {share(found.size)} {within}." if found.size else ""
    shown = f"would show only {share(found.size)}" if found.size else "would not show even 50%"
    return f"Too noisy to guard anything: it {shown} {within}. What would help is {found.advice}."
