"""A stored run in the terminal."""

import json
from collections.abc import Iterator
from datetime import datetime

from nightbench.actions.showing import Number, ShownCase, ShownRun
from nightbench.cli.summary import text_table
from nightbench.presentation import gates
from nightbench.presentation.wording import commit_name, duration, line, quantity
from nightbench.run.gates import Gate
from nightbench.store.items import FindingItem, RunItem
from nightbench.suite.identity import metric_name, site_name

_MOST_CASES = 40
_LONGEST_LINE = 100_000
_STATUSES = ("failed", "broken", "skipped", "passed")


def print_lines(lines: Iterator[str] | list[str]) -> None:
    """Text from a target must not steer the terminal, nor pass for a line of ours."""
    for each in lines:
        print(line(each, _LONGEST_LINE))


def print_run(run: ShownRun, everything: bool = False) -> None:
    """`everything` lists all cases, however many."""
    print_lines(_lines(run, everything))


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def kind_of_run(run: RunItem) -> str:
    is_experiment = not run.baseline and run.trigger not in ("gate", "try")
    return ", ".join([run.trigger, *["experiment"] * is_experiment, *["forgotten"] * bool(run.forgotten_at)])


def name_of_metric(metric: str, labels: dict[str, str]) -> str:
    return metric_name(metric, json.dumps(labels, sort_keys=True))


def _lines(run: ShownRun, everything: bool) -> Iterator[str]:
    lasted = "" if run.duration_s is None else f", took {duration(run.duration_s)}"
    yield f"Run {run.run_id} of {run.suite} ({kind_of_run(run)}), started {when(run.started_at)} UTC{lasted}"
    commit = commit_name(run.revision, run.revision_tag)
    chosen = ", ".join(
        f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in sorted(run.params.items())
    )
    yield from (
        f"{name}: {text}" for name, text in (("Commit", commit), ("With", chosen), ("Note", run.note)) if text
    )
    if run.gate:
        yield from _gate(run.gate)
        return
    yield from _cases(run, everything)
    yield from map(_finding, run.findings)
    yield from run.remarks or ()
    if run.remarks is None:
        yield "Its remarks, if any, need the permission to read the DAG's task logs."
    counts = ", ".join(f"{run.counts[each]:,} {each}" for each in reversed(_STATUSES) if each in run.counts)
    if run.status == "running":
        yield f"{run.suite} has not ended{f'; so far {counts}' if counts else ''}"
    else:
        status = run.status if run.status == "passed" else run.status.upper()
        yield f"{run.suite} {status}: {counts or 'nothing was measured'}"


def _gate(gate: Gate) -> Iterator[str]:
    yield from text_table(gates.HEADER, map(gates.row, gate.series), gates.RIGHT_ALIGNED)
    yield from (*gates.notes(gate), gates.method(gate), f"{gate.suite} {gates.headline(gate)}")


def _cases(run: ShownRun, everything: bool) -> Iterator[str]:
    several = len({(each.target, each.host) for each in run.cases}) > 1
    ordered = sorted(run.cases, key=lambda each: _STATUSES.index(each.status))
    shown = ordered if everything else ordered[:_MOST_CASES]
    yield from (_case(each, several) for each in shown)
    if left := len(ordered) - len(shown):
        yield f"... and {left:,} more; `nightbench show {run.run_id} --all` lists every case"


def _case(each: ShownCase, with_site: bool) -> str:
    where = f" on {site_name(each.target, each.host)}" if with_site else ""
    marks = [f"attempt {each.attempt}"] * (each.attempt > 1) + ["quarantined"] * each.quarantined
    numbers = [*map(_number, each.numbers), *[f"and {each.more_numbers:,} more"] * bool(each.more_numbers)]
    said = each.reason or ", ".join(numbers)
    marked = f" ({', '.join(marks)})" if marks else ""
    return f"{each.status:<8}{each.case}{where}{marked}{f': {said}' if said else ''}"


def _number(each: Number) -> str:
    value = "unknown" if each.value is None else quantity(each.value, each.unit)
    return f"{name_of_metric(each.metric, each.labels)} {value}"


def _finding(each: FindingItem) -> str:
    return f"Finding {each.finding_id} ({each.state}): {each.title}{f': {each.cause}' if each.cause else ''}"
