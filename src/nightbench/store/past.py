"""A run as it is exported and imported. The fields follow the columns in `queries/history.sql`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AwareDatetime, Field

from nightbench.run.executions import Purpose, Status

Count = Annotated[int, Field(ge=1, lt=2**31)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
_NONE: Mapping[str, Any] = {}


class Renamed(NamedTuple):
    """What a series is called now, when its case had other names in the run."""

    target: str
    benchmark: str
    case: str
    params: Mapping[str, str]


class PastResult(NamedTuple):
    metric: str
    value: Finite
    repeat: Count = 1
    labels: str = "{}"
    unit: str | None = None
    better: Literal["higher", "lower"] | None = None
    kind: str = ""
    judged: bool = True
    min_change: Finite = 0.01
    history: Count = 1
    renamed: Renamed | None = None


class PastCase(NamedTuple):
    target: str
    host: str
    benchmark: str
    case: str
    attempt: Count = 1
    purpose: Purpose = "measure"
    revision: str | None = None
    status: Status = "passed"
    reason_code: str | None = None
    reason: str | None = None
    started_at: AwareDatetime | None = None
    ended_at: AwareDatetime | None = None
    queued_s: Finite | None = None
    duration_s: Finite | None = None
    standing: bool = True
    trended: bool = True
    quarantined: bool = False
    params: Mapping[str, str] = _NONE
    node: str | None = None
    hardware: str | None = None
    inputs: Mapping[str, Any] = _NONE
    details: Mapping[str, Any] = _NONE
    folder: str | None = None
    telemetry: Mapping[str, Any] | None = None
    results: Sequence[PastResult] = ()


class PastMachine(NamedTuple):
    key: str
    target: str
    host: str
    node: str | None
    facts: Mapping[str, Any]


class PastRun(NamedTuple):
    run_id: str
    suite: str
    started_at: AwareDatetime
    ended_at: AwareDatetime | None = None
    status: Literal["running", "passed", "failed"] = "passed"
    trigger: str = "import"
    dag_id: str | None = None
    dag_run_id: str | None = None
    build_number: Count | None = None
    build: str | None = None
    note: str | None = None
    revision: str | None = None
    params: Mapping[str, Any] = _NONE
    baseline: bool = True
    whole_suite: bool = True
    schedule: str | None = None
    timezone: str | None = None
    folder: str | None = None
    hardware: Sequence[PastMachine] = ()
    cases: Sequence[PastCase] = ()

    def concluded(self) -> "PastRun":
        """With the status and end that its cases imply."""
        standing = [case for case in self.cases if case.standing]
        bad = any(case.status in ("failed", "broken") and not case.quarantined for case in standing)
        ends = [end for case in self.cases if (end := case.ended_at or case.started_at)]
        return self._replace(
            status="failed" if bad or not any(case.results for case in standing) else "passed",
            ended_at=max([self.started_at, *ends]),
        )
