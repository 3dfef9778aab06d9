"""What a target says about its executions and hardware, checked before anything relies on it."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.readers import Measurement
from nightbench.run.executions import storable
from nightbench.tabular.units import Better

_MAX_BYTES = 20_000_000
_MOST_PROBE_ERRORS = 8
UnixTime = Annotated[float, Field(gt=0, lt=1e11)]
Duration = Annotated[float, Field(ge=0, lt=1e9)]
Count = Annotated[int, Field(ge=0, lt=2**63)]


class _Checked(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class ReportedPhase(_Checked):
    name: str
    started_at: UnixTime
    wall_s: Duration
    exit_code: int | None = None


class ReportedFile(_Checked):
    pattern: str
    name: str
    bytes: int
    kept: str | None = None


class ReportedValue(_Checked):
    """One that the back end measured itself, such as a pod's time to Ready."""

    metric: str
    value: float
    unit: str | None = None
    better: Better = None
    headline: bool = False

    def measurement(self) -> Measurement:
        return Measurement(self.metric, self.value, {}, self.unit, self.better, self.headline)


class ReportedRepeat(ReportedPhase):
    number: int = Field(ge=1, lt=2**31)
    cut: list[str] = []
    """Its files that were too large to keep whole."""
    windows: list[tuple[UnixTime, UnixTime]] = []
    files: list[ReportedFile] = []
    values: list[ReportedValue] = []

    def spans(self) -> list[tuple[float, float]]:
        return self.windows or [(self.started_at, self.started_at + self.wall_s)]


class ReportedVisit(_Checked):
    """One try of one value in a search. With a `code`, it broke."""

    value: str = Field(pattern=r"^\d{1,12}(\.\d{1,15})?$")
    met: bool
    gap: float | None = None
    repeats: list[int] = []
    code: str | None = None
    reason: str | None = None
    unread: str | None = None
    """Why the agent could not tell."""


class ReportedGpu(_Checked):
    model_config = ConfigDict(extra="allow")

    uuid: str
    model: str | None = None


class Reported(_Checked):
    """`done/N.json`, or for a step that never ended, `started.json` with the round's reason."""

    status: Literal["measured", "failed", "broken", "skipped"]
    code: str | None = None
    reason: str | None = None
    runner: str | None = None
    node: str | None = None
    started_at: UnixTime | None = None
    duration_s: Duration | None = None
    queued_s: Duration | None = None
    gpus: list[ReportedGpu] | None = None
    phases: list[ReportedPhase] = []
    repeats: list[ReportedRepeat] = []
    visits: list[ReportedVisit] = Field([], max_length=100)
    notes: list[str] = []
    service_start_s: Duration | None = None
    details: dict[str, Any] = {}
    configuration: list[str] = Field([], exclude=True)
    """The names of its parts, in its runner's folder."""

    def move_to_our_clock(self, offset_s: float) -> None:
        self.started_at = self.started_at and self.started_at - offset_s
        for phase in (*self.phases, *self.repeats):
            phase.started_at -= offset_s
        for repeat in self.repeats:
            repeat.windows = [(start - offset_s, end - offset_s) for start, end in repeat.windows]


class _Cpu(_Checked):
    model_config = ConfigDict(extra="allow")

    model: str | None = None
    threads: Count | None = None


class _Facts(_Checked):
    model_config = ConfigDict(extra="allow")

    cpu: _Cpu = Field(default_factory=_Cpu)
    memory_bytes: Count | None = None
    os: str | None = None
    kernel: str | None = None
    gpus: list[ReportedGpu] | None = None


def plain(value: Any) -> Any:
    """Without what Postgres cannot hold."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {storable(key): plain(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return [plain(item) for item in value] if isinstance(value, list) else value


def read_object(path: Path) -> Json | None:
    try:
        value = plain(json.loads(path.read_bytes())) if path.stat().st_size <= _MAX_BYTES else None
    except (OSError, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def checked_report(said: Json | None) -> Reported:
    try:
        return Reported.model_validate(said)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = f"the target's record of this case is damaged ({'.'.join(map(str, problem['loc']))}: {problem['msg']})"
        return Reported(status="broken", code=Reason.AGENT_ERROR, reason=reason)


def checked_facts(said: Json | None) -> Json | None:
    try:
        return _Facts.model_validate(plain(said)).model_dump()
    except ValidationError:
        return None


def probe_errors(facts: Mapping[str, Any]) -> list[str]:
    """Facts come from a target, so no shape is taken for granted."""
    errors = facts.get("errors")
    return (
        [f"the GPU probe said: {error}" for error in errors[:_MOST_PROBE_ERRORS]]
        if isinstance(errors, list)
        else []
    )
