"""Adds past runs to the database. What is stored already stays as it is."""

import io
import json
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count

from psycopg2.extensions import connection as Connection

from nightbench.errors import ReadError
from nightbench.store.copying import new_ids
from nightbench.store.exporting import stored_series
from nightbench.store.past import PastCase, PastResult, PastRun
from nightbench.store.renames import Renames
from nightbench.store.series import Identity, Series
from nightbench.store.sql import execute, statement
from nightbench.suite.cases import Suite
from nightbench.tabular.units import convert

LONGEST_RUN = timedelta(days=7)
_ROWS_AT_ONCE = 50_000
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass
class Destination:
    """A series that a file has results for."""

    id: int
    suite: str
    series: Series
    is_new: bool
    added: int = 0


@dataclass
class Tally:
    runs: int = 0
    cases: int = 0
    results: int = 0
    present: int = 0
    """Results that were there already."""
    differing: list[str] = field(default_factory=list)
    """Where the file disagrees with a stored value, which stays."""
    series: list[Destination] = field(default_factory=list)


def add_runs(connection: Connection, runs: Sequence[PastRun], suite: Suite | None = None) -> Tally:
    """In the caller's transaction. `suite` gives the renames that its series have been through."""
    tally = Tally()
    execute(connection, "history.no_jit")
    for name in sorted({run.suite for run in runs}):
        execute(connection, "runs.lock_suite", suite=name)
        own = sorted((run for run in runs if run.suite == name), key=lambda run: run.started_at)
        _SuiteImport(connection, name, Renames(suite) if suite else None, tally).add(own)
    return tally


