"""nccl-tests and rccl-tests: the table of every version, and the JSON of `-J`."""

import re

from nightbench.readers.documents import Record, label, objects, record, records
from nightbench.readers.logs import NUMBER, first_line_with, reported_error, sections
from nightbench.readers.reading import MAX_SERIES, Collector, Metric, TooManySeries
from nightbench.tabular.numbers import number, numbers

_TIME = Metric("time", "us", "lower")
_ALGBW = Metric("algbw", "GB/s", "higher")
_BUSBW = Metric("busbw", "GB/s", "higher")
_AVERAGE = Metric("avg_busbw", "GB/s", "higher", True)
_WRONG = Metric("wrong_values", None, "lower")
_PLACEMENTS = ("out-of-place", "in-place")

_REDOP = "sum|prod|max|min|avg|mulsum|none"
_ROW = re.compile(rf"\n *+(\d{{1,18}}) ++\d++ ++([a-z]\w*+)(?: ++({_REDOP}))?( [-+\d.eN/Anaif ]++)")
# The library logs from other threads, between a row's settings and its numbers.
_SPLIT_ROW = re.compile(
    rf"(\n *+\d++ ++\d++ ++[a-z]\w*+(?: ++(?:{_REDOP}))?+(?: ++-?\d++)?+)"
    r"(?:[A-Za-z][\w.-]*+:\d++:\d++ \[\d++\] NCCL INFO[^\n]*+\n)++"
)
_FOOTER_WRONG = re.compile(r"Out of bounds values *+: *+(\d++) *+(\w*+)")
_FOOTER_AVERAGE = re.compile(rf"Avg bus bandwidth *+: *+({NUMBER}) *+(\w*+)")


def read(text: str, found: Collector) -> None:
    if error := first_line_with(text, r"Test (?:NCCL|CUDA|HIP|RCCL) failure", "Test timeout"):
        raise reported_error("nccl-tests", error)
    for document in objects(text, "nccl_version"):
        _read_json(document, found)
    text = _SPLIT_ROW.sub(r"\1", text)
    tests: dict[str, list[str]] = {}
    for start, body in sections(r"# Collective test starting: (\S++)", text):
        tests.setdefault(start[1], []).append(body)
    if len(tests) < 2:
        _read_table(text, {}, found)
    else:
        for name, bodies in tests.items():
            _read_table("".join(bodies), {"test": name}, found)


def _labels(size: str, kind: str, redop: str, root: str) -> dict[str, str]:
    """Newer versions print `none` and -1 where older ones print nothing."""
    given = {"size": size, "type": kind, "redop": redop, "root": root}
    return {name: value for name, value in given.items() if value not in ("", "none", "-1")}


def _read_table(text: str, test: dict[str, str], found: Collector) -> None:
    rows: dict[tuple[str, str, str, str, int], list[str]] = {}
    for match in _ROW.finditer(text):
        size, kind, redop, rest = match.groups("")
        cells = rest.split()
        if len(cells) >= 8:
            # Both placements have as many cells, so an odd one out is the root.
            root = cells[0] if len(cells) % 2 else ""
            rows.setdefault((size, kind, redop, root, len(cells)), []).append(rest)
            if len(rows) > MAX_SERIES:
                raise TooManySeries
    if not rows:
        return
    counts_wrong = "#wrong" in text  # Before 2.13 this column is the largest rounding error, which may pass.
    in_ms = first_line_with(text, r"# ++bytes ++N ++type") is not None
    largest = max(int(key[0]) for key in rows)
    for (size, kind, redop, root, width), lines in rows.items():
        cells = " ".join(lines).split()
        for side, placement in enumerate(_PLACEMENTS):
            at = width % 2 + side * (4 if width < 16 else 8)
            time, algbw, busbw, wrong = (cells[at + column :: width] for column in range(4))
            labels = test | _labels(size, kind, redop, root) | {"placement": placement}
            found.extend(_TIME, numbers([f"{cell}e3" for cell in time] if in_ms else time), labels)
            found.extend(_ALGBW, numbers(algbw), labels)
            found.extend(_BUSBW._replace(headline=int(size) == largest), numbers(busbw), labels)
            if counts_wrong and any(map(number, set(wrong))):
                found.fail(f"NCCL gave wrong values at {size} bytes, {placement}")
    _read_footer(text, test, found)


def _read_footer(text: str, test: dict[str, str], found: Collector) -> None:
    for count, verdict in _FOOTER_WRONG.findall(text):
        found.add(_WRONG, number(count), test)
        if number(count) or verdict == "FAILED":
            found.fail(f"nccl-tests reports {count} out of bounds values")
    for average, verdict in _FOOTER_AVERAGE.findall(text):
        found.add(_AVERAGE, number(average), test)
        if verdict == "FAILED":
            found.fail(f"nccl-tests marks the average bus bandwidth, {average} GB/s, as FAILED")


def _read_json(document: Record, found: Collector) -> None:
    rows = records(document.get("results"))
    largest = max((number(row.get("size")) or 0 for row in rows), default=0)
    for row in rows:
        settings = _labels(*(label(row.get(key)).strip() for key in ("size", "type", "redop", "root")))
        for placement in _PLACEMENTS:
            side, labels = record(row.get(placement.replace("-", "_"))), settings | {"placement": placement}
            found.add(_TIME, number(side.get("time", side.get("cpu_time"))), labels)
            found.add(_ALGBW, number(side.get("alg_bw")), labels)
            busbw = _BUSBW._replace(headline=number(row.get("size")) == largest)
            found.add(busbw, number(side.get("bus_bw")), labels)
            if number(side.get("nwrong")):
                found.fail(f"NCCL gave wrong values at {settings.get('size')} bytes, {placement}")
    wrong = number(record(document.get("out_of_bounds")).get("count"))
    found.add(_WRONG, wrong)
    if wrong:
        found.fail(f"nccl-tests reports {wrong:g} out of bounds values")
    for key, value in document.items():
        if key.startswith("average_bus_bandwi"):  # Its spelling differs by version.
            found.add(_AVERAGE, number(next(iter(record(value).values()), None)))
