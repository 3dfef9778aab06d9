"""The lines of a ReFrame perflog as rows of named cells, whichever layout its version and site gave it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightbench.importing.foreign.notes import Notes
from nightbench.tabular.layout import split_rows
from nightbench.tabular.numbers import is_missing, number

TIMES = ("job_completion_time_unix", "job_completion_time", "asctime")
NAMES = ("display_name", "info", "name", "unique_name")

_HEADER = re.compile(rf'(?:^|[|,;\t])[" ]*(?:{"|".join(TIMES)})[" ]*(?:[|,;\t]|$)')
_REFERENCE = re.compile(r"ref=(\S*) \(l=(\S*), u=(\S*)\)")
_IS_OLD = re.compile(r"\|\s*(?:reframe \d|ref=\S* \(l=)")
# A writer that was killed leaves no line feed, so the next run goes on in the same line.
_OLD_START = re.compile(r"(?<=.)(?=\d{4}-\d\d-\d\dT[\d:+-]{8,14}\|reframe )")
_FIELDS = ("value", "unit", "ref", "lower_thres", "upper_thres", "lower", "upper", "result")
# Columns that never hold the separator. Their form shows when a row's cells have slipped.
_FORMS = {
    **dict.fromkeys((*TIMES, "version"), re.compile(r"(?:reframe )?\d.*|null|None")),
    **dict.fromkeys(("system", "partition", "environ", "jobid"), re.compile(r"[\w.+-]+")),
    **dict.fromkeys(("result", "fail_phase"), re.compile(r"[A-Za-z_<>]+")),
    "perf_var": re.compile(".+"),
}


class Variable(NamedTuple):
    name: str
    value: str
    unit: str
    ref: str
    lower: str
    upper: str


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    variables: list[Variable]


def is_perflog(text: str, *, old_only: bool = False) -> bool:
    lines = text[:50_000].split("\n")[:20]
    return any(_old_row(0, line) or (not old_only and _Header.of(line)) for line in lines)


def rows_of(text: str, file: str, notes: Notes) -> Iterator[Row]:
    """ReFrame quotes nothing and may write a row that its header does not describe, which is left out."""
    header, lines, at = None, text.split("\n"), 0
    while at < len(lines):
        line, first, at = lines[at], at + 1, at + 1
        if not line.strip("|,; \t") or "perf_var=perf_value" in line:  # ReFrame 4 heads the old layout so.
            continue
        if _IS_OLD.search(line) and all(old := [_old_row(first, part) for part in _OLD_START.split(line)]):
            yield from filter(None, old)
        elif found := _Header.of(line):
            header = found
        elif header and (rest := header.row_in(lines, first)):
            row, at = rest
            yield row
        else:
            notes.add(
                "Lines that do not fit their file's layout are left out, since their values cannot be named",
                f"{file}:{first}",
            )


def _old_row(line_number: int, line: str) -> Row | None:
    """Before version 4: `TIME|reframe 3.3|TEST|jobid=1|NAME=VALUE|ref=1 (l=-0.1, u=None)|UNIT`.

    Sites add cells, and put the unit before the reference.
    """
    cells = [cell.strip() for cell in line.split("|")]
    at = next((at for at, cell in enumerate(cells) if _REFERENCE.fullmatch(cell)), 0)
    if at < 3 or not (reference := _REFERENCE.fullmatch(cells[at])):
        return None
    measured = at - 1 if "=" in cells[at - 1] else at - 2
    after = cells[at + 1] if len(cells) > at + 1 and "=" not in cells[at + 1] else ""
    name, equals, value = cells[measured].rpartition("=")
    start = 2 if cells[1].startswith("reframe") else 1
    job = next((n for n in range(start, measured) if cells[n].startswith("jobid=")), start + 1)
    if not equals or measured <= start or name == "jobid":
        return None
    pairs = (cell.partition("=") for cell in (*cells[job:measured], *cells[at + 1 :]))
    named = {key: text for key, _, text in pairs if text}
    variable = Variable(name, value, cells[at - 1] if measured < at - 1 else after, *reference.groups())
    return Row(line_number, named | {TIMES[1]: cells[0], "info": "|".join(cells[start:job])}, [variable])


class _Header:
    def __init__(self, names: list[str], separator: str) -> None:
        self._names, self._separator = names, separator
        stems = [name.removesuffix("_value") for name in names if name.endswith("_value")]
        # A test's own parameter may end in _value too, but has no unit or reference.
        self._stems = [s for s in stems if any(f"{s}_{field}" in names for field in _FIELDS[1:])] or stems
        if "perf_var" in names:
            self._stems = ["perf"]
        self._measured = {f"{stem}_{field}" for stem in self._stems for field in _FIELDS} & set(names)

    @classmethod
    def of(cls, line: str) -> "_Header | None":
        if not ("_time" in line or "asctime" in line) or not _HEADER.search(line):
            return None
        separator = max("|,;\t", key=line.count)
        names = [name.strip('" ') for name in line.split(separator)]
        has_results = {"result", "environ"} <= set(names) or any(name.endswith("_value") for name in names)
        return cls(names, separator) if has_results and any(name in names for name in NAMES) else None

    def row_in(self, lines: list[str], first: int) -> tuple[Row, int] | None:
        """The row that starts on line `first`, and its last line. A test's description may have several."""
        text, last, gaps = lines[first - 1], first, len(self._names) - 1
        while text.count(self._separator) < gaps and last < min(len(lines), first + 50):
            text, last = f"{text}\n{lines[last]}", last + 1
        parts = text.split(self._separator)
        cells = self._quoted(text) or self._named(parts)
        if last > first and not (cells and self._is_sound(cells)):
            return None
        if cells is None and last == first:
            cells = self._rejoined(parts)
        if cells is None:
            return None
        variables = [_variable(cells, stem) for stem in self._stems]
        return Row(first, {k: v for k, v in cells.items() if k not in self._measured}, variables), last

    def _named(self, parts: list[str]) -> dict[str, str] | None:
        fits = len(parts) == len(self._names)
        return dict(zip(self._names, map(str.strip, parts), strict=True)) if fits else None

    def _quoted(self, text: str) -> dict[str, str] | None:
        """As a spreadsheet saves it."""
        if not text.startswith('"') and f'{self._separator}"' not in text:
            return None
        return self._named(list(next(split_rows(text, self._separator), (0, ()))[1]))

    def _rejoined(self, parts: list[str]) -> dict[str, str] | None:
        """A row in which one cell holds the separator, if the result is the same whichever cell that may be."""
        extra = len(parts) - len(self._names)
        # A header is written once, so a later variant of the test may have more variables than it names.
        each = len(self._measured) // len(self._stems) if self._stems and "perf_var" not in self._names else 0
        if extra < 0 or (each and extra % each == 0):
            return None
        found: dict[tuple[str, ...], dict[str, str]] = {}
        for at, name in enumerate(self._names):
            joined = [*parts[:at], self._separator.join(parts[at : at + extra + 1]), *parts[at + extra + 1 :]]
            cells = self._named(joined)
            if cells and name not in self._measured and name not in _FORMS and self._is_sound(cells):
                test = next(cells[key] for key in NAMES if key in cells)
                found.setdefault((test, *(cells.get(key, "") for key in (*_FORMS, *self._measured))), cells)
        return next(iter(found.values())) if len(found) == 1 else None

    def _is_sound(self, cells: dict[str, str]) -> bool:
        numbers = (cells.get(f"{stem}_{field}") for stem in self._stems for field in ("value", "ref"))
        return (
            all(not text or is_missing(text) or number(text) is not None for text in numbers)
            and all(form.fullmatch(cells[name]) for name, form in _FORMS.items() if name in cells)
            and all(cells[name][:1].isidentifier() for name in NAMES if name in cells)
            and not any("\n" in cells[name] for name in self._measured)
        )


def _variable(cells: dict[str, str], stem: str) -> Variable:
    value, unit, ref, lower, upper, short_lower, short_upper, _ = (
        cells.get(f"{stem}_{f}", "") for f in _FIELDS
    )
    return Variable(cells.get("perf_var", stem), value, unit, ref, lower or short_lower, upper or short_upper)
