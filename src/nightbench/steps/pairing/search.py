"""A bisection: each commit that it tries takes turns with the good one."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import TypeAdapter

from nightbench.presentation.findings import blame_of
from nightbench.presentation.wording import percent, share
from nightbench.run.executions import Outcome, labels_text
from nightbench.run.gates import DEFAULT_MARGIN
from nightbench.run.record import QUESTION_FILE, Run
from nightbench.run.series import Place
from nightbench.steps.further_rounds import NextRound
from nightbench.steps.pairing.cases import PairedCase, SeriesKey, between, paired_cases
from nightbench.steps.pairing.turns import Turns
from nightbench.steps.source import snapshot
from nightbench.suite.identity import metric_name, planned_case_of, site_name
from nightbench.verdict.bisect import BLAME_ERROR, MOST_PAIRS, Levels, State, code_or_machine, next_step
from nightbench.verdict.cause import short
from nightbench.verdict.pairs import GATE_ERROR, fewest_pairs

log = logging.getLogger(__name__)

_BAD_SHARE = 0.4
"""Of the whole slowdown. Under a half, so that the first of two equal steps is bad."""


@dataclass(frozen=True)
class Question:
    commits: Mapping[str, str]
    """Their subjects, from the last good one to the bad one."""
    deadline: float
    finding_id: int | None = None
    """It gives the next five. Without one, the series is that which the bad commit slows most."""
    planned: Place | None = None
    case: str = ""
    metric: str = ""
    labels: str = "{}"
    levels: Levels | None = None
    margin: float = DEFAULT_MARGIN


@dataclass(frozen=True)
class Answer:
    text: str
    commits: tuple[str, ...] = ()
    """The first bad one is among these. Empty when the code is not to blame, or nothing could be measured."""
    blame: str | None = None


QUESTION, ANSWER = TypeAdapter(Question), TypeAdapter(Answer)


@dataclass(frozen=True)
class _Next:
    answer: Answer
    """If nothing more is measured."""
    commit: str = ""
    cases: Mapping[Place, PairedCase] = field(default_factory=dict)
    """Those that need pairs of `commit` and the good one."""
    fewest: int = 0


class Search:
    def __init__(self, run: Run) -> None:
        self._run, self.question = run, QUESTION.validate_json(run.folder.read(QUESTION_FILE))
        self.turns = Turns(run, "bisect", self.question.deadline)
        self._good, *_, self._bad = self._commits = list(self.question.commits)

    def decide(self) -> dict[str, NextRound]:
        outcome = self.turns.outcome()
        step = self._next(outcome)
        further = self.turns.next_rounds(outcome, step.cases, self._good, step.commit, step.fewest)
        if further:
            log.info("Measuring %s in turn with %s", short(step.commit), short(self._good))
            for commit in (self._good, step.commit):
                snapshot(self._run, commit)
        return further

    def answer(self, outcome: Outcome) -> Answer:
        step = self._next(outcome)
        stopped = f"; {self.turns.why_stopped(outcome)}" if step.cases else ""
        return replace(step.answer, text=step.answer.text + stopped)

    def _next(self, outcome: Outcome) -> _Next:
        """The ends come first: the machine may have been the cause all along."""
        question, cases = self.question, paired_cases(outcome.executions)
        if not question.planned or not question.levels:
            return self._of_any_series(cases)
        place, key = question.planned, (question.case, question.metric, question.labels)
        case = cases.get(place) or PairedCase()
        ends = between(case.executions, self._good, self._bad)
        if broken := ends.never_measured():
            why = broken.reason or "it gave no value"
            return _Next(
                Answer(
                    f"Bisecting found nothing: commit {short(broken.revision or '')} could not be measured: {why}"
                )
            )
        blame = code_or_machine(partial(ends.judged, key), question.levels)
        if blame.is_code:
            step = self._narrowed(place, case, key, blame.paired.size)
            return replace(step, answer=replace(step.answer, blame=blame.cause))
        said = f". {blame_of(blame, self._good, self._bad).text}" if ends.pairs else ""
        more = {place: ends} if blame.cause == "undecided" and ends.planned < MOST_PAIRS else {}
        answer = Answer(f"Bisecting found no commit{said}", blame=blame.cause)
        return _Next(answer, self._bad, more, fewest_pairs(BLAME_ERROR))

    def _of_any_series(self, cases: Mapping[Place, PairedCase]) -> _Next:
        ends = [
            e for case in cases.values() for e in between(case.executions, self._good, self._bad).executions
        ]
        verdicts = self.turns.verdicts(ends, self.question.margin)
        series = verdicts.series()
        if worst := next((each for each in series if each.verdict == "slower"), None):
            place = (worst.target, worst.host, planned_case_of(worst.case) or worst.case)
            key = (worst.case, worst.metric or "", labels_text(worst.labels))
            step = self._narrowed(place, cases[place], key, worst.size)
            size = "" if worst.size is None else f", {percent(worst.size)} between the ends"
            named = f"{metric_name(*key[1:])} of {worst.case} on {site_name(worst.target, worst.host)}{size}"
            return replace(step, answer=replace(step.answer, text=f"{step.answer.text} ({named})"))
        open_ = next((each for each in series if each.verdict not in ("same", "faster")), None)
        if not series:
            said = "every case was skipped"
        elif open_:
            said = f"{open_.case} is {open_.verdict} at {short(self._bad)}" + (
                f": {open_.note}" if open_.note else ""
            )
        else:
            said = (
                f"{short(self._bad)} is nowhere {share(self.question.margin)} slower than {short(self._good)}"
            )
        return _Next(
            Answer(f"Bisecting found no commit: {said}"), self._bad, verdicts.unsettled(), verdicts.fewest
        )

    def _narrowed(self, place: Place, case: PairedCase, key: SeriesKey, size: float | None) -> _Next:
        margin = _BAD_SHARE * abs(size) if size else DEFAULT_MARGIN

        def state_of(commit: str) -> State | None:
            pairs = between(case.executions, self._good, commit)
            verdict = pairs.judged(key, margin, GATE_ERROR).verdict
            if verdict != "undecided":
                return "bad" if verdict == "slower" else "good"
            return "unusable" if pairs.never_measured() or pairs.planned >= MOST_PAIRS else None

        step = next_step(self._commits, state_of)
        tried = [between(case.executions, self._good, each) for each in step.suspects[:-1]]
        answer = Answer(self._named(step.suspects, tried), step.suspects)
        if step.measure is None:
            return _Next(answer)
        more = {place: between(case.executions, self._good, step.measure)}
        return _Next(answer, step.measure, more, fewest_pairs(GATE_ERROR))

    def _named(self, suspects: tuple[str, ...], tried: Sequence[PairedCase]) -> str:
        if len(suspects) == 1:
            subject = self.question.commits[suspects[0]][:200]
            return f"The first bad commit is {short(suspects[0])}" + (f": {subject}" if subject else "")
        text = f"The first bad commit is one of the {len(suspects)} from {short(suspects[0])} to {short(suspects[-1])}"
        broken = sum(bool(each.never_measured()) for each in tried)
        unclear = sum(each.planned >= MOST_PAIRS for each in tried)
        text += f"; {unclear} of them gave no verdict in {MOST_PAIRS} pairs" if unclear else ""
        return text + (f"; {broken} of them did not build or run" if broken else "")
