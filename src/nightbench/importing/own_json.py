"""nightbench's JSON export: runs, each with its hardware and cases, each case with its results."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError

from nightbench.errors import ReadError
from nightbench.importing import cells
from nightbench.readers.documents import record
from nightbench.store.past import PastRun
from nightbench.tabular.text import quote

FORMAT = 1


def plain(value: Any) -> Any:
    """A record as JSON holds it."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    if isinstance(value, tuple | list):
        items = list(map(plain, value))
        return dict(zip(value._fields, items, strict=True)) if hasattr(value, "_fields") else items
    return value


def write_json(runs: Iterable[PastRun], output: TextIO) -> None:
    output.write(f'{{"nightbench_export": {FORMAT}, "runs": [')
    for index, run in enumerate(runs):
        output.write(f"{',' if index else ''}\n{json.dumps(plain(run), allow_nan=False)}")
    output.write("\n]}\n")


def read_json(text: str) -> list[PastRun]:
    try:
        document = record(cells.json_of(text))
    except json.JSONDecodeError as error:
        near = quote(text[max(0, error.pos - 30) : error.pos + 30])
        raise ReadError(f"line {error.lineno}: the JSON is broken near {near}; export it again") from None
    except ValueError as error:
        raise ReadError(f"the JSON cannot be read: {error}; export it again") from None
    if "nightbench_export" not in document or not isinstance(document.get("runs"), list):
        raise ReadError("this JSON is not from `nightbench export`; convert it to CSV, and map its columns")
    if document["nightbench_export"] != FORMAT:
        raise ReadError("a later nightbench wrote this export; upgrade to import it")
    runs = []
    for index, given in enumerate(document["runs"]):
        try:
            runs.append(_checked(validated(PastRun, given)))
        except ValueError as error:
            raise ReadError(f"runs[{index}] {error}") from None
    return runs


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: Any, given: object) -> Any:
    try:
        return _adapter(kind).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        raise ValueError(
            f"has {quote(str(first['input']), 60)} at {path or 'its top'}: {first['msg'].lower()}; correct it"
        ) from None


def check_facts(facts: Mapping[str, Any]) -> None:
    """The hardware view casts these two, and would fail for everyone."""
    for count in (record(facts.get("cpu")).get("threads"), facts.get("memory_bytes")):
        if count is not None and (type(count) is not int or not 0 <= count < 2**63):
            raise ValueError(f"has {quote(str(count))} for threads or memory_bytes; write a whole number")


def _checked(run: PastRun) -> PastRun:
    for machine in run.hardware:
        check_facts(machine.facts)
    keys: list[tuple[object, ...]] = [("hardware", machine.key) for machine in run.hardware]
    for case in run.cases:
        keys.append(case[:5])
        keys += [(*case[:5], each.metric, each.labels, each.repeat) for each in case.results]
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"has {quote(' '.join(map(str, key)))} twice; remove one")
    for text in {each.labels for case in run.cases for each in case.results}:
        if cells.labels_of(text) != text:
            raise ValueError(f"has the labels {text}; write them as {cells.labels_of(text)}")
    return run
