"""nightbench's JSON export: runs, each with its hardware and cases, each case with its results."""

import json
from collections.abc import Iterable
from typing import TextIO

from nightbench.errors import ReadError
from nightbench.importing import cells
from nightbench.importing.export_format import document_of, run_from
from nightbench.readers.documents import record
from nightbench.run.record import RunRecord
from nightbench.tabular.text import quote

FORMAT = 1


def write_json(runs: Iterable[RunRecord], output: TextIO) -> None:
    output.write(f'{{"nightbench_export": {FORMAT}, "runs": [')
    for index, run in enumerate(runs):
        output.write(f"{',' if index else ''}\n{json.dumps(document_of(run), allow_nan=False)}")
    output.write("\n]}\n")


def read_json(text: str) -> list[RunRecord]:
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
            runs.append(run_from(given))
        except ValueError as error:
            raise ReadError(f"runs[{index}] {error}") from None
    return runs
