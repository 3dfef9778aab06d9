"""Numbers and times as nvidia-smi prints them, and as a spreadsheet saves them again."""

import math
import re
import unicodedata
from datetime import UTC, datetime

_NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:[eE][-+]?\d+)?)([A-Za-z%°]*)")
_DECORATION = re.compile(r"[\s'\u2019]|\x1b\[[\d;]*m")  # spaces, digit separators and colours
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SCALES = {
    "%": {"%": 1.0},
    "W": {"w": 1.0, "mw": 1e-3, "kw": 1e3},
    "MiB": {"mib": 1.0, "mb": 1.0, "gib": 1024.0, "kib": 1 / 1024},
    "MHz": {"mhz": 1.0, "ghz": 1e3},
    "C": {"c": 1.0, "°c": 1.0},
    "": {},
}
_CLOCK = re.compile(
    r"(?:(?P<date>.*?\d),?[ T]+)?(?P<hour>\d{1,2}):(?P<minute>\d\d):(?P<second>\d\d(?:[.,]\d+)?)"
    r" ?(?P<half>[AP]M)? ?(?:Z|UTC|(?P<zone>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?",
    re.IGNORECASE,
)
_DATE_FORMS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_S = 86400
_SPREADSHEET_DAYS_TO_1970 = 25569


def quantity(cell: str, unit: str, header_unit: str) -> float:
    """In `unit`; NaN for a cell with no digits, which covers `[N/A]` and all its kin."""
    bare = _DECORATION.sub("", unicodedata.normalize("NFKC", cell)).replace("\u2212", "-")
    if bare.startswith(("[", "#")) or not re.search(r"\d", bare):
        return math.nan
    found = _NUMBER.fullmatch(bare)
    if not found:
        raise ValueError("is not a number")
    digits, named = found.group(1), (found.group(2) or header_unit).lower()
    if named and named not in _SCALES[unit]:
        raise ValueError(f"is in {named!r}, where {unit or 'a plain count'} was expected")
    scale = _SCALES[unit].get(named, 1.0)
    try:
        value = float(_plain(digits, unit if scale == 1 else "scaled")) * scale
    except ValueError as error:
        raise ValueError(str(error) if "either" in str(error) else "is not a number") from None
    return value if abs(value) < 1e15 else math.nan


def _plain(digits: str, unit: str) -> str:
    if "." in digits and "," in digits:
        grouping = "." if digits.rfind(",") > digits.rfind(".") else ","
        return digits.replace(grouping, "").replace(",", ".")
    if _GROUPED.fullmatch(digits):
        # nvidia-smi prints these units whole, and no clock reaches 10 GHz.
        if unit in ("MiB", "") or (unit == "MHz" and len(digits) == len("1,980")):
            return re.sub("[.,]", "", digits)
        if unit in ("W", "scaled") and "," in digits and len(digits) == len("1,200"):
            raise ValueError("can be read as either a fraction or thousands; save it with a decimal point")
    return digits.replace(",", ".")


def mask(cell: str) -> float:
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", cell):
        return int(cell, 16) & 0xFFFF
    return quantity(cell, "", "")


def active(cell: str) -> float:
    return {"active": 1.0, "not active": 0.0}.get(cell.lower(), math.nan)


class Clock:
    """Reads the timestamps of one file, in order. nvidia-smi names no zone, so they are taken as UTC."""

    def __init__(self) -> None:
        self._midnights: dict[str, float] = {}
        self._previous: float | None = None
        self.guessed_date: str | None = None

    def seconds(self, cell: str) -> float:
        found = _CLOCK.fullmatch(" ".join(cell.split()))
        self._previous = self._from_clock(found) if found else _from_number(cell)
        return self._previous

    def _from_clock(self, found: re.Match[str]) -> float:
        date, hour, minute, second, half, zone, zone_minutes = found.groups()
        hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
        of_day = hours * 3600 + int(minute) * 60 + float(second.replace(",", "."))
        if zone:
            of_day -= int(zone) * 3600 + int(zone[0] + (zone_minutes or "0")) * 60
        if not date:
            days = 0 if self._previous is None else round((self._previous - of_day) / _DAY_S)
            return days * _DAY_S + of_day
        if date not in self._midnights:
            self._midnights[date] = self._midnight(date)
        return self._midnights[date] + of_day

    def _midnight(self, date: str) -> float:
        words = " ".join(re.split(r"[-/., ]+", date))
        forms = _DATE_FORMS if re.match(r"\d{4}|.*[A-Za-z]", words) else ()
        orders = ("%d %m",) if "." in date else ("%m %d", "%d %m")
        readings = []
        for form in forms or [f"{order} {year}" for order in orders for year in ("%Y", "%y")]:
            try:
                readings.append(datetime.strptime(words, form).replace(tzinfo=UTC).timestamp())
            except ValueError:
                continue
        if not readings:
            raise ValueError("has a date that cannot be read; write it as 2026/03/02")
        if len(set(readings)) > 1:
            self.guessed_date = self.guessed_date or date
        # Samples follow each other closely, so of 03/02 and 02/03 the nearer to the row before is meant.
        near = readings[0] if self._previous is None else self._previous
        return min(readings, key=lambda reading: abs(reading - near))


def _from_number(cell: str) -> float:
    if not re.fullmatch(r"\d{1,19}(?:[.,]\d+)?", cell):
        raise ValueError(
            "is not a time with seconds; write it as 2026/03/02 02:00:00.000, or give --interval"
        )
    value = float(cell.replace(",", "."))
    if 36_000 < value < 73_000 and re.search(r"[.,]\d{5}", cell):  # days, between 1998 and 2099
        return round((value - _SPREADSHEET_DAYS_TO_1970) * _DAY_S, 3)
    while value > 1e11:  # milliseconds or finer
        value /= 1000
    return value
