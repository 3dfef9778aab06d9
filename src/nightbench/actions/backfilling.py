"""Measures past commits of a suite's source into its baseline, one run for each."""

import logging
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench import locations
from nightbench.actions.commit_dates import dates_of
from nightbench.agent.reasons import Category, Reason, category_of_code
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import counted
from nightbench.run import pending
from nightbench.run.executions import Execution
from nightbench.run.folder import RunFolder
from nightbench.run.record import Run, RunInfo
from nightbench.steps.aggregate import aggregate
from nightbench.steps.credentials import Credentials
from nightbench.steps.load import load
from nightbench.steps.measure import measure
from nightbench.steps.prepare import PastCommit, Request, prepare
from nightbench.steps.source import Commit, Repository
from nightbench.steps.watch import Tell
from nightbench.store import backfill
from nightbench.suite.cases import Case, Selection, select
from nightbench.suite.identity import site_name
from nightbench.suite.loader import load_suite
from nightbench.verdict.cause import short

log = logging.getLogger(__name__)

# An old commit may well lack the tests, or be too slow for the deadline. Measuring it again would not help.
_OF_THE_COMMIT = (Reason.DEADLINE, Reason.NO_TESTS, Reason.TEST_ERROR, Reason.CRASH_LOOP, Reason.TOO_LARGE)


@dataclass(frozen=True)
class Choice:
    """Exactly one of these says which commits are meant."""

    last: int | None = None
    span: str | None = None
    """`A..B`, as git reads it."""
    tags: str | None = None


class Chosen(NamedTuple):
    commit: PastCommit
    subject: str


class Ended(NamedTuple):
    """What became of one commit."""

    info: RunInfo
    state: Literal["passed", "failed", "unbuilt", "unfinished"]
    """Only the first two are stored."""
    text: str


class Backfill:
    """A run is pending from its start until it is stored or removed, so a backfill that was killed loses none."""

    def __init__(
        self, file: Path, selection: Selection, connection: Connection, credentials: Credentials
    ) -> None:
        self._file, self._selection = file, selection
        self._connection, self._credentials = connection, credentials
        self._suite = select(load_suite(file), selection)
        settings = self._suite.settings
        if settings.source is None:
            raise NightbenchError(
                f"{settings.name} has no commits to measure; add source: {{git: ...}} to it"
            )
        self._repository, self._ref = Repository(settings.source.git, file), settings.source.ref
        self._names = [settings.name, *settings.was]

    def claim(self) -> None:
        if not backfill.claim(self._connection, self._suite.name):
            raise NightbenchError(
                f"another backfill of {self._suite.name} is running; wait for it, or stop it"
            )

    def commits(self, choice: Choice) -> list[Chosen]:
        """In commit order."""
        repository = self._repository
        tip = repository.resolve(self._ref)
        tags = repository.tags(choice.tags or "*")
        wanted = list(tags) if choice.tags else self._between(choice.span) if choice.span else []
        if choice.tags and not wanted:
            raise NightbenchError(f'no tag of the source matches "{choice.tags}"; try a pattern such as "v*"')
        tips = wanted if choice.tags else wanted[-1:]
        history = repository.history([tip, *tips])
        if choice.last:
            wanted = [each.revision for each in history[-choice.last :]]
        elif foreign := repository.outside(tips, tip).intersection(wanted):
            log.warning(
                "The suite's ref %s lacks %s of these, such as %s; they enter its baseline all the same.",
                *(self._ref, counted(len(foreign), "commit"), tags.get(min(foreign)) or short(min(foreign))),
            )
        dates = dates_of(history, backfill.starts(self._connection, self._names), datetime.now(UTC))

        def chosen(each: Commit) -> Chosen:
            return Chosen(
                PastCommit(each.revision, tags.get(each.revision), dates[each.revision]), each.subject
            )

        revisions = set(wanted)
        return [chosen(each) for each in history if each.revision in revisions]

    def _between(self, span: str) -> list[str]:
        first, dots, last = span.partition("..")
        if not first or not dots or last.startswith("."):
            raise NightbenchError(
                f'"{span}" is not a range; write A..B for the commits after A up to B, or B~1..B for B alone'
            )
        ends = (self._repository.resolve(ref) for ref in (first, last or self._ref))
        if found := list(self._repository.commits(*ends)):
            return found
        raise NightbenchError(f'the range "{span}" holds no commit; give the older one first')

    def lacking(self, commit: PastCommit) -> Selection | None:
        """Narrowed to the targets and benchmarks that the baseline lacks of this commit. None if it has all."""
        finished = backfill.finished(self._connection, self._names, commit.revision)
        finished |= {(target, "", case) for target, _, case in finished}  # under `each_node`, on any node

        def is_finished(case: Case) -> bool:
            return all((case.target, host, case.id) in finished for host in case.target_spec.measured_hosts())

        due = [case for case in self._suite.cases if not is_finished(case)]
        if len(due) in (0, len(self._suite.cases)):
            return self._selection if due else None
        return replace(
            self._selection,
            targets=tuple(dict.fromkeys(case.target for case in due)),
            benchmarks=tuple(dict.fromkeys(case.benchmark for case in due)),
            tags=(),  # A benchmark that is only needed by a chosen one may lack them.
        )

    async def measure(self, commit: PastCommit, selection: Selection, tell: Tell) -> None:
        """Leaves the run to `finish`, also when it is cancelled."""
        request = Request(self._file, uuid.uuid4().hex, datetime.now(UTC), "backfill", selection, past=commit)
        run = await prepare(request, RunFolder(locations.runs_url()), self._credentials)
        pending.mark(run.info)
        await measure(run, self._credentials, "backfill", tell)

    async def finish(self) -> list[Ended]:
        """Stops what is still going of this suite's backfills, and stores the commits that were measured."""
        return [await self._finished(run) for run in self._pending()]

    def _pending(self) -> Iterator[Run]:
        without_dag = RunInfo("", self._suite.name, datetime.now(UTC), "backfill")
        for run_id in pending.others(without_dag):
            try:
                run = Run.by_id(run_id)
            except NightbenchError:  # its folder has been removed
                pending.settle(without_dag, run_id)
                continue
            if run.info.suite in self._names:
                yield run

    async def _finished(self, run: Run) -> Ended:
        outcome = await aggregate(run, self._credentials)
        unbuilt = [each for each in outcome.standing() if each.reason_code == Reason.BUILD_FAILED]
        lost = unbuilt or list(filter(_says_nothing_of_the_commit, outcome.standing()))
        if lost:
            # Left among the run folders, it would be imported, or be kept as the only copy of its results.
            pending.settle(run.info)
            run.folder.remove()
            said = f"on {site_name(lost[0].target, lost[0].host)}, {lost[0].reason}"
            return Ended(run.info, "unbuilt" if unbuilt else "unfinished", said)
        load(run, outcome, self._connection)
        pending.settle(run.info)
        problems = [f"; {each.case}: {each.reason}" for each in outcome.problems()[:1]]
        return Ended(
            run.info, "passed" if outcome.passed() else "failed", outcome.headline() + "".join(problems)
        )


def _says_nothing_of_the_commit(each: Execution) -> bool:
    if each.status != "broken" or each.reason_code in _OF_THE_COMMIT:
        return False
    return category_of_code(each.reason_code) in (Category.INFRASTRUCTURE, Category.STOPPED)
