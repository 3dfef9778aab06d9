"""One execution: its numbers, what differs from the baseline, its telemetry, its logs and its command."""

import json
import re
import shlex
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import yaml

from nightbench.pages import findings, set_up
from nightbench.pages.capacity import capacity_of_case
from nightbench.pages.files import RunFiles
from nightbench.pages.series import sparklines
from nightbench.pages.telemetry import gpu_name, nodes_of, telemetry_of
from nightbench.pages.visit import Page, Visit
from nightbench.presentation.remeasuring import status_shown
from nightbench.run.capacity import KEY, POINTS_S, capacity_in
from nightbench.run.executions import Execution
from nightbench.steps.reported import probe_errors
from nightbench.store import pages_cases, pages_findings, pages_runs, pages_series
from nightbench.store.configurations import configurations
from nightbench.telemetry.notes import reading_notes, summarised_faults

_METRICS_SHOWN = 100
_LOGS_SHOWN = 4
_TAIL_BYTES = 8000
_MAX_CASE_BYTES = 1_000_000
_SCRIPTS = ("setup", "service", "before_each", "teardown")


class Log(NamedTuple):
    name: str
    tail: str
    is_cut: bool


def case_page(
    visit: Visit, execution_id: int, node: str | None, zoom: tuple[float, float] | None
) -> Page | None:
    scope = visit.scope
    details = pages_cases.case(scope, execution_id)
    if details is None:
        return None
    case = details.execution
    (run,) = pages_runs.runs(scope, ids=[case.run_id])
    readings = pages_series.of_case(scope, run, execution_id)
    ids = [each.id for each in readings if each.judged and not case.superseded]
    found = findings.ordered(pages_findings.of_run(scope, run, ids))
    changed_at = min([run.started_at, *(each.change_at for each in readings if each.change_at)])
    nodes = nodes_of(case.telemetry) if case.telemetry else []
    node = node if node in nodes else next(iter(nodes), None)
    telemetry = None
    if case.telemetry and case.started_at and node is not None:
        devices = pages_cases.buckets(scope, case, node)
        telemetry = telemetry_of(devices, case.telemetry, case.started_at.timestamp(), zoom)
    files = visit.files(run)
    sizes = files.listing(case.folder) if files and case.folder else {}
    faults = _faults(case, details.facts)
    of_readings = reading_notes(case.telemetry) if case.telemetry else []
    notes = _notes(files, case) if files and 0 < sizes.get("case.yaml", 0) <= _MAX_CASE_BYTES else []
    attempts = pages_cases.attempts(scope, case)
    regressed = pages_cases.has_regressed(scope, run, attempts)
    values = {
        "case": case,
        "run": run,
        "differences": details.differences,
        "disturbed": details.disturbed,
        "attempts": attempts,
        "regressed": regressed,
        "status_shown": partial(status_shown, case_regressed=regressed),
        "readings": readings[:_METRICS_SHOWN],
        "reading_count": len(readings),
        "sparks": sparklines(scope, readings[:_METRICS_SHOWN], run.started_at),
        "cards": findings.cards(scope, found, run.started_at, ids),
        "has_baseline": any(each.band for each in readings),
        "last_good": pages_cases.last_good(scope, case, run, changed_at),
        "nodes": nodes,
        "node": node,
        "telemetry": telemetry,
        "gpu_name": gpu_name,
        "faults": faults,
        "reading_notes": of_readings,
        "notes": [n for n in notes if n not in (*faults, *of_readings) and n not in (case.reason or "")],
        "may_read_logs": files is not None,
        "sizes": sizes,
        "logs": _logs(files, case, sizes) if files else [],
        "command": _command(case),
        "scripts": {name: case.inputs[name] for name in _SCRIPTS if case.inputs.get(name)},
        "machine": set_up.described(details.facts),
        "configuration": set_up.listed(configurations(scope.connection, [case.id]).get(case.id, {})),
        "details": {
            name: _text(value) for name, value in case.details.items() if name not in (KEY, POINTS_S)
        },
        "capacity": capacity_of_case(scope, run, case),
    }
    return Page("case.html", values)


def _faults(case: Execution, facts: Mapping[str, Any]) -> list[str]:
    """Without those that the reason names already."""
    sampled = summarised_faults(case.telemetry) if case.telemetry else []
    return [fault for fault in sampled if fault not in (case.reason or "")] + probe_errors(facts)


def _notes(files: RunFiles, case: Execution) -> list[str]:
    """They may quote a log, so they stay in the run's folder, under the same rights."""
    try:
        return list(
            map(str, yaml.safe_load(files.tail(f"{case.folder}/case.yaml", _MAX_CASE_BYTES))["notes"])
        )
    except (yaml.YAMLError, LookupError, TypeError):
        return []


def _logs(files: RunFiles, case: Execution, sizes: Mapping[str, int]) -> list[Log]:
    """The last repeat's come first, errors before output, since the first broken repeat ends a case."""

    def lateness(name: str) -> tuple[bool, int, bool]:
        phase = re.match(r"(repeat|warmup)-(\d{1,9})\b", name)
        return name.startswith("repeat-"), int(phase[2]) if phase else 0, "stderr" in name

    names = sorted(
        (n for n, size in sizes.items() if size and n.endswith(".log")), key=lateness, reverse=True
    )
    return [
        Log(name, files.tail(f"{case.folder}/{name}", _TAIL_BYTES), sizes[name] > _TAIL_BYTES)
        for name in names[:_LOGS_SHOWN]
    ]


def _command(case: Execution) -> str | None:
    """With the variables that it was given, as a shell would take it."""
    if not case.inputs.get("command"):
        return None
    variables = {**case.inputs.get("variables", {}), **case.inputs.get("env", {}), **case.params}
    if (capacity := capacity_in(case.details)) and capacity.chosen:
        variables[capacity.over] = capacity.chosen
    exports = [f"export {name}={shlex.quote(str(value))}" for name, value in variables.items()]
    return "\n".join([*exports, case.inputs["command"]])


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
