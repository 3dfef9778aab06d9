"""github-action-benchmark's `data.js`, and the same data as JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nightbench.errors import ReadError
from nightbench.importing.columns import Options
from nightbench.importing.foreign.cases import suite_name
from nightbench.importing.foreign.documents import document_in, moment_of
from nightbench.importing.foreign.notes import Notes
from nightbench.importing.sources import Source, naming
from nightbench.readers.documents import Record, label, record
from nightbench.run.executions import Execution, Outcome, Value, labels_text
from nightbench.run.record import RunRecord
from nightbench.tabular.numbers import is_missing, number
from nightbench.tabular.text import quote
from nightbench.tabular.units import Better, implied_direction

NAME = "github-action-benchmark's data"
FLAGS: tuple[str, ...] = ()

_ASSIGNMENT = re.compile(r"(?:\s|//.*\n)*+window\.BENCHMARK_DATA\s*=")
_BARE = re.compile(r'\s*\{\s*"(?:lastUpdate|repoUrl|entries)"')
_LOWER = "cargo go benchmarkluau googlecpp catch2 julia jmh benchmarkdotnet customSmallerIsBetter"
_DIRECTIONS: dict[str, Better] = {
    **dict.fromkeys(_LOWER.split(), "lower"),
    **dict.fromkeys(("benchmarkjs", "pytest", "customBiggerIsBetter"), "higher"),
}
# The action takes all their results for lower-is-better, though both also report rates.
_MIXED = ("go", "jmh")
# These print each repetition under the same name, one after the other.
_REPEATING = ("go", "googlecpp")


class _Result(NamedTuple):
    name: str
    value: object
    unit: str


def recognises(source: Source, options: Options) -> bool:
    text = source.text()
    return bool(_ASSIGNMENT.match(text) or _BARE.match(text))


def files_in(folder: Path) -> list[Path]:
    return [path for path in (folder / "data.js", folder / "dev/bench/data.js") if path.is_file()][:1]


def read(sources: Sequence[Source], options: Options, notes: Notes) -> list[RunRecord]:
    runs: dict[str, RunRecord] = {}
    for source in sources:
        with naming(source.path):
            for run in _runs(source.text(), str(source.path) if len(sources) > 1 else None, notes):
                runs.setdefault(run.run_id, run)  # An older copy of the file holds the same runs.
    return list(runs.values())


def _runs(text: str, file: str | None, notes: Notes) -> Iterator[RunRecord]:
    start = match.end() if (match := _ASSIGNMENT.match(text)) else 0
    data = document_in("\n" * text.count("\n", 0, start) + text[start:].rstrip().removesuffix(";"))
    entries = data.get("entries")
    if not isinstance(entries, dict) or not all(isinstance(each, list) for each in entries.values()):
        raise ReadError(
            '"entries" holds no lists of runs; is it the file that github-action-benchmark wrote?'
        )
    suite = suite_name(label(data.get("repoUrl")).rstrip("/").rpartition("/")[2], "github-action-benchmark")
    for entry, listed in entries.items():
        seen: Counter[str] = Counter()
        for index, given in enumerate(map(record, listed)):
            where = f"run {index + 1} of {quote(entry, 60)}"
            at = moment_of(given.get("date"), f"the date of {where}")
            commit = label(record(given.get("commit")).get("id")) or None
            seen[key := f"{at.isoformat()} {entry} {commit}"] += 1
            if not (values := tuple(_values(given, where, notes))):
                notes.add("Runs with no value are left out", where)
                continue
            case = Execution(
                "",
                "",
                entry,
                "",
                "passed",
                revision=commit,
                started_at=at,
                values=values,
                trended=True,
                folder=file,
            )
            yield RunRecord(
                f"{key} {seen[key]}", suite, at, whole_suite=len(entries) == 1, outcome=Outcome((case,))
            )


def _values(run: Record, where: str, notes: Notes) -> Iterator[Value]:
    tool = label(run.get("tool"))
    occurrences: Counter[str] = Counter()
    repeats: Counter[tuple[str, int]] = Counter()
    previous = None
    for identity, results in _measurements(run.get("benches"), tool, where, notes):
        is_repeat, previous = tool in _REPEATING and identity == previous, identity
        for name, given, unit in results:
            occurrences[name] += not is_repeat or not occurrences[name]
            nth = occurrences[name]
            if nth > 1:
                notes.add("A name that comes again within a run gets the label occurrence", name)
            if (value := _number(given, f"{quote(name, 80)} in {where}", notes)) is None:
                continue
            repeats[name, nth] += 1
            if repeats[name, nth] > 1:
                notes.add("Results that follow each other under one name are taken as repeats", name)
            labels = labels_text({"occurrence": str(nth)} if nth > 1 else {})
            yield Value(repeats[name, nth], name, labels, value, unit or None, _better(tool, unit, notes))


def _number(given: object, where: str, notes: Notes) -> float | None:
    value = number(given)
    if value is None:
        if given is not None and not is_missing(str(given).strip() or "-"):
            raise ReadError(
                f"{where} is {quote(str(given), 60)}, which is not a number; correct or remove it"
            )
        notes.add("Results with no value are left out", where)
    return value


def _measurements(
    benches: object, tool: str, where: str, notes: Notes
) -> Iterator[tuple[tuple[str, str], list[_Result]]]:
    """Each with what its repetitions share: its name, and for Go the number of processors."""
    if not isinstance(benches, list) or not all(label(record(each).get("name")) for each in benches):
        raise ReadError(f'{where} lacks a list of "benches" that each have a name; correct or remove it')
    copies: set[str] = set()
    for bench in benches:
        name, unit = label(bench["name"]), label(bench.get("unit")).strip()
        if "range" in bench or "extra" in bench:
            notes.add('The texts "range" and "extra" are not imported')
        if name in copies:
            copies.remove(name)
        elif tool == "go":
            results = _go_results(name, bench.get("value"), unit)
            copies = {f"{name} - {each.unit}" for each in results} if len(results) > 1 else set()
            if copies:
                notes.add('Go results with several units are split into NAME and "NAME - UNIT"', name)
            yield (name, label(bench.get("extra")).partition("\n")[2]), results
        else:
            # For Luau, the action leaves some of the number's digits before the unit.
            unit = unit.lstrip("0123456789") if tool == "benchmarkluau" else unit
            yield (name, ""), [_Result(name, bench.get("value"), unit)]


def _go_results(name: str, value: object, unit: str) -> list[_Result]:
    """The action keeps the rest of a line as its unit, as in `ns/op 7 B/op`. Later versions add copies of each."""
    first, *rest = unit.split() or [""]
    if len(rest) % 2:
        return [_Result(name, value, unit)]
    others = [_Result(f"{name} - {u}", text, u) for text, u in zip(rest[::2], rest[1::2], strict=True)]
    return [_Result(name.removesuffix(" - ns/op"), value, first), *others]


def _better(tool: str, unit: str, notes: Notes) -> Better:
    stated, implied = _DIRECTIONS.get(tool), implied_direction(unit)
    if stated and implied and stated != implied:
        if tool in _MIXED:
            notes.add(
                "Higher is better for a rate, though the action says lower for this tool", f"{tool} in {unit}"
            )
            return implied
        notes.add(
            "The tool's direction is kept, though the unit suggests the other; --set better.METRIC changes it",
            f"{tool} in {unit}",
        )
    return stated
