"""The series of a case, each with its state and its latest points."""

import json
from datetime import datetime
from typing import Any, ClassVar

from pydantic import Field

from nightbench.presentation.wording import naturally
from nightbench.store import listings
from nightbench.store.filters import Name, Paged, SeriesFilter
from nightbench.store.items import Item, Listing, OfSeries
from nightbench.store.names import UnknownError, cases_meant, check_suite, nearest
from nightbench.store.pages_runs import Scope


class TrendFilter(Paged):
    MOST: ClassVar[int] = 100

    suite: Name
    case: Name
    """Its id, a benchmark, or a pattern with * and ?."""
    target: Name | None = None
    host: Name | None = None
    metric: Name | None = None
    unjudged: bool = False
    """Also the metrics that cannot fail the case. They come anyway when named, or when there is no other."""
    points: int = Field(30, ge=1, le=10_000)
    limit: int = Field(20, ge=1, le=MOST)


class Point(Item):
    run_id: str
    started_at: datetime
    value: float | None
    """The median of the repeats, which ranged from `low` to `high`."""
    low: float | None
    high: float | None
    repeats: int
    baseline: bool
    """False for an experiment."""
    revision: str | None
    revision_tag: str | None


class Trend(OfSeries):
    kind: str
    judged: bool
    state: str
    reason: str | None
    points: list[Point]
    """The latest, oldest first."""
    total_points: int


class Trends(Listing[Trend]):
    unjudged_left_out: int
    """Series that are not in `total`."""


def trends_of(scope: Scope, asked: TrendFilter) -> Trends:
    matching = _matching(scope, asked)
    judged = [each for each in matching if each["judged"]]
    wanted = matching if asked.unjudged or asked.metric or not judged else judged
    wanted.sort(key=_by_name)
    shown = wanted[asked.offset :][: asked.limit]
    ids = [each["series_id"] for each in shown]
    points = listings.latest_points(scope, ids, asked.points)
    states = {
        each.series_id: {"state": each.state, "reason": each.reason}
        for each in listings.series(scope, SeriesFilter(limit=asked.limit), ids).items
    }
    unjudged = {"state": "not judged", "reason": "it is only recorded, and cannot fail its case"}
    return Trends(
        items=[
            _trend(each | states.get(each["series_id"], unjudged), points[each["series_id"]])
            for each in shown
        ],
        total=len(wanted),
        limit=asked.limit,
        offset=asked.offset,
        unjudged_left_out=len(matching) - len(wanted),
    )


def _matching(scope: Scope, asked: TrendFilter) -> list[dict[str, Any]]:
    check_suite(asked.suite, scope.suites)
    found = listings.measured_series(scope, asked.suite)
    benchmarks = {each["case"]: each["benchmark"] for each in found}
    cases = set(cases_meant(asked.case, benchmarks, f'what "{asked.suite}" has measured'))
    found = [each for each in found if each["case"] in cases]
    for column in ("target", "host", "metric"):
        known, given = [each[column] for each in found], getattr(asked, column)
        if given is not None and given not in known:
            raise UnknownError(
                f'"{asked.case}" has no {column} "{given}"; {nearest(given, filter(None, known))}'
            )
        found = [each for each in found if given in (None, each[column])]
    return found


def _by_name(series: dict[str, Any]) -> tuple[object, ...]:
    case, *others = (naturally(series[name]) for name in ("case", "target", "host", "metric", "labels"))
    return case, not series["judged"], *others


def _trend(series: dict[str, Any], points: list[dict[str, Any]]) -> Trend:
    totals = [each.pop("total") for each in points]
    parts = {"labels": json.loads(series["labels"]), "points": points, "total_points": totals[0]}
    return Trend.model_validate(series | parts)
