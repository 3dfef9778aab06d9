"""What `push` sends and what it gets back. A sender on Windows imports this, so it needs nothing of POSIX."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from nightbench.errors import NightbenchError
from nightbench.readers import ReaderOptions
from nightbench.suite.values import Name

MAX_UPLOAD_BYTES = 20_000_000
TOO_LARGE = (
    f"the file is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB, so nothing was stored; "
    "send the results without the log around them, or a file for each case"
)
DEFAULT_TARGET = "pushed"
_CLOCK_SLACK = timedelta(minutes=10)


def _line(text: str) -> str:
    if not 0 < len(text) <= 500 or not text.isprintable():
        raise ValueError("give 1 to 500 printable characters")
    return text


def _past(at: datetime) -> datetime:
    if not datetime(1970, 1, 1, tzinfo=UTC) <= at <= datetime.now(UTC) + _CLOCK_SLACK:
        raise ValueError(f"{at.isoformat()} is not between 1970 and now; check its zone, or leave it out")
    return at.astimezone(UTC)


Line = Annotated[str, AfterValidator(_line)]


class Upload(BaseModel):
    """What the sender says about the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    suite: Name
    format: Annotated[str, AfterValidator(ReaderOptions.known_format)]
    case: Line | None = Field(None, description="A case id, such as gemm[size=4096].")
    target: Name = DEFAULT_TARGET
    host: Line | None = None
    commit: Line | None = None
    build: Line | None = Field(None, description="Tells two measurements with the same bytes apart.")
    time: Annotated[AwareDatetime, AfterValidator(_past)] | None = Field(None, description="Default: now.")
    better: Literal["higher", "lower"] | None = Field(None, description="For metrics with no direction.")


class Receipt(BaseModel):
    """The verdict. Sending again gives that of the stored run."""

    run_id: str
    stored: bool = Field(description="False if it was there already.")
    status: str
    case: str
    reason: str | None = Field(description="Why the case failed.")
    results: int
    states: dict[str, int] = Field(description="How many of the judged series have each verdict.")
    findings: list[str]
    remarks: list[str]


def check_upload_size(size_bytes: int) -> None:
    if size_bytes > MAX_UPLOAD_BYTES:
        raise NightbenchError(TOO_LARGE)
