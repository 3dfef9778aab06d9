"""`nightbench changes`: the change points of the histories in a CSV file."""

import csv
import io
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from nightbench.errors import NightbenchError, ReadError
from nightbench.tabular.formulas import as_text
from nightbench.tabular.table import Table, read_table

log = logging.getLogger(__name__)

_COLUMNS = ("series", "index", "value")
_PLAIN_HEADERS = (b"series,index,value\n", b"series,index,value\r\n")
_LARGEST_INDEX = 2**63 - 1


class _Rows(NamedTuple):
    names: list[str]
    series: NDArray[np.int64]
    """For each row, a position in `names`."""
    indexes: NDArray[np.int64]
    values: NDArray[np.float64]


def command(
    file: Annotated[str, typer.Argument(help="A CSV of series,index,value; - for standard input.")],
    min_change: Annotated[
        str, typer.Option(help="Leave out smaller changes: a percentage, or a share such as 0.01.")
    ] = "1%",
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, . or , (default: detected).")] = None,
) -> None:
    """Find the steps and drifts in each series, and print series,index,kind,before,after,size,..."""
    # Imported here so that `nightbench --help` does not wait for scipy.
    from nightbench.verdict.changes import find_changes

    least = _share(min_change)
    if decimal not in (None, ".", ","):
        raise NightbenchError(f'--decimal is "{decimal}"; give "." or ","')
    try:
        histories = list(_histories(_read(file, decimal)))
    except ReadError as error:
        raise ReadError(f"{'standard input' if file == '-' else file}: {error}") from None
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["series", "index", "kind", "before", "after", "size", "size_low", "size_high"])
    found = 0
    for name, indexes, values in histories:
        for change in find_changes(values, min_change=least):
            numbers = (change.before, change.after, change.size, change.size_low, change.size_high)
            texts = ["" if number is None else f"{number:.6g}" for number in numbers]
            writer.writerow([as_text(name), indexes[change.index], change.kind, *texts])
            found += 1
    log.info("%d series, %d change%s", len(histories), found, "" if found == 1 else "s")


def _share(text: str) -> float:
    is_percentage = text.strip().endswith("%")
    try:
        share = float(text.strip().removesuffix("%")) / (100 if is_percentage else 1)
    except ValueError:
        share = -1.0
    # A bare 5 is far likelier to mean 5% than 500%, and would silently hide every change.
    if not 0 <= share < (np.inf if is_percentage else 1):
        raise NightbenchError(f'--min-change is "{text}"; give a percentage such as 2%, or a share below 1')
    return share


def _read(file: str, decimal: str | None) -> _Rows:
    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise ReadError(f"cannot be read: {error.strerror}") from None
    plain = _read_plain(data) if decimal != "," and data.startswith(_PLAIN_HEADERS) else None
    return plain or _from_table(read_table(data, decimal=decimal, expected=_COLUMNS))


def _read_plain(data: bytes) -> _Rows | None:
    """Millions of rows as a program writes them, without an object a cell; None for anything less tidy."""
    positions: dict[str, int] = {}

    def rows() -> Iterator[tuple[int, int, float]]:
        reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), strict=True)
        next(reader)
        for name, index, value in filter(None, reader):
            yield positions.setdefault(name, len(positions)), int(index), float(value or "nan")

    try:
        table = np.fromiter(rows(), dtype=[("series", "i8"), ("index", "i8"), ("value", "f8")])
    except (ValueError, OverflowError, csv.Error):
        return None
    if not positions or any(not name or name != name.strip() or name.startswith("#") for name in positions):
        return None
    return _Rows(list(positions), table["series"], table["index"], table["value"])


def _from_table(table: Table) -> _Rows:
    series, index, value = (table.require(name) for name in _COLUMNS)
    if not table.rows:
        raise ReadError("there is a header but no rows; add a row of series,index,value for each run")
    positions: dict[str, int] = {}
    codes, indexes = [], []
    for row, cells in enumerate(table.rows):
        if not cells[series]:
            raise ReadError(f"{table.where(row, series)} is empty; name the series on every row")
        codes.append(positions.setdefault(cells[series], len(positions)))
        indexes.append(_whole_number(table, row, index))
    values = np.array(table.numbers(value)[0], dtype=float)
    return _Rows(list(positions), np.array(codes), np.array(indexes), values)


def _whole_number(table: Table, row: int, column: int) -> int:
    try:
        number = int(table.rows[row][column].removesuffix(".0"))
    except ValueError:
        number = _LARGEST_INDEX
    if abs(number) >= _LARGEST_INDEX:
        raise ReadError(f"{table.where(row, column)} is not a whole number; number the runs in time order")
    return number


def _histories(rows: _Rows) -> Iterator[tuple[str, NDArray[np.int64], NDArray[np.float64]]]:
    order = np.lexsort((rows.indexes, rows.series))
    groups = np.split(order, np.flatnonzero(np.diff(rows.series[order])) + 1)
    for name, group in zip(rows.names, groups, strict=True):
        indexes = rows.indexes[group]
        repeated = indexes[1:][indexes[1:] == indexes[:-1]]
        if repeated.size:
            raise ReadError(
                f'series "{name}" has index {repeated[0]} more than once; keep one value a run, '
                "such as the median of its repeats"
            )
        yield name, indexes, rows.values[group]
