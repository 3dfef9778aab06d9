import json
import shlex
import sys
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer
from croniter import croniter

from nightbench.cli import selection as options
from nightbench.suite.cases import Suite, select
from nightbench.suite.loader import load_suite
from nightbench.suite.operands import from_output
from nightbench.suite.values import describe_seconds

_STARTS_SHOWN = 3


def command(
    suite: options.SuiteArgument,
    as_json: Annotated[
        bool, typer.Option("--json", help="A list of {target, benchmark, case, params}.")
    ] = False,
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    var: options.Variables = None,
) -> None:
    """Validate a suite, and list its cases and its next starts."""
    selection = options.selection_of(target, benchmark, tag, cases, repeats, var)
    chosen = select(load_suite(options.suite_file(suite), selection.variables), selection)
    for warning in chosen.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    for reason in chosen.left_out:
        print(f"Left out: {reason}", file=sys.stderr if as_json else sys.stdout)
    if as_json:
        rows = [
            {"target": c.target, "benchmark": c.benchmark, "case": c.id, "params": c.params}
            for c in chosen.cases
        ]
        print(json.dumps(rows, indent=1))
        return
    width = max(len(case.target) for case in chosen.cases)
    print("\n".join(f"{case.target:<{width}}  {case.id}" for case in chosen.cases))
    for name, needed in {case.benchmark: from_output(case) for case in chosen.cases}.items():
        if needed:  # A slip in these shows only once the command has run.
            print(f"{name} must report {', '.join(needed)}.")
    count = sum(len(case.target_spec.host_keys()) for case in chosen.cases)
    print(
        f"\n{chosen.name}: {count} {'case' if count == 1 else 'cases'}. {_worst_case(chosen)}\n{_starts(chosen)}"
    )
    print(f"No host was contacted. `nightbench check {shlex.quote(suite)}` tries all that a run needs.")


def _worst_case(suite: Suite) -> str:
    """Targets and hosts work side by side, so the slowest one counts."""
    totals: dict[str, float] = {}
    servers = set()
    for case in (case for case in suite.cases if not case.picks_among_cases):
        spec, runs = case.spec, case.spec.warmup + case.spec.repeat_count()
        runs *= spec.best.search.span().most_visits() if spec.best and spec.best.search else 1
        total_s = runs * spec.timeout + (runs - 1) * spec.cooldown + case.idle_wait_s()
        server = spec.service and (
            case.target,
            case.benchmark,
            *(case.params[name] for name in spec.service.per),
        )
        if spec.service and server not in servers:
            servers.add(server)
            total_s += 2 * spec.service.ready_timeout  # it may be restarted once
        totals[case.target] = totals.get(case.target, 0) + total_s
    slowest = max(totals, key=lambda name: totals[name] + suite.settings.targets[name].queue_timeout)
    queue_s, deadline_s = suite.settings.targets[slowest].queue_timeout, suite.settings.deadline
    words = f"Worst case: {describe_seconds(totals[slowest])} if every repeat times out"
    words += f", plus hooks and up to {describe_seconds(queue_s)} of queueing"
    return (
        f"{words}; the deadline ends it after {describe_seconds(deadline_s)}." if deadline_s else f"{words}."
    )


def _starts(suite: Suite) -> str:
    settings = suite.settings
    if not settings.schedule:
        return "No schedule: it runs when triggered."
    starts = croniter(settings.schedule, datetime.now(ZoneInfo(settings.timezone)))
    times = ", ".join(f"{starts.get_next(datetime):%a %Y-%m-%d %H:%M}" for _ in range(_STARTS_SHOWN))
    return f"Next starts ({settings.timezone}): {times}"
