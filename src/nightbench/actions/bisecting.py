"""Finds the commit behind a regression, in a run folder of its own."""

import logging
import math
import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from croniter import croniter
from psycopg2.extensions import connection as Connection
from pydantic import TypeAdapter

from nightbench import locations
from nightbench.agent.reasons import Reason
from nightbench.errors import NightbenchError
from nightbench.presentation.findings import blame_of
from nightbench.run import record
from nightbench.run.executions import Execution, Outcome, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.rounds import read_probes, read_rounds, write_probes
from nightbench.run.series import Place
from nightbench.run.tables import write_outcome
from nightbench.steps.credentials import Credentials
from nightbench.steps.evaluate import evaluate
from nightbench.steps.further_rounds import NextRound, drive, reachable
from nightbench.steps.judging.explaining import ordered
from nightbench.steps.judging.judged_run import Values
from nightbench.steps.prepare import claim, find_run
from nightbench.steps.source import Repository, snapshot
from nightbench.store import findings
from nightbench.store.findings import Described
from nightbench.store.runs import lock_suite
from nightbench.suite.model import Settings
from nightbench.verdict.bisect import Levels, code_or_machine, next_step
from nightbench.verdict.causes import short
from nightbench.verdict.scale import finite

log = logging.getLogger(__name__)

_QUESTION_FILE = "question.json"


@dataclass(frozen=True)
class _Question:
    finding_id: int
    planned: Place
    case: str
    metric: str
    labels: str
    levels: Levels
    commits: Mapping[str, str]
    """Their subjects, from the last good one to the bad one."""
    deadline: float


@dataclass(frozen=True)
class Answer:
    text: str
    commits: tuple[str, ...] = ()
    """The first bad one is among these. Empty when the code is not to blame, or nothing could be measured."""
    blame: str | None = None


_QUESTION, _ANSWER = TypeAdapter(_Question), TypeAdapter(Answer)


def bisectable(connection: Connection, finding_id: int) -> Described:
    """Raises `NightbenchError` unless there are commits between the finding's last good run and its first."""
    finding = findings.regression(connection, finding_id)
    if not finding.good_revision or not finding.bad_revision:
        raise NightbenchError(
            f"finding {finding_id} has no commits, since its runs had no source; add source: {{git: ...}} to the suite"
        )
    if finding.good_revision == finding.bad_revision:
        raise NightbenchError(
            f"finding {finding_id} began while the commit stayed {short(finding.good_revision)}, "
            "so there is nothing to bisect; see its causes"
        )
    return finding


def open_bisection(
    connection: Connection, finding_id: int, owner: str, at: datetime, budget_s: float | None, automatic: bool
) -> Run:
    """The same `owner` and `at` always lead to the same bisection. It uses the suite as the finding last saw it."""
    bisections = RunFolder(locations.runs_url()).child(record.BISECTIONS_FOLDER)
    if run := find_run(bisections, owner, at):
        return run
    with connection:
        finding, parts = bisectable(connection, finding_id), findings.parts_of(connection, finding_id)
    night = Run(RunFolder(finding.folder)) if finding.folder else None
    outcome = night and read_outcome(night.folder)
    standing = {each.place: each for each in outcome.standing()} if outcome else {}
    parts.sort(key=lambda part: part.state != "open")
    part = next((part for part in parts if (part.target, part.host, part.case) in standing), None)
    if night is None or part is None:
        raise NightbenchError(
            f"the latest run with finding {finding_id} is gone; run the suite, and try again"
        )
    good, bad = finding.good_revision or "", finding.bad_revision or ""
    # After a rollback the bad commit is an ancestor of the good one, and git lists nothing between them.
    commits = {good: "", **(Repository.of(night).commits(good, bad) or {bad: ""})}
    settings = night.suite.settings
    deadline = min(
        time.time() + (budget_s or settings.bisect.budget), _next_night(settings) if automatic else math.inf
    )
    planned, levels = (
        standing[part.target, part.host, part.case].planned_place,
        Levels(part.before, part.after, part.noise or 0),
    )
    question = _Question(finding_id, planned, part.case, part.metric, part.labels, levels, commits, deadline)
    info = replace(
        night.info, owner=owner, started_at=datetime.now(UTC), trigger="manual", baseline=False, revision=bad
    )
    folder = claim(bisections, info, at)
    names = {f"snapshot/{name}" for name in night.folder.names("snapshot") if name != "sources"}
    folder.write_all({name: night.folder.read(name) for name in names - {record.MANIFEST_FILE}})
    write_probes(folder, part.target, read_probes(night.folder, part.target))
    folder.write(_QUESTION_FILE, _QUESTION.dump_json(question, indent=1))
    folder.write(record.MANIFEST_FILE, night.folder.read(record.MANIFEST_FILE))
    log.info("Bisecting %d commits for finding %d, in %s", len(commits) - 1, finding_id, folder.url)
    return Run(folder)


