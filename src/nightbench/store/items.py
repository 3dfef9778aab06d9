"""Rows of the public views, as the API and `--json` give them."""

import math
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

T = TypeVar("T")


class Item(BaseModel):
    # A column that a later version adds to a view comes through.
    model_config = ConfigDict(frozen=True, extra="allow", use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _fit_for_json(cls, row: Any) -> Any:
        return {name: _plain(value) for name, value in row.items()} if isinstance(row, dict) else row


def _plain(value: object) -> object:
    """JSON has no NaN or infinity, and Postgres gives times in the zone of its server."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.astimezone(UTC) if isinstance(value, datetime) else value


class Listing(Item, Generic[T]):
    items: list[T]
    total: int
    """Of all pages."""
    limit: int
    offset: int


class SuiteItem(Item):
    suite: str


class RunItem(Item):
    """A row of nightbench.runs."""

    run_id: str
    suite: str
    dag_id: str | None
    dag_run_id: str | None
    trigger: str
    build: str | None
    build_number: int | None
    note: str | None
    revision: str | None
    params: dict[str, Any]
    baseline: bool
    status: str
    started_at: datetime
    ended_at: datetime | None
    duration_s: float | None
    folder: str | None
    revision_tag: str | None
    forgotten_at: datetime | None


class _OfCase(Item):
    suite: str
    target: str
    host: str
    benchmark: str
    case: str


class _OfExecution(_OfCase):
    run_id: str
    attempt: int
    purpose: str
    revision: str | None
    params: dict[str, Any]
    started_at: datetime | None
    side: str | None
    pair: int | None


class _OfSeries(_OfCase):
    series_id: int
    metric: str
    labels: dict[str, Any]
    unit: str | None
    better: str | None


class CaseItem(_OfExecution):
    """A row of nightbench.cases."""

    status: str
    reason_code: str | None
    reason: str | None
    ended_at: datetime | None
    queued_s: float | None
    duration_s: float | None
    node: str | None
    standing: bool
    execution_id: int | None


class ResultItem(_OfSeries, _OfExecution):
    """A row of nightbench.results."""

    repeat: int
    value: float | None
    trended: bool
    execution_id: int


class PointItem(_OfSeries):
    """A row of nightbench.points."""

    kind: str
    run_id: str
    started_at: datetime
    value: float | None
    low: float | None
    high: float | None
    repeats: int
    baseline: bool
    params: dict[str, Any]


class SeriesItem(_OfSeries):
    """A row of nightbench.series."""

    kind: str
    params: dict[str, Any]
    state: str
    reason: str | None
    run_id: str | None
    started_at: datetime | None
    value: float | None
    level: float | None
    low: float | None
    high: float | None
    change_at: datetime | None
    size: float | None
    size_low: float | None
    size_high: float | None
    confirmation: str | None
    disturbed: bool | None
    sensitivity: float | None
    sensitivity_nights: int | None
    advice: str | None


class FindingItem(Item):
    """A row of nightbench.findings."""

    finding_id: int
    suite: str
    kind: str
    state: str
    title: str
    series: int
    size: float | None
    cause: str | None
    causes: list[dict[str, Any]]
    first_run_id: str
    first_at: datetime
    last_run_id: str
    closed_at: datetime | None
    good_revision: str | None
    bad_revision: str | None
    blame: str | None
    first_bad_commit: str | None
    bisection: dict[str, Any] | None
    note: str | None
    accepted_by: str | None
    accepted_at: datetime | None
    notified_at: datetime | None


class FindingSeriesItem(_OfSeries):
    """A row of nightbench.finding_series."""

    finding_id: int
    kind: str
    state: str
    first_run_id: str
    first_at: datetime
    before: float | None
    after: float | None
    size: float | None
    size_low: float | None
    size_high: float | None
    raised_run_id: str
    closed_run_id: str | None
    closed_at: datetime | None
    began_at: datetime
    returned_at: datetime | None


class WholeFinding(FindingItem):
    finding_series: list[FindingSeriesItem]
    """The largest change first."""
