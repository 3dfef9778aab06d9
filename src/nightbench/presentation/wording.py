"""Numbers and names as pages and the report write them."""

import math
import re

# What XML cannot hold, what a terminal would obey, and what would turn the text around it back to front.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BREAKS = re.compile(r"[\n\t\u2028\u2029]+")


def printable(text: str) -> str:
    if text.isprintable():
        return str(text)  # never Markup, like what the search gives
    return _UNPRINTABLE.sub("\ufffd", _TERMINAL_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def shortened(text: str, most: int) -> str:
    """Without its middle, since names that are alike differ at their ends."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 2
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def line(text: str, most: int = 300) -> str:
    return shortened(_BREAKS.sub(" ", printable(text)), most)


def number(value: float, digits: int = 4) -> str:
    if not math.isfinite(value) or (value and not 1e-4 <= abs(value) < 1e9):
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value + 0.0:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def quantity(value: float, unit: str | None) -> str:
    return f"{number(value)} {line(unit, 24)}" if unit else number(value)


def share(size: float) -> str:
    """With no sign and no needless digits: "4%", "1.5%"."""
    return f"{100 * size:.3g}%"


def percent(share: float) -> str:
    return f"{share:+.1%}" if abs(share) < 100 else f"{share * 100:+.3g}%"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{number(seconds, 3)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def naturally(name: str) -> str:
    """A sort key that puts `size=4` before `size=16`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def commit_name(revision: str | None, tag: str | None) -> str:
    """Short enough for an axis."""
    return line(tag, 16) if tag else (revision or "")[:7]


def direction(better: str | None) -> str:
    return {"higher": "↑ higher is better", "lower": "↓ lower is better"}.get(better or "", "")
