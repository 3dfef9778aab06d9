"""Case ids, and the folder names made from text that may hold anything."""

import hashlib
import re
from collections.abc import Mapping

_ENCODED = re.compile(r"[%,=\[\]\x00-\x1f\x7f-\x9f]")


def case_id(benchmark: str, params: Mapping[str, str]) -> str:
    if not params:
        return benchmark
    pairs = ",".join(f"{name}={_ENCODED.sub(_percent, params[name])}" for name in sorted(params))
    return f"{benchmark}[{pairs}]"


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def slug(text: str) -> str:
    """A readable, safe folder name that differs for different texts, also where case is ignored."""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:60].rstrip("-")
    return f"{readable or 'x'}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:10]}"
