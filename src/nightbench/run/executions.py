"""What a run found: one record for each execution, with its values."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AwareDatetime, Field, PlainSerializer, SkipValidation, TypeAdapter

from nightbench.run.configurations import Changes, Digests, changes_in, listed_from
from nightbench.run.folder import RunFolder
from nightbench.run.gates import Side
from nightbench.run.series import Identity, Place, Series
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE, declaration
from nightbench.tabular.units import Better
from nightbench.telemetry.records import Summary

Status = Literal["passed", "failed", "broken", "skipped"]
Purpose = Literal["measure", "confirm", "control", "bisect", "gate"]
Count = Annotated[int, Field(ge=1, lt=2**31)]
Finite = Annotated[float, Field(allow_inf_nan=False)]

OUTCOME_FILE = "executions.json.gz"
SAMPLES_FILE = "telemetry.csv.gz"
# Says that a run's samples are gone.
PRUNED_FILE = "samples-pruned.json"


class Value(NamedTuple):
    repeat: int
    metric: str
    labels: str
    """A JSON object with sorted keys, as `labels_text` makes it."""
    value: float
    unit: str | None = None
    better: Better = None
    judged: bool = False
    """Whether it can fail its case: it is declared, or else the reader's headline."""
    series: SkipValidation[Series | None] = None
    """Where it is stored, if a database, an export or a suite has said. A run folder does not keep this."""

    @classmethod
    def of(cls, series: Series, repeat: int, value: float) -> "Value":
        name = series.identity
        return cls(repeat, name.metric, name.labels, value, series.unit, series.better, series.judged, series)


@dataclass(frozen=True)
class Phase:
    """A hook, warm-up or repeat: `setup`, `warmup-1`, `repeat-2`. Its files start with its name."""

    name: str
    started_at: float
    """Unix time, on nightbench's clock."""
    wall_s: float
    exit_code: int | None = None


@dataclass(frozen=True, slots=True)
class Execution:
    target: str
    host: str
    benchmark: str
    case: str
    status: Status
    attempt: Count = 1
    purpose: Purpose = "measure"
    revision: str | None = None
    side: Side | None = None
    pair: Count | None = None
    """With `side`, for one of two executions of its case that ran back to back."""
    reason_code: str | None = None
    reason: str | None = None
    started_at: AwareDatetime | None = None
    ended_at: AwareDatetime | None = None
    queued_s: Finite | None = None
    duration_s: Finite | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    values: Annotated[tuple[Value, ...], PlainSerializer(lambda values: [v[:-1] for v in values])] = ()
    """A broken or skipped execution has none."""
    trended: bool = False
    """Whether its values may enter a trend."""
    quarantined: bool = False
    planned_case: str | None = None
    """For one test of a pytest suite, the case that ran it."""
    node: str | None = None
    hardware: str | None = None
    """A key of `Outcome.hardware`."""
    configuration: Annotated[Digests, Field(exclude=True)] = ()
    """The digests of the parts of its machine's configuration."""
    kind: str | None = None
    """CPU model, GPU model and number of GPUs given. None when the probe failed."""
    gpus: tuple[str, ...] = ()
    """UUIDs of the GPUs that it was given."""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """What was run: `command`, `setup`, a hash of its `files`, `variables` and `env`."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the back end adds, such as a job's id."""
    telemetry: Summary | None = None
    """The summary of its measured repeats."""
    phases: tuple[Phase, ...] = ()
    notes: tuple[str, ...] = ()
    outside_limits: tuple[str, ...] = ()
    """The metrics that fail it."""
    folder: str | None = None
    """Its own folder, inside the run's."""
    files: Mapping[str, int] = field(default_factory=dict)
    """Names below `folder`, and their sizes."""
    snapshot: Count = 1
    """The run's snapshot that it was measured under. The database does not keep this."""
    superseded: bool = False
    """Known not to stand with no later attempt at hand: the suite has lost its case, or an export has only some."""
    id: Annotated[int, Field(exclude=True)] = 0
    """With `run_id`, known when it was read from the database."""
    run_id: Annotated[str, Field(exclude=True)] = ""

    @property
    def place(self) -> Place:
        """What all attempts of one case on one host share."""
        return self.target, self.host, self.case

    @property
    def planned_place(self) -> Place:
        """One test of a pytest suite can only be measured with the others."""
        return self.target, self.host, self.planned_case or self.case

    @property
    def key(self) -> tuple[str, str, str, int]:
        """No other execution of its run has the same."""
        return self.target, self.host, self.case, self.attempt

    def with_status(
        self, status: Status, reason_code: str | None, reason: str | None, **changes: Any
    ) -> "Execution":
        return replace(
            self, status=status, reason_code=reason_code, reason=reason and storable(reason), **changes
        )

    def without_build_s(self) -> float:
        building_s = sum(
            phase.wall_s for phase in self.phases if phase.name in ("build", "pull", "service pull")
        )
        return max(0.0, (self.duration_s or 0) - building_s)

    def series_of(self, value: Value, spec: Benchmark | None = None) -> Series:
        if value.series:
            return value.series
        declared = declaration(spec.metrics, value.metric) if spec else None
        names = (self.target, self.host, self.benchmark, self.case, value.metric, value.labels)
        identity = Identity(*names, spec.history if spec else 1)
        min_change = declared.min_change if declared else DEFAULT_MIN_CHANGE
        return Series(
            identity, self.kind or "", self.params, value.unit, value.better, value.judged, min_change
        )

    def by_series(self) -> dict[tuple[str, str], list[Value]]:
        """The repeats of each metric and label set."""
        grouped: dict[tuple[str, str], list[Value]] = {}
        for value in self.values:
            grouped.setdefault((value.metric, value.labels), []).append(value)
        return grouped

    def judged_series(self) -> dict[tuple[str, str], list[Value]]:
        """Those of `by_series` that can fail the case."""
        return {key: values for key, values in self.by_series().items() if values[0].judged}


