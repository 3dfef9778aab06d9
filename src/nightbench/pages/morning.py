"""Whether anything needs the reader, across all their suites."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from nightbench.pages import findings, troubles
from nightbench.pages.dags import Dag, DagState
from nightbench.pages.punctuality import missed_start, overdue
from nightbench.pages.troubles import KINDS, Trouble
from nightbench.pages.visit import Visit
from nightbench.presentation.categories import REGRESSION
from nightbench.presentation.palette import Tone
from nightbench.presentation.problems import ProblemGroup, group_problems
from nightbench.presentation.wording import counted
from nightbench.run.record import RunRecord
from nightbench.store import pages_findings, pages_runs, pages_series
from nightbench.store.other_hardware import HardwareChange, hardware_changes
from nightbench.store.pages_findings import FindingRow
from nightbench.store.pages_runs import Scope

RUNS_SHOWN = 20
# A suite whose DAG was removed this long ago was meant to end.
_RETIRED_AFTER = timedelta(days=14)
# Long enough to outlast a weekend and a holiday.
_SLOWER_HARDWARE_SHOWN = timedelta(days=7)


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
    status: str = "passed"
    """That of its last run, with the cases that were run again since."""
    trouble: Trouble | None = None
    """The gravest reason why that status is not the last word."""

    @property
    def own(self) -> RunRecord:
        return _own(self.runs)

    @property
    def last(self) -> RunRecord:
        if not self.current:
            return self.runs[0]
        whole = _last_whole(self.current) or self.current[0]
        # Pushes may carry on an imported history, which no night will.
        is_past = whole.trigger in ("import", "backfill") and self.current[0].trigger == "push"
        return self.current[0] if is_past else whole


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
    """Every reason why the headline is not green, whatever its tone. The bad ones come first."""
    findings: Sequence[FindingRow]
    problems: Sequence[tuple[SuiteState, ProblemGroup]]
    counts: Mapping[str, Mapping[str, int]]
    """The cases of each suite's last run, by run id and status. One that was run again since counts as it did then."""
    knows_dags: bool
    """False without Airflow: an invalid suite, or one that has never run, then goes unseen."""
    troubles: Sequence[Trouble] = ()
    """The gravest first."""
    unrun: Sequence[Dag] = ()
    """Suites' DAGs with no stored run."""
    skipped: Sequence[tuple[SuiteState, ProblemGroup]] = ()
    """Cases that used to be measured."""
    hardware: Sequence[HardwareChange] = ()
    series: tuple[int, int] = (0, 0)
    """How many that can fail a case the last runs measured, and how many of those had a baseline."""


def _own(newest_first: Sequence[RunRecord]) -> RunRecord:
    """The run that has a suite's DAG and schedule, which a push or an import lacks."""
    return next((run for run in newest_first if run.dag_id), newest_first[0])


def _last_whole(newest_first: Sequence[RunRecord]) -> RunRecord | None:
    """A later import does not stand for a night, whose broken cases it would hide."""
    whole = [run for run in newest_first if run.whole_suite]
    return next((run for run in whole if run.trigger != "import"), next(iter(whole), None))


def current_runs(newest_first: Sequence[RunRecord]) -> list[RunRecord]:
    """Of one suite, as `SuiteState.current` has them."""
    finished = [r for r in newest_first if r.baseline and r.status != "running" and not r.forgotten_at]
    last = _last_whole(finished)
    whole = finished.index(last) if last else len(finished)
    # A night says nothing of the cases that are pushed.
    return finished[: whole + 1] + [run for run in finished[whole + 1 :] if run.trigger == "push"]


def with_news(scope: Scope, found: Sequence[FindingRow]) -> list[FindingRow]:
    """Findings of one suite, each new if the overview calls it so."""
    if not found:
        return []
    runs = news_runs(pages_runs.telling_runs(replace(scope, suites=[found[0].suite]), RUNS_SHOWN))
    new = {each.id for each in pages_findings.described(scope, [f.id for f in found], runs) if each.is_new}
    return [each._replace(is_new=each.id in new) for each in found]


def news_runs(newest_first: Sequence[RunRecord]) -> list[RunRecord]:
    """Those of one suite whose findings are new."""
    return [*(run for run in newest_first if run.status == "running"), *current_runs(newest_first)]


