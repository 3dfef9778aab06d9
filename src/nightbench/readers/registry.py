"""Finds a format's reader, runs it, and holds its answer to the rules that every format shares."""

import contextlib
import gc
import importlib
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nightbench.errors import ReadError
from nightbench.readers.logs import plain_log, without_colours
from nightbench.readers.reading import Collector, Metric, Reading
from nightbench.tabular.text import decode, ending

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from nightbench.readers.options import ReaderOptions

MAX_BYTES = 100_000_000
ENTRY_POINT_GROUP = "nightbench.readers"


@cache
def built_in() -> frozenset[str]:
    folder = Path(__file__).with_name("builtin")
    return frozenset(module.name.replace("_", "-") for module in pkgutil.iter_modules([str(folder)]))


def _installed() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def knows(name: str) -> bool:
    return name in built_in() or name in _installed()


def formats() -> list[str]:
    """Every format's name: the built-in ones and those from installed packages."""
    return sorted({*built_in(), *_installed()})


def check_size(size_bytes: int) -> None:
    """Raise ReadError for output too large to read, so that a caller can refuse it before loading it."""
    if size_bytes > MAX_BYTES:
        raise ReadError(
            f"the output is over the limit of {MAX_BYTES // 10**6} MB; "
            "write the results to a file of their own and name it in `results.file`"
        )


def read(data: bytes, options: "ReaderOptions", declared: Sequence[str] = ()) -> Reading:
    """Read one output. Raises ReadError when it holds no number, or an error in place of a result.

    `declared` holds the suite's metric names or globs. A CSV column that matches one but for case, spaces or
    a unit takes its spelling, and must hold numbers.
    """
    check_size(len(data))
    text = decode(data)
    if not text or text.isspace():
        raise ReadError(f"no {options.format} results: the output is empty")
    if options.format == "csv":
        with _without_cycle_search(len(text)):
            reading = _built_in_reader("csv")(text, options, declared)
    elif options.format in built_in():
        # A user's own pattern is written against the output as they see it, prefixes and all.
        text = without_colours(text) if options.format == "regex" else plain_log(text)
        with _without_cycle_search(len(text)):
            reading = _built_in_reader(options.format)(text, options)
    else:
        reading = _read_with_installed(text, options)
    if not reading.measurements:
        found = f" (no value for {', '.join(reading.columns[:20])})" if reading.columns else ""
        raise ReadError(f"no {options.format} results{found}; {reading.failure or ending(text)}")
    return _with_labels(reading, options.labels) if isinstance(options.labels, dict) else reading


@contextlib.contextmanager
def _without_cycle_search(size: int) -> Iterator[None]:
    """A large output becomes millions of rows with no cycle, which the collector would search again and again."""
    pause = size > 1_000_000 and gc.isenabled()
    if pause:
        gc.disable()
    try:
        yield
    finally:
        if pause:
            gc.enable()


@cache
def _built_in_reader(name: str) -> Callable[..., Reading]:
    module = importlib.import_module(f"nightbench.readers.builtin.{name.replace('-', '_')}")
    reader: Callable[..., Reading] = module.read
    return reader


@cache
def _installed_reader(name: str) -> Callable[..., Reading]:
    reader: Callable[..., Reading] = _installed()[name].load()
    return reader


def _read_with_installed(text: str, options: "ReaderOptions") -> Reading:
    found = Collector(options.repeated or "label")
    try:
        given = _installed_reader(options.format)(text, options)
        if not isinstance(given, Reading):
            raise TypeError(f"it returned a {type(given).__name__}, not a Reading")
        for row in given.measurements:
            if row.better not in ("higher", "lower", None):
                raise ValueError(f'`better` is "higher", "lower" or None, not {row.better!r}')
            labels = {str(name): str(value) for name, value in row.labels.items()}
            found.add(Metric(str(row.metric), row.unit, row.better, row.headline), float(row.value), labels)
    except ReadError:
        raise
    except Exception as error:
        # Another package's bug should break its own case, not the reading of the whole run.
        raise ReadError(f'the reader "{options.format}" failed: {type(error).__name__}: {error}') from error
    return replace(found.reading(given.columns), failure=given.failure)


def _with_labels(reading: Reading, fixed: dict[str, str]) -> Reading:
    rows = []
    for row in reading.measurements:
        if shared := sorted(fixed.keys() & row.labels.keys()):
            raise ReadError(f'the output has its own label "{shared[0]}"; rename the one in `results.labels`')
        rows.append(replace(row, labels={**row.labels, **fixed}))
    return replace(reading, measurements=tuple(rows))
