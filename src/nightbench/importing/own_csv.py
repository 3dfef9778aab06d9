"""nightbench's own tables: a run's results.csv and cases.csv, and the CSV export, which has the columns of both."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TextIO

from nightbench.errors import ReadError
from nightbench.importing import cells
from nightbench.importing.columns import Options
from nightbench.importing.mapped import RUN_ID
from nightbench.importing.own_json import check_facts, plain, validated
from nightbench.run.tables import CASES_COLUMNS, RESULTS_COLUMNS, as_text, from_text
from nightbench.store.past import PastCase, PastResult, PastRun
from nightbench.suite.metrics import WALL_TIME
from nightbench.tabular.dates import read_moments
from nightbench.tabular.numbers import is_missing
from nightbench.tabular.table import NotANumber, Table

REQUIRED = ("run_id", "suite", "target", "benchmark", "case", "attempt", "purpose")
_CASE_COLUMNS = CASES_COLUMNS[2:]
_RESULT_COLUMNS = ("repeat", "metric", "labels", "value", "unit", "better", "kind")
COLUMNS = (
    *RESULTS_COLUMNS,
    "kind",
    "run_started_at",
    *CASES_COLUMNS[CASES_COLUMNS.index("status") :],
    *("run_record", "case_record", "series_record"),
)
_STAND_INS: dict[type, dict[str, object]] = {
    PastRun: {"run_id": "", "suite": "", "started_at": datetime.min.replace(tzinfo=UTC)},
    PastCase: dict.fromkeys(("target", "host", "benchmark", "case"), ""),
    PastResult: {"metric": "", "value": 0},
}
_PURPOSES = {name: name for name in ("measure", "confirm", "control", "bisect")} | {"": "measure"}
# A failed case keeps its place in the trend only when its numbers are right, and merely bad.
_TRENDED_FAILURES = ("limit", "limit_matches_nothing", "regression")


def write_csv(runs: Iterable[PastRun], output: TextIO) -> None:
    writer = csv.DictWriter(output, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for run in runs:
        head = _cells(run, ("run_id", "suite")) | {"run_started_at": plain(run.started_at)}
        # A record stands once, in the first row that it is about.
        once = {"run_record": _record(run._replace(cases=()), ("run_id", "suite", "started_at"))}
        for case in run.cases:
            once["case_record"] = _record(case._replace(results=()), _CASE_COLUMNS)
            of_case = head | _cells(case, _CASE_COLUMNS)
            for result in case.results:
                own = _cells(result, _RESULT_COLUMNS) | {"series_record": _record(result, _RESULT_COLUMNS)}
                writer.writerow(of_case | once | own)
                once = {}
            if not case.results:
                writer.writerow(of_case | once)
            once = {}
        if not run.cases:
            writer.writerow(head | once)


def _cells(given: Any, names: Sequence[str]) -> dict[str, object]:
    values = {name: getattr(given, name) for name in names}
    return {name: _cell(v) if isinstance(v, str) else plain(v) for name, v in values.items()}


def _cell(text: str) -> str | None:
    return as_text(text.replace("\r", " ").strip())


def _record(given: Any, in_cells: Sequence[str]) -> str:
    """The fields that have no column, and the exact text of any that a CSV would not bring back."""
    defaults = given._field_defaults
    fields = {
        name: plain(value)
        for name, value in zip(given._fields, given, strict=True)
        if (_is_fragile(value) if name in in_cells else value != defaults[name] and value != [])
    }
    return json.dumps(fields)


def _is_fragile(value: object) -> bool:
    if not isinstance(value, str) or not value:
        return False
    return value != value.strip() or not value.isprintable() or is_missing(value)


def read_own(tables: Sequence[Table], options: Options) -> list[PastRun]:
    """The tables describe the same runs. The first to name a case says how it ended."""
    runs: dict[str, _Run] = {}
    for table in tables:
        _Sheet(table, options).read_into(runs)
    return [run.finished() for run in runs.values()]


class _Run:
    def __init__(self, run_id: str, suite: str, started_at: datetime) -> None:
        self.fields: dict[str, Any] = {"run_id": run_id, "suite": suite, "started_at": started_at}
        self.is_described = False
        self.cases: dict[tuple[object, ...], dict[str, Any]] = {}
        self.records: dict[tuple[object, ...], Mapping[str, Any]] = {}
        self.results: dict[tuple[object, ...], dict[tuple[str, str, int], PastResult]] = {}

    def finished(self) -> PastRun:
        latest: dict[tuple[str, ...], int] = {}
        for key, fields in self.cases.items():
            if key not in self.records and fields["purpose"] == "measure":
                latest[_planned(fields)] = max(fields["attempt"], latest.get(_planned(fields), 0))
        cases = []
        for key, fields in self.cases.items():
            results, more = list(self.results[key].values()), self.records.get(key)
            if more is None:
                status = fields["status"]
                more = {
                    "params": cells.split_case(fields["case"])[1],
                    "standing": fields["purpose"] == "measure"
                    and fields["attempt"] == latest[_planned(fields)],
                    "trended": bool(results)
                    and (status == "passed" or fields["reason_code"] in _TRENDED_FAILURES),
                }
                if len(results) > 1 and {each.metric for each in results} != {WALL_TIME}:
                    results = [r._replace(judged=False) if r.metric == WALL_TIME else r for r in results]
            cases.append(PastCase(**{**fields, **more, "results": results}))
        run = PastRun(**{**self.fields, "cases": cases})
        return run if self.is_described else run.concluded()


def _planned(fields: Mapping[str, Any]) -> tuple[str, ...]:
    return fields["target"], fields["host"], fields["case"].partition("::")[0]


class _Sheet:
    def __init__(self, table: Table, options: Options) -> None:
        numeric = set(map(table.find, ("value", "queued_s", "duration_s")))
        self._table = replace(table, text_columns=frozenset(set(range(len(table.header))) - numeric))
        self._options = options

    def read_into(self, runs: dict[str, _Run]) -> None:
        ids, suites = self._column("run_id", _needed), self._column("suite", _needed)
        started, cases, results = self._moments("run_started_at"), self._cases(), self._results()
        run_records, case_records = (
            self._records("run_record", PastRun),
            self._records("case_record", PastCase),
        )
        keys = zip(*(cases[name] for name in ("target", "host", "case", "attempt")), strict=True)
        for row, key in enumerate(keys):
            run = runs.get(ids[row])
            if run is None:
                run = runs[ids[row]] = _Run(ids[row], suites[row], started[row] or self._start(row, ids[row]))
            if (described := run_records[row]) is not None:
                run.fields |= described
                run.is_described = True
            if not (key[0] and key[2]):
                if results[row] or key[0] or key[2]:
                    raise ReadError(f"line {self._table.lines[row]} lacks its target or case; fill them in")
                continue
            if key not in run.cases:
                run.cases[key], run.results[key] = {name: column[row] for name, column in cases.items()}, {}
            if (described := case_records[row]) is not None:
                run.records[key] = described
            result = results[row]
            if (
                result
                and run.results[key].setdefault((result.metric, result.labels, result.repeat), result)
                != result
            ):
                raise ReadError(
                    f"line {self._table.lines[row]} gives repeat {result.repeat} of {result.metric} in {key[2]} "
                    "a second value; remove one of the rows"
                )

    def _column(self, name: str, parse: Callable[[str], Any] = from_text) -> list[Any]:
        return cells.parsed(self._table, self._table.find(name), parse)

    def _start(self, row: int, run_id: str) -> datetime:
        match = RUN_ID.fullmatch(run_id)
        where = self._table.where(row, self._table.require("run_id"))
        if not match:
            raise ReadError(f"{where} does not start with the run's time; add a column run_started_at")
        return read_moments([match[1]], lambda _: where)[0] or datetime.now(UTC)

    def _moments(self, name: str) -> list[datetime | None]:
        table, column = self._table, self._table.find(name)
        if column is None:
            return [None] * len(table.rows)
        zone, order = self._options.zone, self._options.date_order
        return read_moments(
            table.texts(column), lambda row: table.where(row, column), zone, order, trusted=True
        )

    def _numbers(self, name: str) -> list[float | None]:
        column = self._table.find(name)
        try:
            return [None] * len(self._table.rows) if column is None else self._table.numbers(column)[0]
        except NotANumber as error:
            raise ReadError(f"{error}; correct or empty the cell") from None

    def _cases(self) -> dict[str, list[Any]]:
        return {
            **{name: self._column(name) for name in ("target", "benchmark", "case")},
            "host": self._column("host", lambda text: _optional(text) or ""),
            **{name: self._column(name, _optional) for name in ("revision", "reason_code", "reason")},
            **{name: self._moments(name) for name in ("started_at", "ended_at")},
            **{name: self._numbers(name) for name in ("queued_s", "duration_s")},
            "attempt": self._column("attempt", _from_one),
            "purpose": self._column("purpose", cells.one_of(_PURPOSES)),
            "status": self._column("status", lambda text: cells.status_of(text) or "passed"),
        }

    def _results(self) -> list[PastResult | None]:
        columns = (
            self._column("metric"),
            self._numbers("value"),
            self._column("repeat", _from_one),
            self._column("labels", cells.labels_of),
            self._column("unit", _optional),
            self._column("better", cells.direction_of),
            self._column("kind", lambda text: _optional(text) or ""),
        )
        return list(self._with_records(zip(*columns, strict=True)))

    def _with_records(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[PastResult | None]:
        for line, row, more in zip(
            self._table.lines, rows, self._records("series_record", PastResult), strict=True
        ):
            result = PastResult(*row)._replace(**more) if more else PastResult(*row)
            if row[1] is not None and not result.metric:
                raise ReadError(f"line {line} has a value but no metric name; fill it in")
            yield None if row[1] is None else result

    def _records(self, name: str, kind: Any) -> list[dict[str, Any] | None]:
        def parse(text: str) -> dict[str, Any] | None:
            if is_missing(text):
                return None
            given = cells.object_of(text)
            made = validated(kind, _STAND_INS[kind] | given)
            for machine in made.hardware if kind is PastRun else ():
                check_facts(machine.facts)
            return {key: getattr(made, key) for key in given}

        return self._column(name, parse)


def _needed(text: str) -> str:
    if not text:
        raise ValueError("is empty; fill it in")
    return from_text(text)


def _optional(text: str) -> str | None:
    return None if is_missing(text) else from_text(text)


def _from_one(text: str) -> int:
    count = cells.count_of(text)
    if count == 0:
        raise ValueError("is 0, but counting starts at 1; correct it")
    return count or 1
