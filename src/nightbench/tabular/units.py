"""Units: which text is one, and how those of one kind convert."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal

Better = Literal["higher", "lower"] | None
"""Which way a metric improves; None when nobody said."""

_POWERS = {"": 0, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4, "P": 5}
_TIMES = {
    "1e-12": "ps",
    "1e-9": "ns nsec nsecs nanoseconds",
    "1e-6": "us µs μs usec usecs microseconds Âµs Î¼s",  # the last two are UTF-8 that was read as Windows-1252
    "1e-3": "ms msec msecs milliseconds",
    "1": "s sec secs second seconds",
    "60": "min mins minutes",
    "3600": "h hr hours",
}
_PREFIXED = {
    "B": ("B", "Bytes", "bytes"),
    "bit": ("bit", "bits", "b"),
    "bit/s": ("bps",),
    "B/s": ("Bps",),
    "FLOP": ("FLOP", "flop", "Flop"),
    "FLOP/s": ("FLOPS", "FLOPs", "flops", "Flops"),
    "W": ("W",),
    "J": ("J",),
    "Wh": ("Wh",),
    "Hz": ("Hz",),
    "V": ("V",),
}
_OTHERS = frozenset(["%", "°C", "°F", "C", "x", "×", "fps", "FPS", "IOPS", "iops", "qps", "QPS", "rps", "dB"])  # noqa: RUF001
_OTHER_WORDS = frozenset(["tokens", "ops", "cycles", "rpm", "tps", "samples", "requests", "tops", "watts"])
_RATE = re.compile(r"[kmgtp]?(?:flops|bps|iops)|fps|qps|rps|tps")
_RATIO = re.compile(r"[^\W\d][\w ]{0,20}/[^\W\d]+(?:/[^\W\d]+)?")


def _scales() -> dict[str, tuple[str, Decimal]]:
    scales = {name: ("s", Decimal(size)) for size, names in _TIMES.items() for name in names.split()}
    for kind, spellings in _PREFIXED.items():
        for spelling in spellings:
            for prefix, power in _POWERS.items():
                scales[prefix + spelling] = (kind, Decimal(1000**power))
                if prefix and kind in ("B", "bit"):
                    scales[f"{prefix}i{spelling}"] = (kind, Decimal(1024**power))
    return scales | {f"m{kind}": (kind, Decimal("0.001")) for kind in "WJV"}


_SCALES = _scales()


def is_unit(text: str) -> bool:
    return text in _SCALES or text in _OTHERS or text.lower() in _OTHER_WORDS or bool(_RATIO.fullmatch(text))


def _scale(unit: str) -> tuple[str, Decimal]:
    top, slash, bottom = unit.partition("/")
    kind, size = _SCALES.get(top, (top, Decimal(1)))
    if not slash:
        return kind, size
    per, length = _SCALES.get(bottom, (bottom, Decimal(1)))
    return f"{kind}/{per}", size / length


@lru_cache(maxsize=256)
def _factor(unit: str, wanted: str) -> Decimal | None:
    (kind, size), (wanted_kind, wanted_size) = _scale(unit), _scale(wanted)
    return size / wanted_size if kind == wanted_kind else None


@lru_cache(maxsize=256)
def _exponent(unit: str, wanted: str) -> str | None:
    """Such as `e-3`, when the factor is a power of ten."""
    factor = _factor(unit, wanted)
    return (
        f"e{factor.adjusted()}"
        if factor and factor != 1 and factor == Decimal(10) ** factor.adjusted()
        else None
    )


def convert(value: float, unit: str, wanted: str) -> float | None:
    """`value` in another unit of its kind (us to ms, GiB/s to MB/s); None when the two are not of a kind."""
    if unit == wanted:
        return value
    if (exponent := _exponent(unit, wanted)) and 1e-4 < value < 1e15:
        return float(f"{value!r}{exponent}")  # The same as below, and quicker.
    factor = _factor(unit, wanted)
    if factor is None:
        return None
    # In decimal, so that 0.278292 us is 278.292 ns and not 278.29199999999997.
    return value if factor == 1 else float(Decimal(repr(value)) * factor)


@lru_cache(maxsize=256)
def implied_direction(unit: str) -> Better:
    """Higher for a rate, and lower for a time or the time of one thing. A size or a count implies neither."""
    top, _, bottom = unit.lower().replace(" per ", "/").replace(" ", "").partition("/")
    is_time, per_time = (_SCALES.get(part, ("",))[0] == "s" or part == "hour" for part in (top, bottom))
    if bottom == "day" or _RATE.fullmatch(unit.lower()):  # ns/day is simulated time
        return "higher"
    return None if is_time == per_time else "lower" if is_time else "higher"
