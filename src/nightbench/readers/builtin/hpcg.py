"""HPCG's report file (3.0's YAML and 3.1's text), and the output of NVIDIA's build."""

import re

from nightbench.readers.logs import NUMBER, first_line_with, sections
from nightbench.readers.reading import Collector, Metric
from nightbench.tabular.text import quote

_RATING = Metric("gflops", "GFLOP/s", "higher", True)
_BANDWIDTH = Metric("bandwidth", "GB/s", "higher")
_TIME = Metric("time", "s", "lower")
_OVERALL = "Total with convergence and optimization phase overhead"

_VALID = re.compile(rf"HPCG result is VALID with a GFLOP/s rating of[ \t:=]*+({NUMBER})")
_KERNEL = re.compile(
    rf"\n *+(SpMV|SymGS|final) *+= *+({NUMBER}) GF \( *+({NUMBER}) GB/s[^)\n]*+\) *+({NUMBER})?"
)


def read(text: str, found: Collector) -> None:
    ratings = [float(value) for value in _VALID.findall(text)] or _entries(text, "GFLOP/s Summary", _OVERALL)
    if ratings:
        _read_report(text, ratings, found)
    else:
        _read_nvidia(text, found)
    if line := first_line_with(text, "result is INVALID", r"Result[=:] *+FAILED"):
        found.fail(f"HPCG reports {quote(line)}")


def _entries(text: str, heading: str, name: str) -> list[float]:
    """An entry is `Heading::Name=1` in 3.1, and an indented `Name: 1` under its heading before that."""
    flat = re.findall(rf"{heading}::{name}=({NUMBER})", text)
    nested = (
        re.match(rf"(?:\n ++(?!{name}:)[^\n]*+){{0,12}}+\n ++{name}: *+({NUMBER})", body)
        for _, body in sections(rf"{heading}: *+(?=\n)", text, 1000)
    )
    return [float(value) for value in flat or [match[1] for match in nested if match]]


def _read_report(text: str, ratings: list[float], found: Collector) -> None:
    found.extend(_RATING, ratings)
    for kernel in ("DDOT", "WAXPBY", "SpMV", "MG"):
        metric = Metric(f"{kernel.lower()}_gflops", "GFLOP/s", "higher")
        found.extend(metric, _entries(text, "GFLOP/s Summary", f"Raw {kernel}"))
    found.extend(_BANDWIDTH, _entries(text, "GB/s Summary", _OVERALL))
    found.extend(_TIME, _entries(text, "Benchmark Time Summary", "Total"))


def _read_nvidia(text: str, found: Collector) -> None:
    for kernel, gflops, bandwidth, per_gpu in _KERNEL.findall(text):
        if kernel == "final":
            found.add(_RATING, float(gflops))
            found.add(Metric("gflops_per_gpu", "GFLOP/s", "higher"), float(per_gpu or "nan"))
            found.add(_BANDWIDTH, float(bandwidth))
        else:
            found.add(Metric(f"{kernel.lower()}_gflops", "GFLOP/s", "higher"), float(gflops))
    if found:
        found.extend(_TIME, [float(time) for time in re.findall(rf"Total Time: ({NUMBER}) sec", text)])