def morning_of(visit: Visit) -> Morning:
    scope = visit.scope
    by_suite: dict[str, list[RunRecord]] = {name: [] for name in scope.suites}
    for run in pages_runs.telling_runs(scope, RUNS_SHOWN):
        by_suite[run.suite].append(run)
    by_suite = {name: runs for name, runs in by_suite.items() if not all(r.forgotten_at for r in runs)}
    known = visit.site.dags.of_suites({_own(runs).dag for runs in by_suite.values()})
    readable = set(visit.viewer.readable([dag.id for dag in known])) if known else set()
    dags = {dag.id: dag for dag in known or () if dag.id in readable}
    suites = [_suite_state(visit, name, runs, dags.get(_own(runs).dag)) for name, runs in by_suite.items()]
    live = [suite for suite in suites if not suite.retired]
    names, news = [suite.name for suite in live], [run for suite in live for run in news_runs(suite.runs)]
    found = findings.ordered([f for f in pages_findings.current(scope, news) if f.suite in names])
    # A regression's cases are in its finding already.
    told = {finding.suite for finding in found if finding.kind == "regression"}
    cases = {suite.name: pages_runs.problems(scope, suite.current) for suite in live}
    counts = pages_runs.counts(scope, [suite.last for suite in suites])
    counts |= {s.last.run_id: pages_runs.latest_counts(scope, s.current) for s in live if len(s.current) > 1}
    failing = {name for name, rows in cases.items() if not all(row.quarantined for row in rows)}
    wrong = sorted(
        [*_of_dags(visit, dags, live), *_of_runs(visit, live, counts, failing)],
        key=lambda each: list(KINDS).index(each.kind),
    )
    suites = [_concluded(s, wrong, s.name in failing, counts[s.last.run_id]) for s in suites]
    live, has_runs = [suite for suite in suites if not suite.retired], {suite.own.dag for suite in suites}
    morning = Morning(
        suites,
        (),
        found,
        [
            (s, group)
            for s in live
            for group in group_problems(cases[s.name], [REGRESSION] * (s.name in told))
        ],
        counts,
        known is not None,
        wrong,
        [dag for dag in dags.values() if dag.id not in has_runs],
        _skipped(
            visit, [suite for suite in live if counts[suite.last.run_id].get("skipped") or suite.current[1:]]
        ),
        _hardware(visit, names, news),
        pages_series.judged_count(scope, [suite.last for suite in live]),
    )
    return replace(morning, alerts=_alerts(morning))


def _suite_state(visit: Visit, name: str, runs: Sequence[RunRecord], dag: Dag | None) -> SuiteState:
    missed_at = missed_start(runs, visit.now, dag)
    runs = [run for run in runs if not run.forgotten_at]
    # Pushes need no DAG, and may be months apart.
    is_old = visit.now - runs[0].started_at > _RETIRED_AFTER and runs[0].trigger != "push"
    state = dag.state if dag else visit.site.dags.state(_own(runs).dag) if missed_at or is_old else "active"
    return SuiteState(
        name, runs, current_runs(runs), missed_at, state, is_old and state == "gone" and not dag
    )


def _concluded(
    suite: SuiteState, wrong: Sequence[Trouble], fails: bool, counts: Mapping[str, int]
) -> SuiteState:
    status, own = suite.last.status, [each for each in wrong if each.name in (suite.name, suite.own.dag)]
    if len(suite.current) > 1 and not suite.retired:
        is_idle = not counts.get("passed") or any(each.kind == "idle" for each in own)
        status = "failed" if fails or is_idle else "passed"
    return replace(suite, status=status, trouble=next((each for each in own if each.kind != "idle"), None))


def _of_dags(visit: Visit, dags: Mapping[str, Dag], live: Sequence[SuiteState]) -> Iterator[Trouble]:
    stored = pages_runs.of_dag_runs(visit.scope, [(d.id, run.id) for d in dags.values() for run in d.runs])
    explained = set()
    for dag in dags.values():
        own = [run for run in stored if run.dag_id == dag.id]
        suites = [suite for suite in live if suite.own.dag == dag.id]
        if trouble := troubles.invalid(dag, visit.viewer):
            explained.add(dag.id)
            yield trouble
            continue
        yield from filter(None, [troubles.last_unstarted(dag, own, visit.viewer)])
        yield from troubles.waiting(dag, own, visit.now)
        if any(suite.missed_at for suite in suites):
            continue
        if missed_at := overdue(dag, visit.now):
            is_busy = any(run.state == "running" for run in dag.runs)
            yield troubles.late(dag.id, dag.id, dag.state, missed_at, is_busy, visit.now)
        elif trouble := troubles.unscheduled(
            dag, [run for suite in suites for run in suite.runs if run.dag_id]
        ):
            yield trouble
    for suite in live:
        newest = suite.own
        if suite.missed_at and newest.dag not in explained:
            is_busy = newest.status == "running"
            yield troubles.late(suite.name, newest.dag, suite.dag_state, suite.missed_at, is_busy, visit.now)


