"""What each list may be asked for. A misspelt name or state is refused, since an empty list reads as good news."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nightbench.run.executions import Status

MOST_ITEMS = 1000


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it cannot hold a NUL")
    return text


Name = Annotated[str, Field(max_length=10_000), AfterValidator(_storable)]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Paged(Filter):
    limit: int = Field(100, ge=1, le=MOST_ITEMS)
    offset: Number = 0


class Dated(Paged):
    since: Moment | None = None
    """The first moment that is meant; in UTC unless it names a zone."""
    until: Moment | None = None
    """The first moment that is not."""


class OfCase(Filter):
    target: Name | None = None
    host: Name | None = None
    benchmark: Name | None = None
    case: Name | None = None


class RunFilter(Dated):
    suite: Name | None = None
    status: Literal["running", "passed", "failed"] | None = None
    trigger: Name | None = None
    dag_id: Name | None = None
    dag_run_id: Name | None = None


class FindingFilter(Dated):
    suite: Name | None = None
    state: Literal["open", "recovered", "accepted", "ended"] | None = None
    kind: (
        Literal[
            "regression", "faint", "improvement", "change", "drift", "suspect", "not_reproduced", "outlier"
        ]
        | None
    ) = None


class SeriesFilter(OfCase, Paged):
    suite: Name | None = None
    metric: Name | None = None
    state: Name | None = None
    finding_id: Number | None = None


class CaseFilter(OfCase, Paged):
    status: Status | None = None
    standing: bool | None = None
    """True for the attempts that count."""


class ResultFilter(OfCase, Paged):
    metric: Name | None = None
