from zoneinfo import ZoneInfo

import pytest

from nightbench.errors import ReadError
from nightbench.tabular.dates import read_dates


def read(*texts, **options):
    found = read_dates(texts, lambda row: f"row {row}", **options)
    return [moment and f"{moment:%Y-%m-%d %H:%M}" for moment in found]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-28T14:30:00Z",
        "2024-03-28 15:30:00+01:00",
        "2024-03-28 09:30:00 -0500",
        "2024/3/28 14:30",
        "28.03.2024 14:30",
        "28/03/2024, 14:30:00",
        "3/28/2024 2:30 PM",
        "28-Mar-24 14:30",
        "March 28th, 2024 at 2:30 pm UTC",
        "Thu Mar 28 14:30:00 UTC 2024",
        "Thu, 28 Mar 2024 14:30:00 GMT",
        "20240328T143000Z",
        "20240328-1430",
        "1711636200",
        "1711636200000",
        "45379,6041667",
        "28th of March 2024, 2:30 p.m.",
        "Thurs. 28 Marc 2024 15:30 GMT+1",
        "14:30 28th/03/2024",
        "24年3月28日 14:30",
    ],
)
def test_every_spelling_is_the_same_moment(text):
    assert read(text) == ["2024-03-28 14:30"]


def test_another_cell_of_the_column_settles_the_order():
    assert read("01/02/2024", "", "13/02/2024") == ["2024-02-01 00:00", None, "2024-02-13 00:00"]
    assert read("01/02/2024", "02/13/2024")[0] == "2024-01-02 00:00"


def test_an_iso_date_does_not_settle_the_others():
    with pytest.raises(ReadError, match=r"row 1 .*--date-order dmy \(01 Feb 2024\) or mdy \(02 Jan 2024\)"):
        read("2024-02-13", "01/02/2024")
    assert read("01/02/2024", order="mdy") == ["2024-01-02 00:00"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["13/02/2024", "02/13/2024"], "row 1 has day and month in another order"),
        (["24/03/23"], "--date-order dmy .* or ymd"),
        (["2024-02-30"], "is not a date"),
        (["2999-01-01"], "in the future"),
        (["2024-03-28 14:30 IST"], "give --timezone"),
        (["12.5"], "is not a date"),
        (["010224"], "is not a date"),
        (["2024/28/03"], "is not a date"),
        *(([part], "is not a date") for part in ("March 2024", "28 March", "2024-03", "Thursday", "14:30")),
    ],
)
def test_what_cannot_be_known_is_refused(texts, message):
    with pytest.raises(ReadError, match=message):
        read(*texts)


def test_the_zone_is_for_times_that_name_none():
    found = read(
        "2024-07-01 02:00", "2024-07-01 02:00Z", "2024-10-27 02:30 CET", zone=ZoneInfo("Europe/Berlin")
    )
    assert found == ["2024-07-01 00:00", "2024-07-01 02:00", "2024-10-27 01:30"]


def test_a_spreadsheets_days_are_in_the_zone_given():
    assert read("45379.5", zone=ZoneInfo("Europe/Berlin")) == ["2024-03-28 11:00"]


def test_a_cell_against_the_order_given_is_not_turned_round():
    with pytest.raises(ReadError, match="is not a date in the order mdy"):
        read("28/03/2024", order="mdy")
