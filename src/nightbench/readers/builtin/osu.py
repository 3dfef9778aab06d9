"""The OSU micro-benchmarks: a commented header, then a row for each message size."""

import re
from collections.abc import Iterator

from nightbench.readers.logs import NUMBER, first_line_with, slug
from nightbench.readers.reading import MAX_SERIES, Collector, Metric, TooManySeries, telling_apart
from nightbench.tabular.numbers import numbers
from nightbench.tabular.text import quote

_COMMENT = re.compile(r"\n[ \t]*+#[ \t]*+([^\n]{0,1000}+)")
_ROW = re.compile(r"\n[ \t]*+(\d[\d.]*+)((?:[ \t]++(?:[-\d.]++|-?nan|inf|Pass|Fail))*+)[ \t]*+(?=\n)")
_HEADER = re.compile(r"\(us\)|\([MG]B/s\)|^Size\s")
_START_UP = re.compile(rf"nprocs: \d++, min: ({NUMBER}) ms, max: ({NUMBER}) ms, avg: ({NUMBER}) ms")
_NAMES = {
    "avg_latency": "latency",
    "bi_bandwidth": "bandwidth",
    "mb_s": "bandwidth",
    "messages_s": "message_rate",
}
_HEADLINES = ("latency", "bandwidth", "overall")


def read(text: str, found: Collector) -> None:
    tables: dict[tuple[str, str, str], list[str]] = {}
    for key, body in _tables(text):
        tables.setdefault(key, []).append(body)
    settings = telling_apart([{"test": test, "datatype": datatype} for test, datatype, _ in tables])
    for ((_, _, header), bodies), labels in zip(tables.items(), settings, strict=True):
        _read_table(header, "\n".join(bodies) + "\n", {k: v for k, v in labels.items() if v}, found)
    for low, high, mean in _START_UP.findall(text):
        for name, value in (("min_init_time", low), ("max_init_time", high), ("init_time", mean)):
            found.add(Metric(name, "ms", "lower", name == "init_time"), float(value))
    if line := first_line_with(text, "DATA VALIDATION ERROR"):
        found.fail(f"OSU's validation failed: {quote(line)}")


def _tables(text: str) -> Iterator[tuple[tuple[str, str, str], str]]:
    """The text after each comment that follows a header, with its test, datatype and header."""
    test = datatype = header = ""
    at = 0
    for comment in _COMMENT.finditer(text):
        if header:
            yield (test, datatype, header), text[at : comment.start()]
        at, words = comment.end(), comment[1].strip()
        if words.startswith("OSU "):
            test, datatype, header = slug(words[4:].partition(" Test")[0]), "", ""
        elif words.startswith("Datatype:"):
            datatype = words[9:].strip(" .")
        elif _HEADER.search(words):
            header = words
    if header:
        yield (test, datatype, header), text[at:]


def _metric(column: str) -> Metric:
    words, _, unit = column.partition("(")
    name = slug(words).replace("tail_lat", "latency").replace("tail_bw", "bandwidth")
    name, unit = (
        _NAMES.get(name, name),
        unit.rstrip(")") or {"MB/s": "MB/s", "Messages/s": "1/s"}.get(words, ""),
    )
    if not unit or name == "compute":
        return Metric(name, unit or None)
    return Metric(name, unit, "higher" if unit == "%" or "/s" in unit else "lower", name in _HEADLINES)


def _read_table(header: str, body: str, labels: dict[str, str], found: Collector) -> None:
    # Names hold single spaces, and a wide one may stand a single space from the one before.
    columns = re.split(r"\s{2,}|\t|(?<=\))\s++|(?<=^Size) |(?<=MB/s) ", header)
    sized = columns[0].startswith("Size")
    metrics = [_metric(column) for column in columns[sized:]]
    rows: dict[str, list[str]] = {}
    for first, rest in map(re.Match.groups, _ROW.finditer(body)):
        if len(rest.split()) == len(columns) - 1:
            rows.setdefault(first if sized else "", []).append(rest if sized else first + rest)
            if len(rows) > MAX_SERIES:
                raise TooManySeries
    for size, lines in rows.items():
        cells = " ".join(lines).split()
        if "Fail" in cells:
            found.fail("OSU's validation failed" + (f" at {size} bytes" if sized else ""))
        for at, metric in enumerate(metrics):
            if metric.name not in ("iterations", "validation"):
                found.extend(
                    metric, numbers(cells[at :: len(metrics)]), labels | ({"size": size} if sized else {})
                )
