"""pytest-benchmark's `--benchmark-json` file, and the table it prints. Times are in seconds."""

import re
from collections.abc import Iterator

from nightbench.readers.documents import label, objects, record, records
from nightbench.readers.logs import first_line_with, sections
from nightbench.readers.reading import Collector, Metric, Values, telling_apart
from nightbench.tabular.numbers import number
from nightbench.tabular.text import quote
from nightbench.tabular.units import convert

_METRICS = {
    **{name: Metric(name, "s", "lower", name == "median") for name in ("median", "mean", "min", "max")},
    **{name: Metric(name, "s") for name in ("stddev", "iqr")},
    "ops": Metric("ops", "ops/s", "higher"),
}
_HEADER = r"Name \(time in ([num]?s)\)([^\n]{0,1000}+)"
_RATIO = re.compile(r" \((?:>?[\d.]++|inf)\)")
_OPS_SCALES = {"(Kops/s)": 1e3, "(Mops/s)": 1e6}


def read(text: str, found: Collector) -> None:
    for labels, values in list(_from_json(text)) or _from_tables(text):
        found.add_block(values, labels)
    if line := first_line_with(text, r"= [1-9]\d*+ failed", r"\n[1-9]\d*+ failed"):
        found.fail(f"pytest reports {quote(line.strip('= '))}")


def _from_json(text: str) -> Iterator[tuple[dict[str, str], Values]]:
    by_name: dict[str, list[tuple[str, Values]]] = {}
    for report in objects(text, "benchmarks"):
        for test in records(report["benchmarks"]):
            stats = record(test.get("stats"))
            values: Values = {metric: number(stats[key]) for key, metric in _METRICS.items() if key in stats}
            for key, given in record(test.get("extra_info")).items():
                if (
                    key not in _METRICS
                    and not isinstance(given, str)
                    and (value := number(given)) is not None
                ):
                    values[Metric(key)] = value
            place = label(test.get("fullname")).rpartition("::")[0]
            by_name.setdefault(label(test.get("name")), []).append((place, values))
    for name, tests in by_name.items():
        places = telling_apart([{"module": place} for place, _ in tests])
        for (_, values), place_label in zip(tests, places, strict=True):
            yield {"name": name} | place_label, values


def _from_tables(text: str) -> Iterator[tuple[dict[str, str], Values]]:
    for header, body in sections(_HEADER, text):
        words = header[2].replace("(*)", "").split()
        ops_scale = next((_OPS_SCALES[word] for word in words if word in _OPS_SCALES), 1.0)
        columns = [word.lower() for word in words if not word.startswith("(")]
        # The rows stand between two rules.
        for line in body.lstrip("\n-").partition("\n--")[0].split("\n"):
            name, *cells = _RATIO.sub("", line).rsplit(None, len(columns)) or [""]
            figures = {key: number(cell.replace(",", "")) for key, cell in zip(columns, cells, strict=False)}
            if len(cells) == len(columns):
                yield (
                    {"name": name.strip()},
                    {
                        _METRICS[key]: value * ops_scale if key == "ops" else convert(value, header[1], "s")
                        for key, value in figures.items()
                        if key in _METRICS and value is not None
                    },
                )
