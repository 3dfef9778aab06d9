"""A column of dates and times. The order of day and month is the one that all its cells allow, or is asked for."""

import contextlib
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache, partial
from itertools import product
from typing import Literal

from dateutil.parser import parse, parserinfo

from nightbench.errors import ReadError
from nightbench.tabular.numbers import is_missing

DateOrder = Literal["dmy", "mdy", "ymd"]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_ENGLISH = parserinfo()
_MONTHS = {names[0].upper(): names[-1].upper() for names in _ENGLISH.MONTHS}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?|\d{8}T\d{6}Z?")
# Only finds the time of day and its parts. What they mean is left to dateutil.
_CLOCK = re.compile(
    r"(?:^|[T\s,_]+)(?:AT )?(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]\.?M\b\.?)?"
    r" ?([A-Z]{1,5}\b)? ?(?:([-+]\d\d?)(?::?(\d\d))?\b)?"
)
_YEAR_FIRST_OR_MONTH_NAME = re.compile(rf"\d{{4}} \w+ \w+|(?:19|20)\d{{6}}|.*(?:{'|'.join(_MONTHS)}).*\d")
_EARLIEST = datetime(1980, 1, 1, tzinfo=UTC)


class UnknownZone(Exception):
    """A time has a zone name such as IST, which may mean several."""


def read_dates(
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
            found = possible_dates(text, zone, order)
        except UnknownZone:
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


def possible_dates(
    text: str, zone: tzinfo = UTC, order: DateOrder | None = None
) -> dict[DateOrder, datetime]:
    """One cell in UTC, for each order in which it is a date. A form that explains itself suits every order."""
    plain = " ".join(text.strip("'").upper().split())
    try:
        if moment := datetime.fromisoformat(plain) if _ISO.fullmatch(plain) else _from_digits(plain):
            return dict.fromkeys(_ORDERS, moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC))
        clock = _CLOCK.search(plain)
        days = _days(plain.replace(clock[0], " ", 1) if clock else plain, order)
        return {key: _at(day, clock, zone).astimezone(UTC) for key, day in days.items()}
    except (ValueError, OverflowError, OSError):
        return {}


def _from_digits(text: str) -> datetime | None:
    """20240328-1430, Unix time, or a spreadsheet's count of days."""
    if re.fullmatch(r"(?:19|20)\d{6}(?:[-_ ]?\d{4}(?:\d\d)?)?", text):
        return datetime.strptime(re.sub(r"\D", "", text).ljust(14, "0"), "%Y%m%d%H%M%S")
    if match := re.fullmatch(r"(\d{5}|\d{10}(?:\d{3}){0,3})(?:[.,]\d+)?", text):
        count = float(text.replace(",", "."))
        if len(match[1]) == 5:
            return datetime.fromtimestamp(round(spreadsheet_seconds(count)), UTC).replace(tzinfo=None)
        return datetime.fromtimestamp(count / 10 ** (len(match[1]) - 10), UTC)
    return None


def spreadsheet_seconds(days: float) -> float:
    """Unix time for a spreadsheet's count of days, in which 1970 began on day 25569."""
    return (days - 25569) * 86400


@lru_cache(maxsize=4096)
def _days(text: str, order: DateOrder | None) -> dict[DateOrder, date]:
    text = re.sub(r"(\d)(?:(?:ST|ND|RD|TH)\b)?", lambda digit: str(int(digit[1])), text)  # Of any script.
    words = [word for word in re.findall(r"[^-/., 年月日]+", text) if _ENGLISH.weekday(word[:3]) is None]
    # dateutil knows Feb and February, but not Febr.
    plain = " ".join(word[:3] if _MONTHS.get(word[:3], "").startswith(word) else word for word in words)
    if _YEAR_FIRST_OR_MONTH_NAME.fullmatch(plain):
        # dateutil fills what is missing from its default, so with two of them only the hour may differ.
        read = partial(parse, plain, yearfirst=order == "ymd", ignoretz=True)
        one, other = read(default=datetime(1, 1, 1, 0)), read(default=datetime(3, 3, 3, 1))
        is_whole = other - one == timedelta(hours=1) and f"{one:%y}" in plain
        return dict.fromkeys(_ORDERS, one.date()) if is_whole else {}
    # dateutil would swap a day and month that do not fit the order, so each order is tried strictly.
    if not order and re.search(r"\d\. ?\d\d?\. ?\d{4}", text):
        order = "dmy"  # Nobody puts the month first between dots.
    order = order or ("ymd" if "年" in text else None)
    days = {}
    for key, year in product((order,) if order else _ORDERS, "yY"):
        with contextlib.suppress(ValueError):
            days[key] = datetime.strptime(
                plain, " ".join(f"%{part}" for part in key.replace("y", year))
            ).date()
    return days


def _at(day: date, clock: re.Match[str] | None, zone: tzinfo) -> datetime:
    if clock is None:
        return datetime.combine(day, time(), zone)
    hour, minute, second, fraction, half, name, offset_hours, offset_minutes = clock.groups("")
    half = "" if half.startswith("P") and int(hour) > 12 else half.replace(".", "")
    # An offset goes without the name before it, since dateutil takes GMT+1 for an hour behind.
    suffix = f"{offset_hours}:{offset_minutes or 0}" if offset_hours else name
    start = _start_of_hour(f"{day} {hour}:00 {half} {suffix}", zone)
    if name and not offset_hours and not _ENGLISH.utczone(name) and name != str(start.tzname()).upper():
        raise UnknownZone
    return start.replace(minute=int(minute), second=int(second or 0), microsecond=int(f"{fraction:0<6.6}"))


@lru_cache(maxsize=4096)
def _start_of_hour(text: str, zone: tzinfo) -> datetime:
    """By the hour, because dateutil is too slow to be asked about every row."""
    start: datetime = parse(text, tzinfos=lambda _, offset: zone if offset is None else offset)
    return start
