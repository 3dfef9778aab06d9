from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from nightbench.actions.commit_dates import dates_of
from nightbench.steps.source import Commit

NOW = datetime(2025, 6, 1, tzinfo=UTC)


def ago(days):
    return NOW - timedelta(days=days)


def revision(place):
    return f"{place:x}" * 40


def dated(ages, runs=()):
    """`runs` holds a commit's place and a start for each stored run."""
    history = [Commit(revision(n), int(ago(age).timestamp()), "") for n, age in enumerate(ages)]
    dates = dates_of(history, [(revision(place), at) for place, at in runs], NOW)
    ordered = [dates[each.revision] for each in history]
    assert all(earlier < later for earlier, later in pairwise([*ordered, NOW]))
    return ordered


@pytest.mark.parametrize(
    ("ages", "expected"),
    [
        ([9, 8, 7], [9, 8, 7]),
        ([9, 9, 9], [9, 9, 9]),
        ([900, 2, 800, 700], [900, 900, 800, 700]),
        ([9, 8, 5000, 7], [9, 8, 8, 7]),
        ([9, -30, 7, -1], [9, 9, 7, 7]),
        ([1, 9, 8], [9, 9, 8]),
        ([-2, -1], [0, 0]),
    ],
)
def test_only_a_commit_whose_date_is_out_of_order_or_in_the_future_is_moved(ages, expected):
    assert [round((NOW - at) / timedelta(days=1)) for at in dated(ages)] == expected


def test_a_commit_that_was_pushed_late_follows_the_nights_of_its_parent():
    _, _, late, last = dated([9, 8, 7, 2], [(1, ago(6)), (1, ago(5)), (3, ago(1))])
    assert (late, last) == (ago(5) + timedelta(seconds=1), ago(2))


def test_a_commit_precedes_the_nights_of_its_children_whatever_its_date():
    assert dated([9, 3, 2], [(2, ago(4))])[1] < ago(4)


def test_later_backfills_fill_the_gaps_of_an_earlier_one_and_share_no_moment_with_it():
    first = dated([9] * 5)
    again = dated([9] * 5, [(1, first[1]), (4, first[4])])
    assert [again[place] for place in (0, 2, 3)] == [first[place] for place in (0, 2, 3)]
    assert first[1] < again[1] < first[2]
