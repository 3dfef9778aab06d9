"""Pairs the series of two runs, or of two parts of one, and compares them."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run.executions import Execution, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import RUN_FILE, Run, RunRecord
from nightbench.run.series import Series
from nightbench.store.exporting import latest_run, stored_run
from nightbench.suite.identity import case_id, matches_case
from nightbench.suite.values import suggestion
from nightbench.tabular.units import convert
from nightbench.verdict.compare import Comparison, Sides, compare


class Name(NamedTuple):
    """A series, without whatever the two sides differ in. With no metric it is a case that has no values."""

    target: str
    host: str
    case: str
    metric: str = ""
    labels: str = "{}"


@dataclass(frozen=True)
class Compared:
    comparison: Comparison[Name]
    series: dict[Name, Series | None]
    notes: dict[Name, str]
    """Why a side has no value, such as "broken in candidate"."""


def compare_runs(
    open_database: Callable[[], contextlib.AbstractContextManager[Connection]],
    base: str,
    candidate: str,
    *,
    by: str | None = None,
    run: str | None = None,
    suite: str | None = None,
    cases: str = "",
    confidence: float = 0.95,
) -> Compared:
    """Two runs' ids or folders; or with `by`, two commits of `suite`, or two values within `run` or its latest."""
    with contextlib.ExitStack() as stack:
        # A run folder is enough, so the database is opened only when it is needed.
        database = cache(lambda: stack.enter_context(open_database()))
        if by is None:
            runs = [_found(database, name) for name in (base, candidate)]
        elif by == "commit":
            runs = [_found(database, _latest(database, suite or "", commit)) for commit in (base, candidate)]
        else:
            runs = [_found(database, run or _latest(database, suite or ""))] * 2
    old, new = ([e for e in r.outcome.standing() if matches_case(cases, e.benchmark, e.case)] for r in runs)
    if not old and not new:
        raise NightbenchError(f'no case matches "{cases}"; see cases.csv in the run folder')
    if by and by != "commit":
        old, new = _side(old, by, base), _side(new, by, candidate)
    return compare_executions(old, new, confidence)


def _latest(database: Callable[[], Connection], suite: str, commit: str | None = None) -> str:
    if commit is not None and len(commit) < 4:
        raise NightbenchError(f'"{commit}" is too short for a commit; give at least four digits of its hash')
    if found := latest_run(database(), suite, commit):
        return found
    if commit:
        raise NightbenchError(
            f"{suite} has no run of a commit whose hash starts with {commit}; "
            f"measure it with `nightbench run {suite} --ref {commit}`"
        )
    raise NightbenchError(f'the database has no results of a suite named "{suite}"; check its name')


def _found(database: Callable[[], Connection], name: str) -> RunRecord:
    is_folder = "/" in name or Path(name).is_dir()
    folder = RunFolder(name) if is_folder else RunFolder(locations.runs_url()).child(name)
    if is_folder or folder.exists(RUN_FILE):
        run = Run(folder)
        if outcome := read_outcome(folder):
            return run.record(outcome)
    if not is_folder and (stored := stored_run(database(), name)) and stored.outcome.executions:
        return stored
    raise NightbenchError(
        f'there is no run "{name}" with results; give the id or folder of one that has ended'
    )


def _side(executions: Sequence[Execution], key: str, value: str) -> list[Execution]:
    """Those with that target, host or parameter value, and with it taken out of their names."""

    def own(each: Execution) -> str | None:
        return {"target": each.target, "host": each.host}.get(key, each.params.get(key))

    def without(each: Execution) -> Execution:
        if key in ("target", "host"):
            # Two targets of one host each are paired, whatever those are called.
            alone = key == "host" or len({other.host for other in chosen}) == 1
            return replace(
                each, target="" if key == "target" else each.target, host="" if alone else each.host
            )
        test = each.case.removeprefix(case_id(each.benchmark, each.params))
        others = {name: given for name, given in each.params.items() if name != key}
        return replace(each, case=case_id(each.benchmark, others) + test)

    chosen = [each for each in executions if own(each) == value]
    if known := dict.fromkeys(filter(None, map(own, executions))):
        if not chosen:
            raise NightbenchError(f'the run has no case with the {key} "{value}"; {suggestion(value, known)}')
        return list(map(without, chosen))
    keys = dict.fromkeys(["target", "commit", *(name for each in executions for name in each.params)])
    raise NightbenchError(f'the run\'s cases have no "{key}"; {suggestion(key, keys)}')


class _Measured(NamedTuple):
    status: str
    series: Series | None = None
    repeats: Sequence[float] = ()


def compare_executions(
    base: Sequence[Execution], candidate: Sequence[Execution], confidence: float
) -> Compared:
    """A case with no values is shown by the other side's series, or by itself when neither has any."""
    old, new = _by_name(base), _by_name(candidate)
    has_series = {name[:3] for name in (*old, *new) if name.metric}
    shown = {
        name: each.series for name, each in (old | new).items() if name.metric or name[:3] not in has_series
    }
    sides, notes = {}, {}
    for name, series in shown.items():
        before, after = (_in_unit(name, side[name], series) if name in side else [] for side in (old, new))
        sides[name] = (
            Sides(before, after, series.better, series.min_change) if series else Sides([], [], None)
        )
        bare = Name(*name[:3])
        said = ((old, "base"), (new, "candidate"))
        notes[name] = ", ".join(f"{side[bare].status} in {word}" for side, word in said if bare in side)
    return Compared(compare(sides, confidence=confidence), shown, notes)


def _by_name(executions: Sequence[Execution]) -> dict[Name, _Measured]:
    found = {}
    for each in executions:
        judged = each.judged_series() if each.trended else {}
        if not judged:
            found[Name(*each.place)] = _Measured(each.status)
        for key, values in judged.items():
            repeats = [value.value for value in values]
            found[Name(*each.place, *key)] = _Measured(each.status, each.series_of(values[0]), repeats)
    return found


def _in_unit(name: Name, side: _Measured, wanted: Series | None) -> list[float]:
    own, unit = side.series and side.series.unit, wanted and wanted.unit
    factor = convert(1.0, own, unit) if own and unit else 1.0
    if factor is None:
        raise NightbenchError(
            f"{name.metric} of {name.case} is in {own} on one side and in {unit} on the other; "
            "leave it out with --cases"
        )
    return [value * factor for value in side.repeats]
