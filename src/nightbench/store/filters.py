"""What each list may be asked for. A misspelt parameter or state is refused: an empty list reads as good news."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema, model_validator

from nightbench.run.executions import Status
from nightbench.store.pages_series import STATES


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it cannot hold a NUL")
    return text


def _known_state(state: str) -> str:
    if state not in STATES:
        raise ValueError(f"it should be one of {', '.join(STATES)}")
    return state


Name = Annotated[str, Field(max_length=10_000), AfterValidator(_storable)]
SeriesState = Annotated[str, AfterValidator(_known_state), WithJsonSchema({"enum": list(STATES)})]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_choices(cls, given: dict[str, object]) -> dict[str, object]:
        for name in given.keys() - cls.model_fields.keys():
            raise ValueError(f'"{name}" is no parameter here; choose from {", ".join(cls.model_fields)}')
        return given


class Paged(Filter):
    MOST: ClassVar[int] = 1000

    limit: int = Field(100, ge=1, le=MOST)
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
    state: SeriesState | None = None
    finding_id: Number | None = None


class CaseFilter(OfCase, Paged):
    status: Status | None = None
    standing: bool | None = None
    """True for the attempts that count."""


class ResultFilter(OfCase, Paged):
    metric: Name | None = None
