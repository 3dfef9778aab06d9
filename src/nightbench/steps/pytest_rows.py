"""One planned pytest case becomes a row for each test, from the events that the plugin wrote."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from nightbench.agent.reasons import Reason
from nightbench.errors import ReadError
from nightbench.readers import Measurement
from nightbench.run.executions import SAMPLES_FILE, Execution, Phase, Status, Value, storable
from nightbench.steps import values
from nightbench.steps.outputs import Outputs
from nightbench.steps.reported import Duration, Reported, ReportedRepeat, ReportedValue, UnixTime
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.identity import slug
from nightbench.telemetry.samples import Samples

_WORST_FIRST = ("broken", "failed", "skipped", "passed")
_CODES = {
    "broken": Reason.TEST_ERROR,
    "failed": Reason.ASSERTION,
    "skipped": Reason.TEST_SKIPPED,
    "passed": None,
}


class _Event(BaseModel):
    """A test is `collected`, then `running`, then has a status."""

    test: str
    state: Literal["collected", "running", "passed", "failed", "broken", "skipped"]
    at: UnixTime
    duration_s: Duration = 0
    reason: str | None = None
    log: str = ""
    values: list[ReportedValue] = []


@dataclass
class _Test:
    runs: list[tuple[int, _Event]] = field(default_factory=list)

    def worst(self) -> _Event:
        """One that never ended counts as broken."""
        return min(
            (event for _, event in self.runs),
            key=lambda e: _WORST_FIRST.index(e.state) if e.state in _CODES else -1,
        )


def expand_tests(
    planned: Execution,
    report: Reported,
    outputs: Outputs,
    spec: Benchmark,
    samples: Samples,
    clock_mhz: float | None,
    offset_s: float,
) -> list[Execution]:
    tests: dict[str, _Test] = {}
    for repeat in report.repeats:
        for name, event in {event.test: event for event in _events(outputs, repeat)}.items():
            event.at -= offset_s
            tests.setdefault(storable(name), _Test()).runs.append((repeat.number, event))
    rows = [_row(planned, name, test, outputs, spec, samples, clock_mhz) for name, test in tests.items()]
    if not rows and (planned.status == "passed" or any(repeat.exit_code == 5 for repeat in report.repeats)):
        return [
            replace(
                planned,
                status="broken",
                reason_code=Reason.NO_TESTS,
                reason="pytest collected no test; check path and markers",
            )
        ]
    # A crash outside any test would otherwise go unnoticed.
    blamed = any(test.worst().state == "running" for test in tests.values())
    return rows if planned.status == "passed" or blamed else [planned, *rows]


def _events(outputs: Outputs, repeat: ReportedRepeat) -> Iterator[_Event]:
    try:
        lines = outputs.read(outputs.results_name(repeat) or "", repeat).splitlines()
    except ReadError:
        return
    for line in lines:
        try:
            yield _Event.model_validate_json(line)
        except ValidationError:
            continue  # the line that was being written when it crashed


def _verdict(planned: Execution, event: _Event) -> tuple[Status, str | None, str | None]:
    if event.state == "collected":
        return (
            "broken",
            planned.reason_code or Reason.TEST_ERROR,
            f"not reached: {planned.reason or 'pytest stopped early'}",
        )
    if event.state == "running":
        return (
            "broken",
            planned.reason_code or Reason.TEST_ERROR,
            f"during this test, {planned.reason or 'pytest ended'}",
        )
    return (
        event.state,
        _CODES[event.state],
        storable(event.reason or event.state) if event.state != "passed" else None,
    )


def _row(
    planned: Execution,
    name: str,
    test: _Test,
    outputs: Outputs,
    spec: Benchmark,
    samples: Samples,
    clock_mhz: float | None,
) -> Execution:
    worst, folder = test.worst(), f"{planned.folder}/tests/{slug(name)}"
    status, code, reason = _verdict(planned, worst)
    ran = [(number, event) for number, event in test.runs if event.state != "collected"]
    repeats = [
        ReportedRepeat(name=f"repeat-{n}", number=n, started_at=e.at, wall_s=e.duration_s) for n, e in ran
    ]
    files = {"output.log": worst.log.encode(errors="replace")} if worst.log else {}
    found: list[Value] = []
    telemetry = None
    if repeats and samples:
        own = samples.between(repeats[0].started_at, repeats[-1].started_at + repeats[-1].wall_s)
        files[SAMPLES_FILE], telemetry = own.to_bytes(), values.summary_of(own, repeats, clock_mhz)
    for repeat, (_, event) in zip(repeats, ran, strict=True) if status in ("passed", "failed") else ():
        given = {
            v.metric: Measurement(v.metric, v.value, {}, v.unit, v.better, v.headline) for v in event.values
        }
        summary = values.summary_of(samples, [repeat], clock_mhz) if samples else None
        found += values.as_values(
            values.with_built_ins(list(given.values()), repeat, summary, spec), repeat.number, spec
        )
    outputs.run_folder.write_all({f"{folder}/{file}": content for file, content in files.items()})
    return replace(
        planned,
        case=f"{planned.case}::{name}",
        planned_case=planned.case,
        status=status,
        reason_code=code,
        reason=reason,
        started_at=datetime.fromtimestamp(repeats[0].started_at, UTC) if repeats else None,
        ended_at=datetime.fromtimestamp(repeats[-1].started_at + repeats[-1].wall_s, UTC)
        if repeats
        else None,
        duration_s=sum(repeat.wall_s for repeat in repeats) if worst.state in _CODES else None,
        values=tuple(found),
        trended=status == "passed",
        telemetry=telemetry,
        phases=tuple(Phase(repeat.name, repeat.started_at, repeat.wall_s) for repeat in repeats),
        folder=folder,
        files={file: len(content) for file, content in files.items()},
    )
