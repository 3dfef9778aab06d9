"""STREAM, also as BabelStream prints it and inside an HPC Challenge report. Rates are in MB/s."""

import re

from nightbench.readers.logs import NUMBER, first_line_with, sections, slug
from nightbench.readers.reading import Collector, Metric
from nightbench.tabular.text import quote
from nightbench.tabular.units import convert

_HEADER = r"Function[ \t]++(?:Best )?(?:Rate ?)?\(?([MG]i?)(?:B/s|Bytes/sec)"
_ROW = re.compile(
    rf"\n *+(Copy|Scale|Scaling|Mul|Add|Summing|Triad|Assignment|SAXPYing|Dot) *+:?[ \t]*+({NUMBER})[ \t]"
)
_SPELLINGS = {"Mul": "Scale", "Scaling": "Scale", "Assignment": "Copy", "Summing": "Add", "SAXPYing": "Triad"}
_HPCC_STREAM = re.compile(rf"\n(Star|Single)STREAM_(Copy|Scale|Add|Triad)=({NUMBER})")
_HPCC_OTHER = re.compile(rf"\n(\w{{1,60}}_(Tflops|Gflops|GBs|GBytes|GUPs|usec))=({NUMBER})")
_HPCC_UNITS = {"Tflops": "TFLOP/s", "Gflops": "GFLOP/s", "GUPs": "GUP/s", "usec": "us"}


def read(text: str, found: Collector) -> None:
    for header, table in sections(_HEADER, text, 2000):
        for kernel, rate in _ROW.findall(table):
            name = _SPELLINGS.get(kernel, kernel).lower()
            metric = Metric(name, "MB/s", "higher", name == "triad")
            found.add(metric, convert(float(rate), f"{header[1]}B/s", "MB/s"))
    for _, summary in sections("Begin of Summary section", text, 20_000):
        _read_hpcc_summary(summary, found)
    if line := first_line_with(text, "Failed Validation", "Validation failed", r"\nSuccess=0"):
        found.fail(f"STREAM's validation failed: {quote(line)}")


def _read_hpcc_summary(summary: str, found: Collector) -> None:
    """A part that was not run has the value -1 or 0."""
    for mode, kernel, rate in _HPCC_STREAM.findall(summary):
        if float(rate) > 0:
            found.add(
                Metric(slug(f"{mode} {kernel}"), "MB/s", "higher"), convert(float(rate), "GB/s", "MB/s")
            )
    for name, unit, value in _HPCC_OTHER.findall(summary):
        if float(value) > 0:
            metric = Metric(
                slug(name), _HPCC_UNITS.get(unit, "GB/s"), "lower" if unit == "usec" else "higher"
            )
            found.add(metric, float(value))
