"""What was measured last time and is not now, so that nothing drops out of a suite unnoticed."""

from psycopg2.extensions import connection as Connection

from nightbench.run.record import RunRecord
from nightbench.store.other_hardware import HardwareChange, hardware_changes
from nightbench.store.sql import execute
from nightbench.suite.identity import metric_name, site_name
from nightbench.tabular.units import converts

_MOST_NAMED = 10
_MOST_LEVELS = 3


def continuity(connection: Connection, run: RunRecord) -> list[str]:
    """What the run's page, its report and the console remark on."""
    changes = hardware_changes(connection, [run.suite], since=run.started_at, until=run.started_at)
    said = [_said(change) for change in changes[:_MOST_NAMED]]
    if len(changes) > _MOST_NAMED:
        said.append(f"The hardware changed on {len(changes) - _MOST_NAMED} more hosts.")
    return [*said, *_missing(connection, run, sum(len(change.levels) for change in changes))]


def _said(change: HardwareChange) -> str:
    levels = "; ".join(
        f"{each.case} {metric_name(each.metric, each.labels)} from {each.before:.4g} to {each.after:.4g}"
        + (f" {each.unit}" if each.unit else "")
        + (f" ({each.size:+.1%})" if each.size is not None else "")
        for each in change.levels[:_MOST_LEVELS]
    )
    more = len(change.levels) - _MOST_LEVELS
    return (
        f"The hardware of {site_name(change.target, change.host)} changed from {change.old_kind} to {change.kind}, "
        f"which has its own series and baselines: {levels}{f'; and {more} more' if more > 0 else ''}."
    )


def _missing(connection: Connection, run: RunRecord, explained: int) -> list[str]:
    """Compares with the last run of the whole suite. Counts the series that are judged."""
    previous = execute(connection, "series.previous_run", run_id=run.run_id)
    if not previous or not run.whole_suite:
        return []
    now = {each.place: each for each in run.outcome.standing()}
    measured = {place: each.by_series() for place, each in now.items()}
    ended, named = 0, dict[str, None]()
    for target, host, case, metric, labels, judged, unit in execute(
        connection, "series.gone", run_id=run.run_id, previous=previous[0][0]
    ):
        execution, where = now.get((target, host, case)), f"{case} on {host or target}"
        if execution is None:
            named[f"{where} was measured last time, and is missing now."] = None
        elif execution.status == "skipped":
            named[f"{where} was measured last time, and is skipped now: {execution.reason}."] = None
            continue
        elif not execution.trended:
            continue
        elif (metric, labels) not in measured[execution.place] and judged:
            shown = metric if labels == "{}" else f"{metric} {labels}"
            named[f"{where} gave {shown} last time, and does not now."] = None
        elif (values := measured[execution.place].get((metric, labels))) and not converts(
            unit, values[0].unit
        ):
            named[
                f'{where} gave {metric} in "{unit}" last time, and in "{values[0].unit}" now. '
                "These do not convert, so a new series begins."
            ] = None
        ended += judged
    begun = execute(connection, "series.count_new", run_id=run.run_id)[0][0]
    remarks = [f"{ended} series end, {begun} begin."] if ended or begun else []
    if min(ended, begun) > explained:
        remarks.append("If a name or a matrix changed, `was` or `defaults` keeps the history.")
    more = (
        [f"{len(named) - _MOST_NAMED} more cases or metrics are missing."] if len(named) > _MOST_NAMED else []
    )
    return [*remarks, *list(named)[:_MOST_NAMED], *more]
