"""What the latest judgement leaves for later steps. Quick to import, since most nights leave nothing."""

from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from nightbench.run.executions import Execution, Outcome
from nightbench.run.folder import RunFolder

_FILE = "verdicts/agenda.json"
REGRESSION = "regression"

Place = tuple[str, str, str]
"""Target, host and case."""


@dataclass(frozen=True)
class Control:
    """A regressed case, to be measured at the last good commit and at tonight's in turn."""

    place: Place
    good_revision: str
    pairs: int


@dataclass(frozen=True)
class Agenda:
    remeasure: tuple[Place, ...] = ()
    """Planned cases, the most urgent first."""
    controls: tuple[Control, ...] = ()
    bisect: tuple[int, ...] = ()
    """Ids of findings."""
    regressions: tuple[tuple[Place, int, str], ...] = ()
    """The place and attempt of each execution that a regression fails, and the reason."""

    def wants_measuring(self) -> bool:
        return bool(self.remeasure or self.controls)


_AGENDA = TypeAdapter(Agenda)


def read_agenda(folder: RunFolder) -> Agenda:
    return _AGENDA.validate_python(folder.read_json(_FILE) or {})


def write_agenda(folder: RunFolder, agenda: Agenda) -> None:
    folder.write(_FILE, _AGENDA.dump_json(agenda))


def planned_place(execution: Execution) -> Place:
    """One test of a pytest suite can only be measured with the others."""
    return execution.target, execution.host, execution.planned_case or execution.case


def with_regressions(outcome: Outcome, agenda: Agenda) -> Outcome:
    """Fails the agenda's cases and no others. A case that has failed otherwise keeps its reason."""
    reasons = {(place, attempt): reason for place, attempt, reason in agenda.regressions}

    def judged(each: Execution) -> Execution:
        reason = reasons.get((each.place, each.attempt))
        if reason and (each.status == "passed" or each.reason_code == REGRESSION):
            return replace(each, status="failed", reason_code=REGRESSION, reason=reason)
        if each.reason_code == REGRESSION:
            return replace(each, status="passed", reason_code=None, reason=None)
        return each

    return replace(outcome, executions=tuple(map(judged, outcome.executions)))
