"""A column of dates and times. The order of day and month is the one that all its cells allow, or is asked for."""

import contextlib
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from nightbench.errors import ReadError
from nightbench.tabular.numbers import is_missing

DateOrder = Literal["dmy", "mdy", "ymd"]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?|\d{8}T\d{6}Z?")
_CLOCK = re.compile(
    r"(?:^|[t\s,_]+)(?:at )?(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:([a-z]{1,5})\b)?\s*(?:([-+])(\d\d?)(?::?(\d\d))?\b)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_PART = re.compile(r"(\d{1,4})(?:st|nd|rd|th)?(?!\d)|([a-z]+)")
_DATE = re.compile(r"\w+[-/., ]+\w+[-/., ]+\w+\.?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_EARLIEST = datetime(1980, 1, 1, tzinfo=UTC)


class _UnknownZone(Exception):
    pass


def read_moments(
    texts: Sequence[str],
    where: Callable[[int], str],
    zone: tzinfo = UTC,
    order: DateOrder | None = None,
    *,
    trusted: bool = False,
) -> list[datetime | None]:
    """In UTC; None for an empty cell. `zone` is for times that name none. `where` names a row's cell.

    An ISO time in a `trusted` file is one that nightbench stored, and stands whatever a clock said then.
    """
    latest = datetime.now(UTC) + timedelta(days=2)
    readings: dict[str, dict[DateOrder, datetime]] = {}
    possible = set(_ORDERS)
    for row, text in enumerate(texts):
        if text in readings or is_missing(text):
            continue
        try:
            found = _readings(text, zone, order)
        except _UnknownZone:
            raise ReadError(
                f"{where(row)} has a zone name, which may mean several; give --timezone, such as Europe/Berlin"
            ) from None
        exact = trusted and _ISO.fullmatch(text)
        readings[text] = {key: at for key, at in found.items() if exact or _EARLIEST <= at <= latest}
        if not readings[text]:
            fault = "is before 1980 or in the future" if found else "is not a date"
            in_order = f" in the order {order}" if order else ""
            raise ReadError(f"{where(row)} {fault}{in_order}; write it as 2024-03-28 or 2024-03-28 02:00:00")
        possible.intersection_update(readings[text])
        if not possible:
            raise ReadError(
                f"{where(row)} has day and month in another order than the cells above; write all as 2024-03-28"
            )
    settled = {}
    for text, found in readings.items():
        settled[text], *others = {found[key] for key in possible}
        if others:
            choices = " or ".join(
                f"{key} ({found[key].astimezone(zone):%d %b %Y})" for key in _ORDERS if key in possible
            )
            raise ReadError(
                f"{where(texts.index(text))} can be read in several ways; give --date-order {choices}"
            )
    return list(map(settled.get, texts))


def _readings(text: str, zone: tzinfo, order: DateOrder | None) -> dict[DateOrder, datetime]:
    try:
        plain = " ".join(text.strip("'").split())
        if moment := datetime.fromisoformat(plain) if _ISO.fullmatch(plain) else _counted(plain):
            return dict.fromkeys(_ORDERS, moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC))
        plain = _WEEKDAY.sub("", plain.lower())
        clock = _CLOCK.search(plain)
        rest = f"{plain[: clock.start()]} {plain[clock.end() :]}".strip() if clock else plain
        return {key: _at(day, clock, zone).astimezone(UTC) for key, day in _days(rest, order).items()}
    except (ValueError, OverflowError, OSError):
        return {}


def _counted(text: str) -> datetime | None:
    """Digits alone: 20240328, Unix time in s, ms, us or ns, or a spreadsheet's count of days."""
    if re.fullmatch(r"(?:19|20)\d{6}(?:[-_ ]?\d{4}(?:\d\d)?)?", text):
        return datetime.strptime(re.sub(r"\D", "", text).ljust(14, "0"), "%Y%m%d%H%M%S")
    if match := re.fullmatch(r"(\d{5}|\d{10}(?:\d{3}){0,3})(?:[.,](\d+))?", text):
        number = float(f"{match[1]}.{match[2] or 0}")
        if len(match[1]) == 5:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
        return datetime.fromtimestamp(number / 10 ** (len(match[1]) - 10), UTC)
    return None


def _days(text: str, order: DateOrder | None) -> dict[DateOrder, date]:
    text = re.sub("[年月日]", " ", text).strip()
    parts = [digits or word for digits, word in _PART.findall(text)]
    if len(parts) != 3 or not _DATE.fullmatch(text):
        return {}
    named = not all(map(str.isdigit, parts))
    orders = (order,) if order else _ORDERS
    if len(parts[0]) == 4 or (named and len(parts[2]) == 4):
        orders = _ORDERS
    elif not order and (re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}\.?", text) or (named and parts[0].isdigit())):
        orders = (
            "dmy",
        )  # Nobody puts the month first between dots, and 28-Mar-24 is how spreadsheets write.
    days = {}
    for key in orders:
        with contextlib.suppress(ValueError):
            days[key] = _day(*(parts[key.index(letter)] for letter in "ymd"))
    # A form that explains itself says nothing of the column's other cells.
    plain = days and (len(parts[0]) == 4 or named) and len(set(days.values())) == 1
    return dict.fromkeys(_ORDERS, next(iter(days.values()))) if plain else days


def _day(year: str, month: str, day: str) -> date:
    names = [number for number, name in enumerate(_MONTHS, 1) if len(month) > 2 and name.startswith(month)]
    if len(year) not in (2, 4):
        raise ValueError(year)
    century = 0 if len(year) == 4 else 1900 if int(year) >= 80 else 2000
    return date(century + int(year), names[0] if names else int(month), int(day))


def _at(day: date, clock: re.Match[str] | None, zone: tzinfo) -> datetime:
    if clock is None:
        return datetime.combine(day, time(), zone)
    hour, minute, second, fraction, half, name, sign, hours, minutes = clock.groups("")
    if half and not 1 <= int(hour) <= 12:
        raise ValueError(hour)
    hour_of_day = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    moment = datetime.combine(
        day, time(hour_of_day, int(minute), int(second or 0), int(fraction[:6].ljust(6, "0")))
    )
    if sign:
        offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
        return moment.replace(tzinfo=timezone(-offset if sign == "-" else offset))
    if name in ("z", "utc", "gmt"):
        return moment.replace(tzinfo=UTC)
    for fold in (0, 1):
        if name in ("", (moment.replace(tzinfo=zone, fold=fold).tzname() or "").lower()):
            return moment.replace(tzinfo=zone, fold=fold)
    raise _UnknownZone
