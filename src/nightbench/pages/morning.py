"""Whether anything needs the reader, across all their suites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from nightbench.pages import findings
from nightbench.pages.dags import DagState
from nightbench.pages.punctuality import missed_start
from nightbench.pages.visit import Visit
from nightbench.presentation.categories import REGRESSION
from nightbench.presentation.palette import Tone
from nightbench.presentation.problems import ProblemGroup, group_problems
from nightbench.presentation.wording import counted
from nightbench.run.record import RunRecord
from nightbench.store import pages_findings, pages_runs
from nightbench.store.pages_findings import FindingRow

RUNS_SHOWN = 20
# A suite whose DAG was removed this long ago was meant to end.
_RETIRED_AFTER = timedelta(days=14)


@dataclass(frozen=True)
class SuiteState:
    name: str
    runs: Sequence[RunRecord]
    """Newest first."""
    current: Sequence[RunRecord]
    """The last whole run, preceded by the partial ones since. Experiments are left out."""
    missed_at: datetime | None
    dag_state: DagState
    retired: bool

    @property
    def last(self) -> RunRecord:
        return self.current[-1] if self.current else self.runs[0]


class Alert(NamedTuple):
    text: str
    anchor: str
    tone: Tone


@dataclass(frozen=True)
class Morning:
    """How the viewer's suites stand, for the overview, the digest and the metrics alike."""

    suites: Sequence[SuiteState]
    """Those that have a stored run."""
    alerts: Sequence[Alert]
    """Every reason why the headline is not green, whatever its tone."""
    findings: Sequence[FindingRow]
    problems: Sequence[tuple[SuiteState, ProblemGroup]]
    counts: Mapping[str, Mapping[str, int]]
    """The cases of each suite's last run, by run id and status."""
    knows_dags: bool
    """False without Airflow: an invalid suite, or one that has never run, then goes unseen."""


def morning_of(visit: Visit) -> Morning:
    scope = visit.scope
    by_suite: dict[str, list[RunRecord]] = {name: [] for name in scope.suites}
    for run in pages_runs.telling_runs(scope, RUNS_SHOWN):
        by_suite[run.suite].append(run)
    suites = [
        _suite_state(visit, name, runs)
        for name, runs in by_suite.items()
        if not all(run.forgotten_at for run in runs)
    ]
    live = [suite for suite in suites if not suite.retired]
    names = {suite.name for suite in live}
    current = pages_findings.current(scope, [run for suite in live for run in suite.current])
    found = findings.ordered([finding for finding in current if finding.suite in names])
    # A regression's cases are in its finding already.
    told = {finding.suite for finding in found if finding.kind == "regression"}
    problems = [
        (suite, group)
        for suite in live
        for group in group_problems(
            pages_runs.problems(scope, suite.current), [REGRESSION] * (suite.name in told)
        )
    ]
    counts = pages_runs.counts(scope, [suite.last for suite in suites])
    stopped = [suite for suite in live if suite.missed_at]
    idle = [suite for suite in live if measured_nothing(suite.last, counts[suite.last.run_id])]
    alerts = _alerts(found, [group for _, group in problems], len(stopped), len(idle))
    return Morning(suites, alerts, found, problems, counts, visit.site.dags.of_suites(()) is not None)


def _suite_state(visit: Visit, name: str, runs: Sequence[RunRecord]) -> SuiteState:
    missed_at = missed_start(runs, visit.now)
    runs = [run for run in runs if not run.forgotten_at]
    finished = [run for run in runs if run.baseline and run.status != "running"]
    whole = next((at for at, run in enumerate(finished) if run.whole_suite), 0)
    is_old = visit.now - runs[0].started_at > _RETIRED_AFTER
    state = visit.site.dags.state(runs[0].dag) if missed_at or is_old else "active"
    return SuiteState(name, runs, finished[: whole + 1], missed_at, state, is_old and state == "gone")


def measured_nothing(run: RunRecord, counts: Mapping[str, int]) -> bool:
    """Such a run has failed with no case to show for it."""
    return run.status == "failed" and set(counts) <= {"skipped"}


def _alerts(
    found: Sequence[FindingRow], groups: Sequence[ProblemGroup], stopped: int, idle: int
) -> list[Alert]:
    opened = [finding for finding in found if finding.state == "open" and not finding.quarantined]
    regressions = [finding for finding in opened if finding.kind == "regression"]
    new = sum(finding.is_new for finding in regressions)
    statuses = [row.status for g in groups if g.tone == "bad" for _, rows in g.reasons for row in rows]
    doubts = [finding for finding in opened if findings.tone_of(finding) == "warn"]
    wanted: list[tuple[int, str, str, str, Tone]] = [
        (new, "new regression", "", "findings", "bad"),
        (len(regressions) - new, "regression", " still open", "findings", "bad"),
        (sum(f.kind == "outlier" for f in opened), "outlier", "", "findings", "bad"),
        (statuses.count("failed"), "failed case", "", "problems", "bad"),
        (statuses.count("broken"), "broken case", "", "problems", "bad"),
        (stopped, "suite", " not running", "stopped", "bad"),
        (idle, "suite", " measured nothing", "stopped", "bad"),
        (len(doubts), "change", " to watch", "other", "warn"),
    ]
    return [Alert(counted(n, noun) + rest, anchor, tone) for n, noun, rest, anchor, tone in wanted if n]