def _next_night(settings: Settings) -> float:
    now = datetime.now(ZoneInfo(settings.timezone))
    return float(croniter(settings.schedule, now).get_next(float)) if settings.schedule else math.inf


async def bisect(run: Run, credentials: Credentials, patience_s: float | None = None) -> dict[str, int]:
    """Returns the round to wait for before calling again, or nothing once there is an answer."""
    if run.folder.exists(record.ANSWER_FILE):
        return {}
    return await drive(run, credentials, "bisect", _Search(run).decide, patience_s)


def record_answer(run: Run, connection: Connection) -> Answer:
    """One that names no commit never replaces one that does."""
    answer = _ANSWER.validate_json(run.folder.read(record.ANSWER_FILE))
    number = _QUESTION.validate_json(run.folder.read(_QUESTION_FILE)).finding_id
    with connection:
        lock_suite(connection, run.info.suite)
        finding = findings.regression(connection, number)
        if answer.commits or not (finding.bisection or {}).get("commits"):
            blame = (
                finding.blame
                if finding.blame in ("code", "both", "machine") and not answer.commits
                else answer.blame or finding.blame
            )
            bisection = {"commits": list(answer.commits), "text": answer.text, "folder": run.folder.url}
            findings.record_bisection(
                connection, number, bisection, ordered(finding.causes, blame, answer.text), blame
            )
    return answer


class _Search:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._question = _QUESTION.validate_json(run.folder.read(_QUESTION_FILE))
        self._commits = list(self._question.commits)

    def decide(self) -> dict[str, NextRound]:
        question, (target, host, case) = self._question, self._question.planned
        executions = self._executions(target)
        commits, answer = self._next(executions)
        wanted = reachable(self._run, target).get((host, case))
        if commits and wanted and time.time() < question.deadline:
            log.info("Measuring %s", ", ".join(map(short, commits)))
            for commit in commits:
                snapshot(self._run, commit)
            steps = [replace(wanted, purpose="bisect", revision=commit) for commit in commits]
            return {target: NextRound(steps, question.deadline)}
        if commits:
            answer = replace(
                answer, text=f"{answer.text}; {'its time ran out' if wanted else 'the host was lost'}"
            )
        self._run.folder.write(record.ANSWER_FILE, _ANSWER.dump_json(answer, indent=1))
        return {}

    def _executions(self, target: str) -> list[Execution]:
        outcome = evaluate(self._run, target) if read_rounds(self._run.folder, target) else Outcome(())
        own = [each for each in outcome.executions if each.purpose == "bisect"]
        write_outcome(self._run, replace(outcome, executions=tuple(own)))
        # One that was cut short says nothing about its commit.
        return [each for each in own if each.reason_code not in (Reason.DEADLINE, Reason.CANCELLED)]

    def _next(self, executions: list[Execution]) -> tuple[list[str], Answer]:
        """What to measure next, and the answer if nothing more is."""
        question, values, (good, *_, bad) = self._question, Values(), self._commits
        by_commit: dict[str, list[Execution]] = {}
        for each in executions:
            by_commit.setdefault(each.revision or "", []).append(each)
        measured = {
            commit: values.medians(found, question.case, question.metric, question.labels)
            for commit, found in by_commit.items()
        }
        for end in (end for end in (good, bad) if end in measured and not finite(measured[end])):
            why = by_commit[end][-1].reason or "it gave no value"
            return [], Answer(f"Bisecting found nothing: commit {short(end)} could not be measured: {why}")
        # The ends come first: the machine may have changed since the night, or been the cause all along.
        old, new = measured.get(good, []), measured.get(bad, [])
        blame = code_or_machine(old, new, question.levels)
        if blame.cause not in ("code", "both"):
            text = f". {blame_of(blame, good, bad).text}" if old and new else ""
            again = [good, bad] * (1 if old else 2) if blame.remeasure else []
            return again, Answer(f"Bisecting found no commit{text}", blame=blame.cause)
        levels = Levels(statistics.median(finite(old)), statistics.median(finite(new)), question.levels.noise)
        step = next_step(self._commits, measured, levels)
        unusable = [commit for commit in step.suspects if commit in measured and not finite(measured[commit])]
        return [step.measure] if step.measure else [], Answer(
            self._named(step.suspects, unusable), step.suspects, blame.cause
        )

    def _named(self, suspects: tuple[str, ...], unusable: list[str]) -> str:
        if len(suspects) == 1:
            subject = self._question.commits[suspects[0]][:200]
            return f"The first bad commit is {short(suspects[0])}" + (f": {subject}" if subject else "")
        text = f"The first bad commit is one of the {len(suspects)} from {short(suspects[0])} to {short(suspects[-1])}"
        return text + (f"; {len(unusable)} of them did not build or run" if unusable else "")
