"""Histories in a CSV of series,index,value."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightbench.errors import NightbenchError, ReadError
from nightbench.tabular.table import Table, read_table, text_of

_COLUMNS = ("series", "index", "value")
_PLAIN_HEADERS = (b"series,index,value\n", b"series,index,value\r\n")
_LARGEST_INDEX = 2**63 - 1
_HEAD_BYTES = 4096

NamedHistory = tuple[str, NDArray[np.int64], NDArray[np.float64]]


class _Rows(NamedTuple):
    names: list[str]
    series: NDArray[np.int64]
    """For each row, a position in `names`."""
    indexes: NDArray[np.int64]
    values: NDArray[np.float64]


def is_series_file(file: str) -> bool:
    if not Path(file).is_file():
        return file == "-" or Path(file).is_fifo()
    try:
        with open(file, "rb") as opened:
            lines = text_of(opened.read(_HEAD_BYTES)).lower().splitlines()
    except (OSError, ReadError):
        return False
    rows = [set(re.findall(r"[^\s,;|\"']+", line)) for line in lines[:10]]
    # With a column missing it is still one, so that the error names that column.
    return any(set(_COLUMNS) <= words or (len(words) > 1 and words < set(_COLUMNS)) for words in rows)


def read_series(file: str, decimal: str | None, separator: str | None = None) -> list[NamedHistory]:
    """Each with its indexes in order. `-` is standard input."""
    try:
        return list(_histories(_read(file, decimal, separator)))
    except ReadError as error:
        raise ReadError(f"{'standard input' if file == '-' else file}: {error}") from None


def min_change_of(text: str) -> float:
    is_percentage = text.strip().endswith("%")
    try:
        share = float(text.strip().removesuffix("%")) / (100 if is_percentage else 1)
    except ValueError:
        share = -1.0
    # A bare 5 is far likelier to mean 5% than 500%, and would silently hide every change.
    if not 0 <= share < (np.inf if is_percentage else 1):
        raise NightbenchError(f'--min-change is "{text}"; give a percentage such as 2%, or a share below 1')
    return share


def _read(file: str, decimal: str | None, separator: str | None) -> _Rows:
    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise ReadError(f"cannot be read: {error.strerror}") from None
    plain = _read_plain(data) if decimal != "," and data.startswith(_PLAIN_HEADERS) else None
    return plain or _from_table(read_table(data, separator, decimal, expected=_COLUMNS))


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


def _histories(rows: _Rows) -> Iterator[NamedHistory]:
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
