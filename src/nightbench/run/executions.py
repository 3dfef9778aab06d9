"""What a run found: one record for each execution, with its values."""

import gzip
import json
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from nightbench.run.folder import RunFolder

Status = Literal["passed", "failed", "broken", "skipped"]
Purpose = Literal["measure", "confirm", "control", "bisect"]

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
    better: Literal["higher", "lower"] | None = None
    judged: bool = False
    """Whether it can fail its case: it is declared, or else the reader's headline."""


@dataclass(frozen=True)
class Phase:
    """A hook, warm-up or repeat: `setup`, `warmup-1`, `repeat-2`. Its files start with its name."""

    name: str
    started_at: float
    """Unix time, on nightbench's clock."""
    wall_s: float
    exit_code: int | None = None


@dataclass(frozen=True)
class Execution:
    target: str
    host: str
    benchmark: str
    case: str
    status: Status
    attempt: int = 1
    purpose: Purpose = "measure"
    revision: str | None = None
    reason_code: str | None = None
    reason: str | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    queued_s: float | None = None
    duration_s: float | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    values: tuple[Value, ...] = ()
    """A broken or skipped execution has none."""
    trended: bool = False
    """Whether its values may enter a trend."""
    quarantined: bool = False
    planned_case: str | None = None
    """For one test of a pytest suite, the case that ran it."""
    node: str | None = None
    hardware: str | None = None
    """A key of `Outcome.hardware`."""
    kind: str | None = None
    """CPU model, GPU model and number of GPUs given. None when the probe failed."""
    gpus: tuple[str, ...] = ()
    """UUIDs of the GPUs that it was given."""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """What was run: `command`, `setup`, a hash of its `files`, `variables` and `env`."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the back end adds, such as a job's id."""
    telemetry: Mapping[str, Any] | None = None
    """The summary of its measured repeats."""
    phases: tuple[Phase, ...] = ()
    notes: tuple[str, ...] = ()
    folder: str | None = None
    """Its own folder, inside the run's."""
    files: Mapping[str, int] = field(default_factory=dict)
    """Names below `folder`, and their sizes."""

    @property
    def place(self) -> tuple[str, str, str]:
        """What all attempts of one case on one host share."""
        return self.target, self.host, self.case

    def by_series(self) -> dict[tuple[str, str], list[Value]]:
        """The repeats of each metric and label set."""
        grouped: dict[tuple[str, str], list[Value]] = {}
        for value in self.values:
            grouped.setdefault((value.metric, value.labels), []).append(value)
        return grouped


@dataclass(frozen=True)
class Machine:
    target: str
    host: str
    node: str | None
    facts: Mapping[str, Any]
    """As the agent's probe gives them, with the suite's `versions`."""


@dataclass(frozen=True)
class Outcome:
    executions: tuple[Execution, ...]
    hardware: Mapping[str, Machine] = field(default_factory=dict)

    def standing(self) -> list[Execution]:
        """The latest `measure` attempt of every case, which is the one that counts."""
        measured = [each for each in self.executions if each.purpose == "measure"]
        latest: dict[tuple[str, str, str], int] = {}
        for each in measured:
            planned = (each.target, each.host, each.planned_case or each.case)
            latest[planned] = max(each.attempt, latest.get(planned, 0))
        return [e for e in measured if e.attempt == latest[e.target, e.host, e.planned_case or e.case]]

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


def median(values: Iterable[Value]) -> float:
    return statistics.median(value.value for value in values)


@cache
def _adapter() -> TypeAdapter[Outcome]:
    return TypeAdapter(Outcome)


def read_outcome(folder: RunFolder) -> Outcome | None:
    """None until `aggregate` has run."""
    try:
        return _adapter().validate_json(gzip.decompress(folder.read(OUTCOME_FILE)))
    except FileNotFoundError:
        return None


def outcome_bytes(outcome: Outcome) -> bytes:
    return gzip.compress(_adapter().dump_json(outcome), compresslevel=3, mtime=0)