@dataclass(frozen=True)
class Machine:
    target: str
    host: str
    node: str | None
    facts: Mapping[str, Any]
    """As the agent's probe gives them, with the suite's `versions`."""


@dataclass(frozen=True)
class Outcome:
    # Python 3.11's asyncio.run takes the repr of its result, which for 1,000 cases is a tenth of a second.
    executions: tuple[Execution, ...] = field(default=(), repr=False)
    hardware: Mapping[str, Machine] = field(default_factory=dict)

    def standing(self) -> list[Execution]:
        """The latest `measure` attempt of every case, which is the one that counts."""
        measured = [each for each in self.executions if each.purpose == "measure"]
        latest: dict[Place, int] = {}
        for each in measured:
            latest[each.planned_place] = max(each.attempt, latest.get(each.planned_place, 0))
        return [e for e in measured if e.attempt == latest[e.planned_place] and not e.superseded]

    def counts(self) -> dict[str, int]:
        statuses = [each.status for each in self.standing()]
        return {status: statuses.count(status) for status in ("passed", "failed", "broken", "skipped")}

    def problems(self) -> list[Execution]:
        """The cases that fail the run."""
        return [
            each for each in self.standing() if each.status in ("failed", "broken") and not each.quarantined
        ]

    def passed(self) -> bool:
        return not self.problems() and any(each.values for each in self.standing())

    def headline(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts().items() if count)
        measured = self.problems() or self.passed()
        return counts if measured else f"nothing was measured ({counts or 'no cases'})"


def labels_text(labels: Mapping[str, str]) -> str:
    return (
        json.dumps({storable(k): storable(v) for k, v in labels.items()}, sort_keys=True, ensure_ascii=False)
        if labels
        else "{}"
    )


def storable(text: str) -> str:
    """Postgres holds neither NUL nor half a surrogate pair."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def median(repeats: Iterable[Value | float]) -> float:
    """What stands for an execution's repeats: in a trend, against a limit and on a page."""
    ordered = sorted(each.value if isinstance(each, Value) else each for each in repeats)
    low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    return low if low == high else low / 2 + high / 2  # their sum may overflow


@dataclass(frozen=True)
class _StoredOutcome(Outcome):
    configurations: Changes = ()


@cache
def _adapter() -> TypeAdapter[_StoredOutcome]:
    return TypeAdapter(_StoredOutcome)


def read_outcome(folder: RunFolder) -> Outcome | None:
    """None until `aggregate` has run."""
    try:
        stored = _adapter().validate_json(gzip.decompress(folder.read(OUTCOME_FILE)))
    except FileNotFoundError:
        return None
    both = zip(stored.executions, listed_from(stored.configurations, len(stored.executions)), strict=True)
    return Outcome(
        tuple(replace(e, configuration=digests) if digests else e for e, digests in both), stored.hardware
    )


def outcome_bytes(outcome: Outcome) -> bytes:
    changes = changes_in([each.configuration for each in outcome.executions])
    stored = _StoredOutcome(outcome.executions, outcome.hardware, changes)
    return gzip.compress(_adapter().dump_json(stored), compresslevel=3, mtime=0)
