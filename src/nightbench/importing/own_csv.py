"""nightbench's own tables: a run's results.csv and cases.csv, and the CSV export, which has the columns of both."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TextIO, get_args

from nightbench.agent.reasons import Reason
from nightbench.errors import ReadError
from nightbench.importing import cells
from nightbench.importing.columns import Options
from nightbench.importing.export_format import (
    CASE,
    RUN,
    Document,
    Result,
    document_of,
    execution_from,
    result_from,
    run_from,
)
from nightbench.run.executions import Purpose
from nightbench.run.record import RUN_ID, RunRecord
from nightbench.run.tables import CASES_COLUMNS, PAIR_COLUMNS, RESULTS_COLUMNS
from nightbench.suite.identity import split_case
from nightbench.suite.metrics import WALL_TIME
from nightbench.tabular.dates import read_dates
from nightbench.tabular.formulas import as_text, from_text
from nightbench.tabular.numbers import is_missing
from nightbench.tabular.table import NotANumber, Table

REQUIRED = ("run_id", "suite", "target", "benchmark", "case", "attempt", "purpose")
_CASE_COLUMNS = CASES_COLUMNS[2 : -len(PAIR_COLUMNS)]
_RESULT_COLUMNS = ("repeat", "metric", "labels", "value", "unit", "better", "kind")
COLUMNS = (
    *RESULTS_COLUMNS[: -len(PAIR_COLUMNS)],
    "kind",
    "run_started_at",
    *CASES_COLUMNS[CASES_COLUMNS.index("status") : -len(PAIR_COLUMNS)],
    *("run_record", "case_record", "series_record"),
)
# Each column of JSON: how to check it, and what stands in for the keys that have columns of their own.
_RECORDS: dict[str, tuple[Callable[[Document], object], Document]] = {
    "run_record": (run_from, {"run_id": "", "suite": "", "started_at": datetime.min.replace(tzinfo=UTC)}),
    "case_record": (execution_from, dict.fromkeys(("target", "host", "benchmark", "case"), "")),
    "series_record": (result_from, {"metric": "", "value": 0}),
}
_PURPOSES = {name: name for name in get_args(Purpose)} | {"": "measure"}
# A failed case keeps its place in the trend only when its numbers are right, and merely bad.
_TRENDED_FAILURES = (Reason.LIMIT, Reason.LIMIT_MATCHES_NOTHING, Reason.REGRESSION)


def write_csv(runs: Iterable[RunRecord], output: TextIO) -> None:
    writer = csv.DictWriter(output, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for run in map(document_of, runs):
        cases, head = (
            run.pop("cases"),
            _cells(run, ("run_id", "suite")) | {"run_started_at": run["started_at"]},
        )
        # A record stands once, in the first row that it is about.
        once = {"run_record": _record(run, ("run_id", "suite", "started_at"), RUN)}
        for case in cases:
            results, of_case = case.pop("results"), head | _cells(case, _CASE_COLUMNS)
            once["case_record"] = _record(case, _CASE_COLUMNS, CASE)
            for result in results:
                more = _record(result, _RESULT_COLUMNS, Result._field_defaults)
                writer.writerow(of_case | once | _cells(result, _RESULT_COLUMNS) | {"series_record": more})
                once = {}
            if not results:
                writer.writerow(of_case | once)
            once = {}
        if not cases:
            writer.writerow(head | once)


def _cells(given: Document, names: Sequence[str]) -> Document:
    return {name: _cell(given[name]) for name in names}


def _cell(value: object) -> object:
    return as_text(value.replace("\r", " ").strip()) if isinstance(value, str) else value


def _record(given: Document, in_cells: Sequence[str], defaults: Document) -> str:
    """The keys that have no column, and the exact text of any that a CSV would not bring back."""
    return json.dumps(
        {k: v for k, v in given.items() if (_is_fragile(v) if k in in_cells else v != defaults[k])}
    )


def _is_fragile(value: object) -> bool:
    if not isinstance(value, str) or not value:
        return False
    return value != value.strip() or not value.isprintable() or is_missing(value)


def read_own(tables: Sequence[Table], options: Options) -> list[RunRecord]:
    """The tables describe the same runs. The first to name a case says how it ended."""
    runs: dict[str, _Rows] = {}
    for table in tables:
        _Sheet(table, options).read_into(runs)
    return list(map(_run, runs.values()))


@dataclass
class _Rows:
    """Those of one run or case."""

    cells: Document
    record: Document | None = None
    """What its column of JSON holds. Only an export has that."""
    parts: dict[object, Any] = field(default_factory=dict)
    """A run's cases, or a case's results."""


def _run(rows: _Rows) -> RunRecord:
    try:
        run = run_from({**rows.cells, **(rows.record or {}), "cases": list(map(_case, rows.parts.values()))})
    except ValueError as error:
        raise ReadError(f"the run {rows.cells['run_id']} {error}") from None
    return run.concluded() if rows.record is None else run


def _case(rows: _Rows) -> Document:
    fields, more, results = rows.cells, rows.record, list(rows.parts.values())
    if more is None:
        is_right = fields["status"] == "passed" or fields["reason_code"] in _TRENDED_FAILURES
        more = {"params": split_case(fields["case"])[1], "trended": bool(results) and is_right}
        if {each.metric for each in results} != {WALL_TIME}:
            results = [r._replace(judged=False) if r.metric == WALL_TIME else r for r in results]
    return {**fields, **more, "results": results}


class _Sheet:
    def __init__(self, table: Table, options: Options) -> None:
        numeric = set(map(table.find, ("value", "queued_s", "duration_s")))
        self._table = replace(table, text_columns=frozenset(set(range(len(table.header))) - numeric))
        self._options = options

    def read_into(self, runs: dict[str, _Rows]) -> None:
        ids, suites = self._column("run_id", _needed), self._column("suite", _needed)
        started, cases, results = self._moments("run_started_at"), self._cases(), self._results()
        run_records, case_records = self._records("run_record"), self._records("case_record")
        keys = zip(*(cases[name] for name in ("target", "host", "case", "attempt")), strict=True)
        for row, key in enumerate(keys):
            if ids[row] not in runs:
                started_at = started[row] or self._start(row, ids[row])
                runs[ids[row]] = _Rows({"run_id": ids[row], "suite": suites[row], "started_at": started_at})
            run, result = runs[ids[row]], results[row]
            if (described := run_records[row]) is not None:
                run.record = (run.record or {}) | described
            if not (key[0] and key[2]):
                if result or key[0] or key[2]:
                    raise ReadError(f"line {self._table.lines[row]} lacks its target or case; fill them in")
                continue
            if key not in run.parts:
                run.parts[key] = _Rows({name: column[row] for name, column in cases.items()})
            case = run.parts[key]
            if case_records[row] is not None:
                case.record = case_records[row]
            if (
                result
                and case.parts.setdefault((result.metric, result.labels, result.repeat), result) != result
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
        return read_dates([match[1]], lambda _: where)[0] or datetime.now(UTC)

    def _moments(self, name: str) -> list[datetime | None]:
        table, column = self._table, self._table.find(name)
        if column is None:
            return [None] * len(table.rows)
        zone, order = self._options.zone, self._options.date_order
        return read_dates(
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
            **{name: self._column(name, _optional) for name in ("revision", "side", "reason_code", "reason")},
            **{name: self._moments(name) for name in ("started_at", "ended_at")},
            **{name: self._numbers(name) for name in ("queued_s", "duration_s")},
            "attempt": self._column("attempt", _from_one),
            "pair": self._column("pair", cells.count_of),
            "purpose": self._column("purpose", cells.one_of(_PURPOSES)),
            "status": self._column("status", lambda text: cells.status_of(text) or "passed"),
        }

    def _results(self) -> list[Result | None]:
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

    def _with_records(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[Result | None]:
        for line, row, more in zip(self._table.lines, rows, self._records("series_record"), strict=True):
            result = Result(*row)._replace(**more) if more else Result(*row)
            if row[1] is not None and not result.metric:
                raise ReadError(f"line {line} has a value but no metric name; fill it in")
            yield None if row[1] is None else result

    def _records(self, name: str) -> list[Document | None]:
        check, stand_ins = _RECORDS[name]

        def parse(text: str) -> Document | None:
            if is_missing(text):
                return None
            given = cells.object_of(text)
            check(stand_ins | given)
            return given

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
