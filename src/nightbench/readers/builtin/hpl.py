"""HPL, in the netlib, Intel, NVIDIA and AMD builds: the result rows and their residual checks."""

import re

from nightbench.readers.logs import NUMBER, first_line_with, lines_with, sections
from nightbench.readers.reading import Collector, Metric
from nightbench.tabular.numbers import number
from nightbench.tabular.text import quote

_GFLOPS = Metric("gflops", "GFLOP/s", "higher", True)
_TIME = Metric("time", "s", "lower")
_RESIDUAL = Metric("residual")

_ROW = (
    r"\n *+(?:HPL[_-]\w++ ++)?(?P<variant>W[RC]\w*+) ++(?P<n>\d++) ++(?P<nb>\d++) ++(?P<p>\d++) ++(?P<q>\d++)"
    rf" ++({NUMBER}) ++({NUMBER})(?=\s)"
)
_CHECK = re.compile(r"= *+([^\s=]++) ++\.++ ++(?:PASSED|FAILED)")


def read(text: str, found: Collector) -> None:
    for row, after in sections(_ROW, text):
        labels = row.groupdict()
        found.add(_GFLOPS, number(row[7]), labels)
        found.add(_TIME, number(row[6]), labels)
        # HPL 1.0 prints three residuals.
        residuals = [number(residual) for residual in _CHECK.findall(after)]
        found.add(_RESIDUAL, max((value for value in residuals if value is not None), default=None), labels)
    for line in lines_with(r"\.\.\. ++FAILED", text):
        found.fail(f"HPL's residual check FAILED: {quote(line.rpartition('=')[2])}")
    if footer := first_line_with(text, r"\n *+[1-9]\d*+ tests completed and failed"):
        found.fail(f"HPL reports {quote(footer.rstrip(','))}")