class _SuiteImport:
    def __init__(self, connection: Connection, suite: str, renames: Renames | None, tally: Tally) -> None:
        self._connection, self._suite, self._renames, self._tally = connection, suite, renames, tally
        self._kinds: dict[Identity, dict[str, Destination]] = {}
        for number, series in stored_series(connection, suite).items():
            identity = renames(series).identity if renames else series.identity
            self._kinds.setdefault(identity, {})[series.kind] = Destination(number, suite, series, False)
        self._destinations: dict[tuple[object, ...], Destination] = {}
        self._ids = self._new_ids()
        self._taken = {number for (number,) in execute(connection, "history.build_numbers", suite=suite)}
        self._next_numbers = count(max(self._taken, default=0) + 1)
        # In the order that the foreign keys need.
        self._rows: dict[str, list[Sequence[object]]] = {
            table: [] for table in ("runs", "hardware", "cases", "summaries", "results")
        }
        self._waiting: set[str] = set()

    def add(self, runs: Sequence[PastRun]) -> None:
        rows = execute(self._connection, "history.known_runs", run_ids=[run.run_id for run in runs])
        known = {row[0]: row[1:] for row in rows}
        measured = _Measured(self._connection, self._suite, runs)
        made: list[str] = []
        grown: list[str] = []
        for run in runs:
            cases = [case for case in run.cases if run.trigger != "import" or not measured.has(case)]
            self._tally.present += _count(run.cases) - _count(cases)
            if run.run_id in known:
                if self._extend(run._replace(cases=cases), *known[run.run_id]):
                    grown.append(run.run_id)
            elif cases or not run.cases:
                self._create(run._replace(cases=cases))
                known[run.run_id] = (run.suite, run.trigger, run.status, run.started_at)
                made.append(run.run_id)
            if len(self._rows["results"]) > _ROWS_AT_ONCE:
                self._flush()
        self._flush()
        used = list({each.id: each for each in self._destinations.values() if each.added}.values())
        _copy(self._connection, "series", [_series_row(each) for each in used if each.is_new])
        self._tally.series += used
        execute(self._connection, "history.regrow", run_ids=grown)
        execute(self._connection, "history.make_points", run_ids=made + grown)

    def _create(self, run: PastRun) -> None:
        number = run.build_number
        while number is None or number in self._taken:
            number = next(self._next_numbers)
        self._taken.add(number)
        self._rows["runs"].append(run._replace(build_number=number, build=run.build or str(number))[:-2])
        self._rows["hardware"] += [(run.run_id, *machine) for machine in run.hardware]
        self._waiting.add(run.run_id)
        self._tally.runs += 1
        for case in run.cases:
            self._add_case(run, case)

    def _extend(self, run: PastRun, suite: str, trigger: str, status: str, started_at: datetime) -> bool:
        """Whether the stored run lacked anything. A case that nightbench loaded is whole, and is left alone."""
        if abs(run.started_at - started_at) > LONGEST_RUN and trigger == "import":
            raise ReadError(
                f"the run {run.build or run.run_id} of {run.started_at:%Y-%m-%d} has the name of one imported "
                f"for {started_at:%Y-%m-%d}; map `run` to a column that differs for every run, or --ignore it"
            )
        if suite != self._suite or status == "running":
            self._tally.present += _count(run.cases)
            return False
        if run.run_id in self._waiting:
            self._flush()
        connection, before = self._connection, (self._tally.cases, self._tally.results)
        ids = {row[:4]: row[4] for row in execute(connection, "runs.execution_ids", run_id=run.run_id)}
        rows = execute(connection, "history.results", ids=list(ids.values())) if trigger == "import" else []
        values: dict[int, dict[tuple[int, int], float]] = {}
        for row in rows:
            values.setdefault(row[0], {})[row[1:3]] = row[3]
        for case in run.cases:
            number = ids.get((case.target, case.host, case.case, case.attempt))
            if number is None:
                self._add_case(run, case)
            elif trigger == "import":
                self._add_results(run, case, number, values.get(number, {}))
            else:
                self._tally.present += len(case.results)
        if run.hardware and (trigger == "import" or self._tally.cases > before[0]):
            keys = {key for (key,) in execute(connection, "history.known_hardware", run_id=run.run_id)}
            self._rows["hardware"] += [(run.run_id, *m) for m in run.hardware if m.key not in keys]
        self._waiting.add(run.run_id)
        return (self._tally.cases, self._tally.results) != before

    def _add_case(self, run: PastRun, case: PastCase) -> None:
        number = next(self._ids)
        self._rows["cases"].append((number, run.run_id, *case[:-2]))
        if case.telemetry:
            self._rows["summaries"].append((number, case.telemetry))
        self._tally.cases += 1
        self._add_results(run, case, number, {})

    def _add_results(
        self, run: PastRun, case: PastCase, number: int, stored: dict[tuple[int, int], float]
    ) -> None:
        destinations = [self._known_destination(case, result) for result in case.results]
        for result, found in zip(case.results, destinations, strict=True):
            value = result.value if result.unit == found.series.unit else _in_unit(case, result, found.series)
            before = stored.get((found.id, result.repeat))
            if before is None and stored and found.is_new:
                before = _renamed_since(stored, {each.id for each in destinations}, result)
            if before is None:
                self._rows["results"].append((number, found.id, result.repeat, value))
                self._tally.results += 1
                found.added += 1
            elif math.isclose(before, value, rel_tol=1e-9):
                self._tally.present += 1
            else:
                self._tally.differing.append(
                    f"{result.metric} of {case.case} at {run.started_at:%Y-%m-%d %H:%M} "
                    f"is {before:g} in the database and {value:g} in the file"
                )

    def _known_destination(self, case: PastCase, result: PastResult) -> Destination:
        key = (case[:4], result.metric, result[3:-1], result.renamed and result.renamed[:3])
        if key not in self._destinations:
            self._destinations[key] = self._destination(case, result)
        return self._destinations[key]

    def _destination(self, case: PastCase, result: PastResult) -> Destination:
        """Unlike a new run, an old one never changes what a stored series says of itself."""
        target, benchmark, case_id, params = result.renamed or (case.target, *case[2:4], case.params)
        identity = Identity(
            target, case.host, benchmark, case_id, result.metric, result.labels, result.history
        )
        series = Series(
            identity, result.kind, params, result.unit, result.better, result.judged, result.min_change
        )
        series = self._renames(series) if self._renames else series
        kinds = self._kinds.setdefault(series.identity, {})
        if kinds and not series.kind and "" not in kinds:
            by_id = {each.id: each for each in kinds.values()}
            used = execute(self._connection, "series.latest_used", ids=list(by_id)) if len(by_id) > 1 else []
            return by_id[used[0][0] if used else max(by_id)]
        if series.kind not in kinds and "" in kinds:
            adopted = kinds[series.kind] = kinds.pop("")
            adopted.series = replace(adopted.series, kind=series.kind)
            execute(self._connection, "history.set_kind", id=adopted.id, kind=series.kind)
        if series.kind not in kinds:
            kinds[series.kind] = Destination(next(self._ids), self._suite, series, True)
        return kinds[series.kind]

    def _new_ids(self) -> Iterator[int]:
        for turn in count():
            yield from new_ids(self._connection, min(64 << turn, 16384))

    def _flush(self) -> None:
        for table, rows in self._rows.items():
            _copy(self._connection, table, rows)
            rows.clear()
        self._waiting.clear()


