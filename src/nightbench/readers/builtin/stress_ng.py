"""stress-ng's `--metrics` or `--metrics-brief` table, and the file of `--yaml`."""

import re

from nightbench.errors import ReadError
from nightbench.readers.logs import NUMBER, first_line_with, named_numbers, sections, slug
from nightbench.readers.reading import Better, Collector, Metric
from nightbench.tabular.numbers import number
from nightbench.tabular.text import quote

# In the table's order, by their keys in the YAML file.
_COLUMNS = {
    "bogo-ops": Metric("bogo_ops"),
    "wall-clock-time": Metric("real_time", "s"),
    "user-time": Metric("user_time", "s"),
    "system-time": Metric("system_time", "s"),
    "bogo-ops-per-second-real-time": Metric("bogo_ops_per_s", "ops/s", "higher", True),
    "bogo-ops-per-second-usr-sys-time": Metric("bogo_ops_per_cpu_s", "ops/s", "higher"),
    "cpu-usage-per-instance": Metric("cpu_used", "%"),
    "max-rss": Metric("max_rss", "KiB"),
}
# The start of the line is missing under --log-brief, and holds the time under --timestamp.
_START = r"\n(?:stress-ng: (?:[\d:.]++ )?(?:info|metrc): ++\[\d++\] ++)?([a-z\d][\w-]*+) ++"
_ROW = re.compile(rf"{_START}(\d++(?: ++\d[\d.]*+){{5,7}}+) *+(?=\n)")
_EXTRA = re.compile(rf"{_START}({NUMBER}) ([A-Za-z%][^\n]{{0,160}})")
_AVERAGING = re.compile(r"\((?:geome\w++ mean|harmonic mean|average|total|maximum)\b.*")


def read(text: str, found: Collector) -> None:
    for _, table in sections(r"stressor ++bogo ops ", text):
        stressors = set()
        for stressor, cells in _ROW.findall(table):
            stressors.add(stressor)
            values = dict(zip(_COLUMNS.values(), map(number, cells.split()), strict=False))
            found.add_block(values, {"stressor": stressor})
        for stressor, value, words in _EXTRA.findall(table):
            if stressor in stressors:
                found.add(_extra(words), float(value), {"stressor": stressor})
    if not found:
        for start, body in sections(r"- stressor: (\S++)", text, 2000):
            values = {_COLUMNS[key]: value for key, value in named_numbers(body) if key in _COLUMNS}
            found.add_block(values, {"stressor": start[1]})
    if line := first_line_with(text, r"fail: ++\[", "unsuccessful run completed", r"\] failed: [1-9]"):
        found.fail(f"stress-ng reports {quote(line)}")
    elif not found and "successful run completed" in text:
        raise ReadError("stress-ng printed no figures; run it with --metrics-brief")


def _extra(words: str) -> Metric:
    name = slug(_AVERAGING.sub("", words))
    better: Better | None = None
    if "per_sec" in name:
        better = "higher"
    elif re.match(r"(?:nano|micro|milli)sec(?:ond)?s_", name):
        better = "lower"
    return Metric(name, None, better)
