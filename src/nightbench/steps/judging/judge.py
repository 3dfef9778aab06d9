"""Judges a loaded run. Judging it again replaces what it concluded, and leaves later runs' findings alone."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from psycopg2.extensions import connection as Connection

from nightbench.presentation.findings import reason_of, title_of
from nightbench.run.executions import Outcome
from nightbench.run.findings import Change, Finding, Kind, write_findings
from nightbench.run.record import Run
from nightbench.run.remarks import write_remarks
from nightbench.steps.judging.claims import Group, by_size, claims_of, grouped, part_of
from nightbench.steps.judging.explaining import disturbed_executions, execution_differences, explain
from nightbench.steps.judging.follow_up import (
    Control,
    FollowUp,
    Place,
    planned_place,
    with_regressions,
    write_follow_up,
)
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.steps.judging.series import judge_series
from nightbench.store import findings, verdicts
from nightbench.store.circumstances import replace_differences
from nightbench.store.findings import Explanation, Key, OpenPart, Part
from nightbench.store.verdicts import Measured, Verdict

log = logging.getLogger(__name__)

_IMPORTANCE = (
    "regression",
    "outlier",
    "drift",
    "recovery",
    "improvement",
    "change",
    "suspect",
    "not_reproduced",
)


def judge(
    run: Run, outcome: Outcome, connection: Connection, *, only_remeasured: bool = False
) -> FollowUp | None:
    """Stores verdicts and findings, and fails the cases that have regressed. None if the run is not loaded."""
    with connection:
        findings.lock_suite(connection, run.info.suite)
        standing = verdicts.standing(connection, run.info.run_id)
        if not standing.loaded:
            return None
        tonight = JudgedRun(run, outcome, connection)
        stored = _store_verdicts(tonight, only_remeasured)
        conclusion = _Conclusion(tonight, stored, keeps=run.info.baseline and not standing.superseded)
        follow_up = conclusion.follow_up()
        judged = with_regressions(outcome, follow_up)
        reasons = {place: reason for place, _, reason in follow_up.regressions}
        failed = {one.execution_id: reasons[one.place] for one in tonight.series if one.place in reasons}
        verdicts.fail_cases(connection, run.info.run_id, failed, judged.passed())
    write_follow_up(run.folder, follow_up)
    write_findings(run.folder, conclusion.findings)
    write_remarks(run.folder, "verdicts", [])
    changed = [new for old, new in zip(outcome.executions, judged.executions, strict=True) if old != new]
    if changed:
        from nightbench.run.tables import write_outcome  # pandas, which a quiet night can do without

        write_outcome(run, judged, changed)
    states = Counter(verdict.state for verdict in stored.values())
    log.info("Judged %d series: %s.", len(stored), ", ".join(f"{n} {s}" for s, n in states.items()) or "none")
    for finding in conclusion.findings[:20]:
        log.info("%s", ". ".join([finding.title, *finding.causes[:1]]))
    return follow_up


def _store_verdicts(tonight: JudgedRun, only_remeasured: bool) -> dict[int, Verdict]:
    connection, run_id = tonight.connection, tonight.info.run_id
    series = [one for one in tonight.series if not only_remeasured or tonight.later(one, "confirm")]
    judged = judge_series(tonight, series, disturbed_executions(tonight, series), learn=not only_remeasured)
    verdicts.replace_verdicts(
        connection, tonight.info, judged, [s.id for s in series] if only_remeasured else None
    )
    stored = verdicts.verdicts_of(connection, run_id)
    executions = {one.execution_id for one in series} if only_remeasured else None
    replace_differences(connection, run_id, execution_differences(tonight, series, stored), executions)
    return stored


class _Conclusion:
    """The run's findings. With `keeps` they are also stored."""

    def __init__(self, tonight: JudgedRun, stored: Mapping[int, Verdict], keeps: bool) -> None:
        self._tonight, self._verdicts, self._keeps = tonight, stored, keeps
        self._series = {one.id: one for one in tonight.series}
        self._controls: list[Control] = []
        self._bisect: list[int] = []
        self._regressed: dict[Place, list[tuple[Part, str, int | None]]] = {}
        connection, info = tonight.connection, tonight.info
        earlier = findings.open_before(connection, info)
        groups = grouped(tonight, list(claims_of(tonight, stored)), earlier)
        self._known = findings.known(connection, [each.key for each in (*groups, *earlier)])  # type: ignore[attr-defined]
        if keeps:
            findings.undo(connection, info.run_id)
        found = [*map(self._raise, groups), *self._recoveries(earlier)]
        if keeps:
            findings.close(connection, info, self._endings(groups, earlier))
            findings.settle(connection, info.suite)
        self.findings = sorted(found, key=lambda each: (_IMPORTANCE.index(each.kind), not each.new))

    def follow_up(self) -> FollowUp:
        standing = self._tonight.standing
        doubtful = [one for one in self._tonight.series if self._asks_for_more(one)]
        doubtful.sort(key=lambda one: self._urgency(one, self._verdicts[one.id]))
        return FollowUp(
            remeasure=tuple(dict.fromkeys(planned_place(standing[one.place]) for one in doubtful)),
            controls=tuple(self._controls),
            bisect=tuple(self._bisect),
            regressions=tuple(
                (place, standing[place].attempt, reason_of(parts)) for place, parts in self._regressed.items()
            ),
        )

    def _asks_for_more(self, one: Measured) -> bool:
        return one.id in self._verdicts and self._verdicts[one.id].remeasure

    def _urgency(self, one: Measured, verdict: Verdict) -> tuple[bool, bool, float]:
        """A short budget goes first to what may fail the run, by its distance from the baseline."""
        shift = one.value - (verdict.level or 0)
        is_worse = verdict.recovered or one.better == ("lower" if shift > 0 else "higher")
        return self._tonight.standing[one.place].quarantined, not is_worse, -abs(shift) / (verdict.noise or 1)

    def _raise(self, group: Group) -> Finding:
        info, known, parts = self._tonight.info, self._known.get(group.key), [c.part for c in group.claims]
        explanation, control = explain(self._tonight, group, known)
        title, number = title_of(group.key.kind, parts), known.id if known else None
        if self._keeps:
            connection = self._tonight.connection
            number = findings.put(
                connection, info.run_id, group.key, group.first_at, title, explanation, parts
            )
        if control:
            self._controls.append(control)
        # An experiment is not to blame for a regression that was there before it.
        if group.key.kind == "regression" and (info.baseline or group.new):
            for claim in group.claims:
                entry = (claim.part, group.key.first_run_id, number)
                self._regressed.setdefault(claim.series.place, []).append(entry)
            if number and self._should_bisect(group, explanation) and not (known and known.bisection):
                self._bisect.append(number)
        causes = tuple(cause["text"] for cause in explanation.causes)
        kind, changes = cast(Kind, group.key.kind), self._changes(parts)
        return Finding(
            kind, title, group.key.first_run_id, changes, causes, group.new, number, explanation.blame
        )

    def _should_bisect(self, group: Group, explanation: Explanation) -> bool:
        may_be_code = explanation.good_revision and explanation.blame not in ("machine", "gone")
        return bool(
            self._keeps and group.new and may_be_code and self._tonight.run.suite.settings.bisect.automatic
        )

    def _has_recovered(self, part: OpenPart) -> bool:
        verdict = self._verdicts.get(part.series_id)
        return part.key.kind == "regression" and verdict is not None and verdict.recovered

    def _recoveries(self, earlier: Sequence[OpenPart]) -> Iterable[Finding]:
        recovered: dict[Key, list[Part]] = {}
        for each in filter(self._has_recovered, earlier):
            if one := self._series.get(each.series_id):
                recovered.setdefault(each.key, []).append(part_of(one, each.before, each.after, each.size))
        for key, parts in recovered.items():
            parts.sort(key=by_size)
            # Its changes show the way back.
            back = [self._way_back(part) for part in parts]
            yield Finding(
                "recovery",
                title_of("recovery", parts),
                key.first_run_id,
                self._changes(back),
                id=self._known[key].id,
            )

    def _way_back(self, part: Part) -> Part:
        one = self._series[part.series_id]
        size = (one.value - part.after) / abs(part.after) if part.after else None
        return part_of(one, part.after, one.value, size)

    def _endings(self, groups: Sequence[Group], earlier: Sequence[OpenPart]) -> dict[tuple[Key, int], str]:
        claimed = {(group.key, claim.series.id) for group in groups for claim in group.claims}
        endings = {(key, series): "ended" for key, series in claimed if key.kind == "not_reproduced"}
        unmeasured = {planned_place(each) for each in self._tonight.standing.values() if not each.trended}
        for part in earlier:
            if (part.key, part.series_id) not in claimed and self._is_over(part, unmeasured):
                endings[part.key, part.series_id] = "recovered" if self._has_recovered(part) else "ended"
        return endings

    def _is_over(self, part: OpenPart, unmeasured: set[Place]) -> bool:
        """A series that the suite no longer has takes its findings along. One that only broke tonight does not."""
        if part.series_id in self._verdicts:
            return True
        if not self._tonight.info.selection.is_everything():
            return False
        target, host, case = part.place
        return not any(
            place[0] == target and place[1] in (host, "") and case.startswith(place[2])
            for place in unmeasured
        )

    def _changes(self, parts: Iterable[Part]) -> tuple[Change, ...]:
        return tuple(
            Change(
                p.series_id,
                p.target,
                p.host,
                p.case,
                p.metric,
                p.labels,
                p.unit,
                self._series[p.series_id].better,
                p.before,
                p.after,
                p.size,
                None if p.size_low is None or p.size_high is None else (p.size_low, p.size_high),
            )
            for p in parts
        )
