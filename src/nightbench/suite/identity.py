"""How cases, sites and metrics are named and matched, and folder names made from text that may hold anything."""

import fnmatch
import hashlib
import json
import re
from collections.abc import Mapping
from urllib.parse import unquote

_ENCODED = re.compile(r"[%,=\[\]\x00-\x1f\x7f-\x9f]")
_CASE = re.compile(r"([\w.-]+)(?:\[([^\[\]]*)\])?(::.*)?", re.DOTALL)


def case_id(benchmark: str, params: Mapping[str, str]) -> str:
    if not params:
        return benchmark
    pairs = ",".join(f"{name}={_ENCODED.sub(_percent, params[name])}" for name in sorted(params))
    return f"{benchmark}[{pairs}]"


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def split_case(case: str) -> tuple[str, dict[str, str], str]:
    """The benchmark, the parameters and any `::test`. Text that is no case id is all benchmark."""
    match = _CASE.fullmatch(case)
    pairs = [pair.partition("=") for pair in match[2].split(",")] if match and match[2] else []
    if not match or match[2] == "" or not all(name and equals for name, equals, _ in pairs):
        return case, {}, ""
    return match[1], {name.strip(): unquote(value) for name, _, value in pairs}, match[3] or ""


def planned_case_of(case: str) -> str | None:
    """For one test of a pytest suite, the case that ran it."""
    test = split_case(case)[2] if "::" in case else ""
    return case.removesuffix(test) if test else None


def matches_case(pattern: str, benchmark: str, case: str) -> bool:
    """An empty pattern matches all. Brackets are part of every case id, so only * and ? are special."""
    return pattern in ("", benchmark) or fnmatch.fnmatchcase(case, pattern.replace("[", "[[]"))


def site_name(target: str, host: str) -> str:
    return "/".join(filter(None, (target, host)))


def metric_name(metric: str, labels: str) -> str:
    """`labels` is a JSON object."""
    pairs = "" if labels == "{}" else ", ".join(f"{key}={value}" for key, value in json.loads(labels).items())
    return f"{metric} ({pairs})" if pairs else metric


def slug(text: str) -> str:
    """A readable, safe folder name that differs for different texts, also where case is ignored."""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:60].rstrip("-")
    return f"{readable or 'x'}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:10]}"
