"""Benchmark output in, measurements out. Cheap to import: each format is loaded when it is first used."""

from nightbench.readers.dispatch import MAX_BYTES, check_size, read
from nightbench.readers.options import ReaderOptions
from nightbench.readers.reading import MAX_SERIES, Measurement, Reading
from nightbench.readers.registry import formats

__all__ = [
    "MAX_BYTES",
    "MAX_SERIES",
    "Measurement",
    "ReaderOptions",
    "Reading",
    "check_size",
    "formats",
    "read",
]