class _Measured:
    """Knows a case that nightbench measured itself by its time, when a file has it under another run's name."""

    def __init__(self, connection: Connection, suite: str, runs: Sequence[PastRun]) -> None:
        self._spans: dict[tuple[str, ...], list[tuple[datetime, datetime]]] = {}
        last = max(run.ended_at or run.started_at for run in runs)
        for row in execute(connection, "history.measured", suite=suite, first=runs[0].started_at, last=last):
            self._spans.setdefault(row[:3], []).append(row[3:])

    def has(self, case: PastCase) -> bool:
        spans = self._spans.get((case.target, case.host, case.case))
        if not spans or not case.started_at:
            return False
        later = bisect_right(spans, case.started_at, key=lambda span: span[0])
        return later > 0 and case.started_at <= spans[later - 1][1]


def _count(cases: Sequence[PastCase]) -> int:
    return sum(len(case.results) for case in cases)


def _renamed_since(stored: dict[tuple[int, int], float], named: set[int], result: PastResult) -> float | None:
    """A series that the suite has renamed since the last import still has the same value, under another name."""
    others = (
        value for (series, repeat), value in stored.items() if series not in named and repeat == result.repeat
    )
    return result.value if result.value and result.value in others else None


def _in_unit(case: PastCase, result: PastResult, series: Series) -> float:
    value = convert(result.value, result.unit, series.unit) if result.unit and series.unit else result.value
    if value is None:
        raise ReadError(
            f'{result.metric} of {case.case} is in "{result.unit}", but its series is in "{series.unit}"; '
            "correct the unit, or import it under another name with --metric"
        )
    return value


def _series_row(each: Destination) -> tuple[object, ...]:
    s = each.series
    return (each.id, each.suite, *s.identity, s.kind, s.params, s.unit, s.better, s.judged, s.min_change)


def _copy(connection: Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """As text, a column at a time: most columns hold few values, and each is written out once."""
    if rows:
        lines = map("\t".join, zip(*map(_column, zip(*rows, strict=True)), strict=True))
        with connection.cursor() as cursor:
            data = io.StringIO("\n".join(lines) + "\n")
            cursor.copy_expert(statement(f"history.copy_{table}"), data, size=1 << 20)


def _column(values: Sequence[object]) -> Iterator[str]:
    if set(map(type, values)) <= {int, float}:
        return map(repr, values)
    texts = {key: _cell(value) for key, value in dict(zip(map(id, values), values, strict=True)).items()}
    return map(texts.__getitem__, map(id, values))


def _cell(value: object) -> str:
    if value is None:
        return "\\N"
    text = json.dumps(value, allow_nan=False) if isinstance(value, dict) else str(value)
    return text if text.isprintable() and "\\" not in text else text.translate(_ESCAPES)
