"""The public views, a page at a time, as far as a viewer may see them."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

from nightbench.errors import NightbenchError
from nightbench.run.executions import Execution, Value
from nightbench.store.filters import (
    CaseFilter,
    Dated,
    FindingFilter,
    Paged,
    ResultFilter,
    RunFilter,
    SeriesFilter,
)
from nightbench.store.items import (
    CaseItem,
    FindingItem,
    Listing,
    PointItem,
    ResultItem,
    RunItem,
    SeriesItem,
    SuiteItem,
    WholeFinding,
)
from nightbench.store.pages_runs import Scope

_MOST_NAMED = 5
_MOST_COMPARED = 500
# Of a series' columns, those that no run gave.
_OWN = ("series_id", "suite", "target", "host", "benchmark", "case", "metric", "labels", "kind", "params")
_OWN += ("unit", "better")
_HIDDEN = {"state": "not judged", "reason": "its latest run belongs to a DAG that you may not see"}


class UnknownError(NightbenchError):
    """There is no such thing, or the viewer may not see it. The words are the same for both."""


def nearest(given: str, known: Iterable[str]) -> str:
    """The end of a sentence that says `given` is not among `known`."""
    names = list(dict.fromkeys(known))
    alike = [name for name in names if given.casefold() in name.casefold()]
    alike = alike or difflib.get_close_matches(given[:200], names[:_MOST_COMPARED], _MOST_NAMED)
    if not names:
        return "there are none"
    return f"the nearest: {listed(alike)}" if alike else f"choose from {listed(names)}"


def listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) + more


def check_suite(suite: str, known: Sequence[str]) -> None:
    if suite not in known:
        raise UnknownError(f'there is no run of a suite "{suite}" that you may see; {nearest(suite, known)}')


def _rows(scope: Scope, name: str, asked: Paged, **values: object) -> dict[str, Any]:
    values = asked.model_dump() | values
    rows = scope.named_rows(f"listings.{name}", **values)
    # Each row carries the total, so a page beyond the end has to ask for it.
    first = rows or (
        asked.offset and scope.named_rows(f"listings.{name}", **values | {"offset": 0, "limit": 1})
    )
    total = first[0]["total"] if first else 0
    for row in rows:
        del row["total"]
    return {"items": rows, "total": total, "limit": asked.limit, "offset": asked.offset}


def suites(scope: Scope, asked: Paged) -> Listing[SuiteItem]:
    items = [SuiteItem(suite=name) for name in scope.suites[asked.offset :][: asked.limit]]
    return Listing[SuiteItem](items=items, total=len(scope.suites), limit=asked.limit, offset=asked.offset)


def runs(scope: Scope, asked: RunFilter) -> Listing[RunItem]:
    return Listing[RunItem](**_rows(scope, "runs", asked, run_id=None))


def run(scope: Scope, run_id: str) -> RunItem:
    for row in _rows(scope, "runs", RunFilter(), run_id=run_id)["items"]:
        return RunItem(**row)
    known = [each for (each,) in scope.rows("listings.run_ids")]
    raise UnknownError(f'there is no run "{run_id}" that you may see; {nearest(run_id, known)}')


def cases(scope: Scope, of: RunItem, asked: CaseFilter) -> Listing[CaseItem]:
    return Listing[CaseItem](**_rows(scope, "cases", asked, run_id=of.run_id))


def results(scope: Scope, of: RunItem, asked: ResultFilter) -> Listing[ResultItem]:
    return Listing[ResultItem](**_rows(scope, "results", asked, run_id=of.run_id))


def findings(scope: Scope, asked: FindingFilter) -> Listing[FindingItem]:
    page = _rows(scope, "findings", asked, ids=None)
    return Listing[FindingItem](**page | {"items": [_seen_finding(row) for row in page["items"]]})


def findings_by_id(scope: Scope, ids: Sequence[int]) -> list[FindingItem]:
    rows = scope.named_rows(
        "listings.findings", **FindingFilter().model_dump() | {"ids": list(ids), "limit": None}
    )
    return [FindingItem(**_seen_finding({k: v for k, v in row.items() if k != "total"})) for row in rows]


def _seen_finding(row: dict[str, Any]) -> dict[str, Any]:
    """The view counts and sizes all series, also those that a hidden run raised."""
    hidden = row.pop("hidden_series")
    return row | {"series": row["series"] - hidden, "size": None} if hidden else row


def finding(scope: Scope, finding_id: int) -> WholeFinding:
    for found in findings_by_id(scope, [finding_id]):
        parts = scope.named_rows("listings.finding_series", id=finding_id)
        return WholeFinding.model_validate({**dict(found), "finding_series": parts})
    raise UnknownError(f"there is no finding {finding_id} that you may see; `nightbench findings` lists them")


def series(scope: Scope, asked: SeriesFilter) -> Listing[SeriesItem]:
    page, hidden = _rows(scope, "series", asked), set(scope.hidden)
    items = [
        {name: row[name] if name in _OWN else _HIDDEN.get(name) for name in row}
        if row["run_id"] in hidden
        else row
        for row in page["items"]
    ]
    return Listing[SeriesItem](**page | {"items": items})


def points(scope: Scope, series_id: int, asked: Dated) -> Listing[PointItem]:
    """Of any series, whether it is judged or not."""
    page = _rows(scope, "points", asked, id=series_id)
    if not page["total"] and not scope.rows("listings.has_series", id=series_id):
        raise UnknownError(f"there is no series {series_id} that you may see")
    return Listing[PointItem](**page)


def executions(scope: Scope, of: RunItem) -> list[Execution]:
    """Every attempt, with no values."""
    return [Execution(**row) for row in scope.named_rows("listings.executions", run_id=of.run_id)]


def numbers(scope: Scope, of: RunItem) -> dict[int, list[Value]]:
    """By the execution's id, the median of each series that can fail it."""
    found: dict[int, list[Value]] = {}
    for number, *value in scope.rows("listings.numbers", run_id=of.run_id):
        found.setdefault(number, []).append(Value(1, *value))
    return found
