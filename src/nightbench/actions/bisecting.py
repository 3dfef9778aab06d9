"""Finds the commit behind a regression, in a run folder of its own."""

import logging
import math
import time
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from croniter import croniter
from psycopg2.extensions import connection as Connection

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run import record
from nightbench.run.executions import read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run
from nightbench.run.rounds import read_probes, write_probes
from nightbench.steps.credentials import Credentials
from nightbench.steps.further_rounds import drive
from nightbench.steps.judging.explaining import ordered
from nightbench.steps.pairing.search import ANSWER, QUESTION, Answer, Question, Search
from nightbench.steps.prepare import claim, find_run
from nightbench.steps.source import Repository
from nightbench.steps.watch import Tell, log_progress
from nightbench.store import findings
from nightbench.store.findings import Described
from nightbench.store.runs import lock_suite
from nightbench.suite.model import Settings
from nightbench.verdict.bisect import Levels
from nightbench.verdict.cause import short

log = logging.getLogger(__name__)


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
    night = night.as_of(standing[part.target, part.host, part.case].snapshot)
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
    question = Question(commits, deadline, finding_id, planned, part.case, part.metric, part.labels, levels)
    info = replace(
        night.info, owner=owner, started_at=datetime.now(UTC), trigger="manual", baseline=False, revision=bad
    )
    folder = claim(bisections, replace(info, snapshot=1), at)
    names = [name for name in record.SNAPSHOT_FILES if night.folder.exists(night.file(name))]
    folder.write_all({name: night.folder.read(night.file(name)) for name in names})
    write_probes(folder, part.target, read_probes(night.folder, part.target))
    folder.write(record.QUESTION_FILE, QUESTION.dump_json(question, indent=1))
    folder.write(record.MANIFEST_FILE, night.folder.read(night.file(record.MANIFEST_FILE)))
    log.info("Bisecting %d commits for finding %d, in %s", len(commits) - 1, finding_id, folder.url)
    return Run(folder)


def _next_night(settings: Settings) -> float:
    now = datetime.now(ZoneInfo(settings.timezone))
    return float(croniter(settings.schedule, now).get_next(float)) if settings.schedule else math.inf


def ask_between(run: Run, good: str, margin: float, budget_s: float | None) -> None:
    """Makes a run that was prepared at the bad commit a bisection, of whichever series that has made slower."""
    repository, bad = Repository.of(run), run.info.revision or ""
    first = repository.resolve(good)
    if not (commits := repository.commits(first, bad)):
        raise NightbenchError(
            f"{short(bad)} has no commit that {good} lacks; give an earlier commit as good, and a later one as bad"
        )
    if (fork := repository.resolve(f"{next(iter(commits))}^")) != first:
        log.warning(
            "%s is not on the way to %s, so it begins at %s, where they part.", good, short(bad), short(fork)
        )
    deadline = time.time() + (budget_s or run.suite.settings.bisect.budget)
    question = Question({fork: "", **commits}, deadline, margin=margin)
    run.folder.write(record.QUESTION_FILE, QUESTION.dump_json(question, indent=1))


async def bisect(
    run: Run, credentials: Credentials, patience_s: float | None = None, tell: Tell = log_progress
) -> dict[str, int]:
    """Returns the round to wait for before calling again, or nothing once there is an answer."""
    if run.folder.exists(record.ANSWER_FILE):
        return {}
    search = Search(run)
    await search.turns.probe(credentials)
    if waiting := await drive(run, credentials, "bisect", search.decide, patience_s, tell):
        return waiting
    await conclude(run, credentials, search)
    return {}


async def conclude(run: Run, credentials: Credentials, search: Search | None = None) -> None:
    """Stops whatever still runs, and writes the answer that the pairs so far give."""
    search = search or Search(run)
    answer = search.answer(await search.turns.end(credentials))
    run.folder.write(record.ANSWER_FILE, ANSWER.dump_json(answer, indent=1))


def read_answer(run: Run) -> Answer:
    return ANSWER.validate_json(run.folder.read(record.ANSWER_FILE))


def record_answer(run: Run, connection: Connection) -> Answer:
    """One that names no commit never replaces one that does."""
    answer, number = read_answer(run), Search(run).question.finding_id
    assert number is not None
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