def _of_runs(
    visit: Visit, live: Sequence[SuiteState], counts: Mapping[str, Mapping[str, int]], failing: set[str]
) -> Iterator[Trouble]:
    running = {run.run_id: run for suite in live for run in suite.runs if run.status == "running"}
    unjudged = pages_runs.unjudged(visit.scope, [*running.values(), *(r for s in live for r in s.current)])
    dag_runs = visit.site.dags.runs([(run.dag, run.dag_run_id or "") for run in running.values()])
    for run in running.values():
        dag_run = (dag_runs or {}).get((run.dag, run.dag_run_id or ""))
        is_left = dag_runs is not None and (dag_run is None or dag_run.has_ended)
        yield troubles.unended(run, unjudged.get(run.run_id), is_left)
    out_of_sight = pages_findings.out_of_sight(visit.scope)
    for suite in live:
        if suite.name in out_of_sight:
            yield troubles.hidden(suite.name)
        last, statuses = suite.last, set(counts[suite.last.run_id])
        nights = [run for run in suite.current if run.dag_id]
        if last.status == "failed" and last in nights and nights != suite.current:
            # What was measured elsewhere does not make up for a night.
            statuses = set(pages_runs.latest_counts(visit.scope, nights))
        if owed := next((each for each in suite.current if each.run_id in unjudged), None):
            awaits = unjudged[owed.run_id]
            yield troubles.unended(owed, awaits, True) if awaits else troubles.loaded_late(owed)
        elif last.status == "failed" and suite.name not in failing and "passed" not in statuses:
            # Such a run has failed with no case to show for it.
            text = (
                "Every case of its last run was skipped."
                if statuses == {"skipped"}
                else "No case of its last run passed."
            )
            yield Trouble("idle", suite.name, text, run_id=last.run_id)


def _skipped(visit: Visit, suites: Sequence[SuiteState]) -> list[tuple[SuiteState, ProblemGroup]]:
    suite_of = {run.run_id: suite.name for suite in suites for run in suite.current}
    runs = [run for suite in suites for run in suite.current]
    rows = pages_runs.no_longer_measured(visit.scope, runs) if runs else []
    return [
        (suite, replace(group, used_to_run=True))
        for suite in suites
        for group in group_problems(row for row in rows if suite_of[row.run_id] == suite.name)
    ]


def _hardware(visit: Visit, suites: Sequence[str], news: Sequence[RunRecord]) -> list[HardwareChange]:
    scope, ids, since = visit.scope, [run.run_id for run in news], visit.now - _SLOWER_HARDWARE_SHOWN
    changes = hardware_changes(scope.connection, suites, hidden=scope.hidden, since=since, run_ids=ids)
    return [change for change in changes if change.is_worse or change.run_id in ids]


def _alerts(morning: Morning) -> list[Alert]:
    opened = [each for each in morning.findings if each.state == "open" and not each.quarantined]
    regressions = [finding for finding in opened if finding.kind == "regression"]
    new = sum(finding.is_new for finding in regressions)
    groups = [group for _, group in morning.problems if group.tone == "bad"]
    statuses = [row.status for group in groups for _, rows in group.reasons for row in rows]
    slower = {(each.target, each.host) for each in morning.hardware if each.is_worse}
    changed = {(each.target, each.host) for each in morning.hardware} - slower
    wanted: list[tuple[int, str, str, str, Tone]] = [
        (new, "new regression", "", "findings", "bad"),
        (len(regressions) - new, "regression", " still open", "findings", "bad"),
        (sum(f.kind == "outlier" for f in opened), "outlier", "", "findings", "bad"),
        (statuses.count("failed"), "failed case", "", "problems", "bad"),
        (statuses.count("broken"), "broken case", "", "problems", "bad"),
        *(
            (len({t.name for t in morning.troubles if t.kind == kind}), "suite", f" {said}", "stopped", tone)
            for kind, (said, _, tone) in KINDS.items()
        ),
        (len(slower), "host", " slower on changed hardware", "hardware", "bad"),
        (sum(group.count for _, group in morning.skipped), "case", " no longer measured", "skipped", "bad"),
        (len(changed), "host", " with changed hardware", "hardware", "warn"),
        (
            sum(findings.tone_of(finding) == "warn" for finding in opened),
            "change",
            " to watch",
            "other",
            "warn",
        ),
    ]
    alerts = [Alert(counted(n, noun) + rest, anchor, tone) for n, noun, rest, anchor, tone in wanted if n]
    if not alerts and not morning.series[0]:
        return [Alert("Nothing has been measured lately", "suites", "muted")]
    return sorted(alerts, key=lambda alert: alert.tone != "bad")
