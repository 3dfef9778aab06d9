"""Column names: the unit in a header, and when two spellings are the same name."""

import re
from functools import lru_cache

from nightbench.tabular.units import is_unit

_SUFFIX = re.compile(r"[(\[]([^()\[\]]{1,30})[)\]]$")
_STATISTIC = re.compile(r"p?[\d.]+(?:th|%)?|mean|avg|average|median|max|std|stddev|total|peak", re.I)
_GAPS = re.compile(r"[\s_()\[\]]+")


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str | None]:
    """`Latency (ms)`, `Latency [ms]` and `Latency, ms` are `Latency` in ms; `Latency (p99)` has no unit."""
    match = _SUFFIX.search(header)
    if match and match.start() and not _STATISTIC.fullmatch(unit := match[1].strip()):
        return header[: match.start()].rstrip(" _"), unit or None
    for gap in (", ", " in ", " / "):
        name, _, unit = header.rpartition(gap)
        if name and is_unit(unit) and (gap != " / " or unit not in ("s", "sec", "second")):
            return name.rstrip(), unit
    return header, None


@lru_cache(maxsize=4096)
def plain_name(header: str) -> str:
    """Lower case with underscores, so that retyping a header starts no new series."""
    return _GAPS.sub("_", header.lower()).strip("_") or header


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces, hyphens and underscores."""
    return plain_name(name).replace("_", "").replace("-", "")
