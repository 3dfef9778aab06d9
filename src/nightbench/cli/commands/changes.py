"""`nightbench changes`: the change points of the histories in a CSV file."""

import csv
import logging
import sys
from typing import Annotated

import typer

from nightbench.cli.series_file import min_change_of, read_series
from nightbench.errors import NightbenchError
from nightbench.tabular.formulas import as_text

log = logging.getLogger(__name__)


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

    least = min_change_of(min_change)
    if decimal not in (None, ".", ","):
        raise NightbenchError(f'--decimal is "{decimal}"; give "." or ","')
    histories = read_series(file, decimal)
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
