"""What each column of a foreign CSV is: as the user said, or as its name and the suite suggest."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Literal

from nightbench.errors import ReadError
from nightbench.importing.fitting import Fit
from nightbench.readers.builtin.csv import column_names
from nightbench.suite.values import suggestion
from nightbench.tabular.dates import DateOrder
from nightbench.tabular.headers import name_key
from nightbench.tabular.numbers import is_date, is_missing, parse_cell
from nightbench.tabular.table import Table
from nightbench.tabular.text import quote

# Each field, with the column names that are taken for it, the likeliest first.
FIELDS = {
    "time": "timestamp datetime started_at start_timestamp start_time run_date date day time",
    "ended": "ended_at end_timestamp end_time",
    "run": "run_id build_id build_number build",
    "target": "target",
    "host": "host hostname",
    "node": "node",
    "case": "case",
    "benchmark": "benchmark test test_name",
    "revision": "revision commit sha git_sha git_commit commit_hash",
    "status": "status state",
    "repeat": "repeat repetition iteration",
    "metric": "metric metric_name",
    "value": "value",
    "unit": "unit units",
    "better": "better",
    "labels": "labels",
}
_REMARKS = frozenset(["note", "notes", "comment", "comments", "remarks", "description", "suite"])
_CLOCK = re.compile(r"\d\d?:\d\d.{0,20}")


@dataclass(frozen=True)
class Options:
    """How to read a file. The mappings give a column for each name."""

    fit: Fit = field(default_factory=Fit)
    fields: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, str] = field(default_factory=dict)
    """For fields, `param.NAME` and `label.NAME`; for another tool's history also `unit.METRIC` and `better.METRIC`."""
    params: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    date_order: DateOrder | None = None
    zone: tzinfo = UTC
    run_per: Literal["time", "day"] = "time"
    unnamed_suite: str | None = None
    """For a table that is given no suite, where nothing will be stored."""

    def __post_init__(self) -> None:
        own = [name for name in self.constants if not re.match(r"(param|label)\.\w|(unit|better)\..", name)]
        for name in (*self.fields, *own):
            if name not in FIELDS:
                raise ReadError(f'there is no field "{name}"; {suggestion(name, FIELDS)}')
        for name in own:
            if name in self.fields or name in ("value", "ended"):
                raise ReadError(f"{name} is read from a column; leave out --set {name}")

    def maps(self) -> bool:
        return bool(self.fields or self.constants or self.params or self.labels or self.metrics)

    def constants_of(self, kind: str) -> dict[str, str]:
        return {k.partition(".")[2]: v for k, v in self.constants.items() if k.startswith(f"{kind}.")}


@dataclass
class Columns:
    fields: dict[str, int]
    """`clock` is a time of day that stands apart from its date."""
    params: dict[str, int]
    labels: dict[str, int]
    metrics: dict[str, int] = field(default_factory=dict)
    """Empty for a long table, whose rows name their metric."""
    ignored: set[int] = field(default_factory=set)

    def free(self, table: Table) -> list[int]:
        used = {*self.fields.values(), *self.params.values(), *self.labels.values(), *self.metrics.values()}
        return [at for at, name in enumerate(table.header) if name and at not in used | self.ignored]

    def describe(self, table: Table) -> str:
        parts = [f"{name} = {quote(table.header[at])}" for name, at in self.fields.items()]
        kinds = {"parameters": self.params, "labels": self.labels, "metrics": self.metrics}
        parts += [f"{kind}: {', '.join(list(names)[:12])}" for kind, names in kinds.items() if names]
        unused = [table.header[at] for at in sorted({*self.ignored, *self.free(table)})]
        return "; ".join([*parts, *([f"not imported: {', '.join(unused[:12])}"] if unused else [])])


def assign(table: Table, options: Options) -> Columns:
    def required(names: Mapping[str, str]) -> dict[str, int]:
        return {name: table.require(column) for name, column in names.items()}

    found = Columns(required(options.fields), required(options.params), required(options.labels))
    found.ignored = set(map(table.require, options.ignored))
    named = "metric" in options.fields or "metric" in options.constants
    is_long = (
        named or "value" in options.fields or all(_find(table, n) is not None for n in ("metric", "value"))
    )
    if not is_long:
        found.metrics = required(options.metrics)
    for names, into in ((options.fit.params, found.params), (options.fit.labels, found.labels)):
        for name in names:
            if name not in into and (at := table.find(name)) is not None and at in found.free(table):
                into[name] = at
    _assign_fields(table, options, found, is_long)
    _assign_rest(table, options, found, is_long)
    if not is_long and not found.metrics:
        raise ReadError("no column holds results; name one with --metric COLUMN, or use --map value=COLUMN")
    return found


def _find(table: Table, field_name: str, among: list[int] | None = None) -> int | None:
    places = (table.find(name) for name in FIELDS[field_name].split())
    return next((at for at in places if at is not None and (among is None or at in among)), None)


def _assign_fields(table: Table, options: Options, found: Columns, is_long: bool) -> None:
    fields, declared = found.fields, set(map(name_key, options.fit.metrics))
    for name in FIELDS:
        wanted = name not in options.constants and (is_long or name not in ("metric", "value"))
        free = [at for at in found.free(table) if name_key(table.header[at]) not in declared]
        if wanted and name not in fields and (at := _find(table, name, free)) is not None:
            fields[name] = at
    dated = [at for at in found.free(table) if _all(table, at, is_date)]
    if "time" not in fields and "time" not in options.constants:
        if len(dated) != 1:
            raise ReadError(
                "no one column says when each result was measured; give --map time=COLUMN, or --set time=DATE. "
                f"The columns are {quote(', '.join(table.header), 400)}"
            )
        fields["time"] = dated[0]
    clock = table.find("time")
    if "time" in fields and clock in found.free(table) and _all(table, clock, _CLOCK.fullmatch):
        fields["clock"] = clock
    if is_long and "value" not in fields:
        raise ReadError("there is no column of values; give --map value=COLUMN")
    if table.find("run") in found.free(table):
        raise ReadError(
            'the column "run" may name runs or count repeats; give --map run=run, --map repeat=run or --ignore run'
        )


def _assign_rest(table: Table, options: Options, found: Columns, is_long: bool) -> None:
    """As the csv reader does, so that the suite's own runs continue the same series."""
    names = column_names(table, options.fit.metrics)
    for at in found.free(table):
        (name, declared), texts = names[at], set(table.texts(at))
        if not declared and (name in _REMARKS or _all(table, at, is_date) or all(map(is_missing, texts))):
            continue
        if not is_long and (declared or any(map(parse_cell, texts))):
            if not options.metrics:
                found.metrics[name] = at
        elif not options.fit.labels:
            found.labels[name] = at


def _all(table: Table, column: int, test: Callable[[str], object]) -> bool:
    texts = {row[column] for row in table.rows[:200]} - {""}
    return bool(texts) and all(map(test, texts))
