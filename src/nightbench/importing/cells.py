"""Typed columns of an import file. A cell that does not fit is named, with what it should hold."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from nightbench.errors import ReadError
from nightbench.readers.documents import label, storable
from nightbench.run.executions import Status, labels_text
from nightbench.tabular.numbers import is_missing, parse_cell
from nightbench.tabular.table import Table

T = TypeVar("T")

_STATUS_WORDS: dict[Status, str] = {
    "passed": "pass ok success succeeded valid",
    "failed": "fail failure",
    "broken": "error invalid timeout crashed aborted cancelled",
    "skipped": "skip",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in (status, *words.split())}
_LOOK_ALIKES = {0xA0: 0x20, 0x202F: 0x20, 0x3000: 0x20} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def parsed(table: Table, column: int | None, parse: Callable[[str], T], default: str = "") -> list[T]:
    """`parse` sees each distinct text once, and raises ValueError to say what is wrong with it."""
    if column is None:
        try:
            return [parse(default)] * len(table.rows)
        except ValueError as error:
            raise ReadError(f'"{default}" {error}') from None
    texts, values = table.texts(column), {}
    for text in dict.fromkeys(texts):
        try:
            values[text] = parse(text or default)
        except ValueError as error:
            raise ReadError(f"{table.where(texts.index(text), column)} {error}") from None
    return list(map(values.__getitem__, texts))


def in_plain_letters(table: Table) -> Table:
    """No-break spaces, full-width forms and loose accents look like the usual ones, and would split a series."""
    odd = {cell for row in (table.header, *table.rows) if not "".join(row).isascii() for cell in row}
    plain = {cell: unicodedata.normalize("NFC", cell.translate(_LOOK_ALIKES)) for cell in odd}
    if all(cell == same for cell, same in plain.items()):
        return table
    header, *rows = (tuple(map(plain.get, row, row)) for row in (table.header, *table.rows))
    return replace(table, header=header, rows=rows)


def one_of(words: Mapping[str, T]) -> Callable[[str], T]:
    def parse(text: str) -> T:
        word = "" if is_missing(text) else text.translate(_LOOK_ALIKES).lower().rstrip(".")
        if word not in words:
            known = dict.fromkeys(str(each) for each in words.values() if each)
            raise ValueError(f"is not known; write one of {', '.join(known)}")
        return words[word]

    return parse


status_of = one_of(_STATUSES | {"": None})
direction_of: Callable[[str], Any] = one_of({"higher": "higher", "lower": "lower", "": None})


def count_of(text: str) -> int | None:
    if is_missing(text):
        return None
    cell = parse_cell(text)
    readings = {cell.with_point, cell.with_comma} - {None} if cell and not cell.unit else set()
    number = readings.pop() if len(readings) == 1 else None
    if number is None or not 0 <= number < 2**31 - 1 or number % 1:
        raise ValueError("is not a count; write a whole number, such as 1")
    return int(number)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a finite number")


def json_of(text: str) -> Any:
    try:
        return json.loads(storable(text), parse_constant=_refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def object_of(text: str) -> dict[str, Any]:
    try:
        found = {} if is_missing(text) else json_of(text)
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise ValueError('is not a JSON object; write one such as {"size": "8"}, or nothing')
    return found


def labels_of(text: str) -> str:
    return labels_text({name: label(value) for name, value in object_of(text).items()})
