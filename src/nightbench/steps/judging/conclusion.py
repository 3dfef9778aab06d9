"""From the verdicts of a run to its findings, and to what later steps should do about them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from nightbench.presentation.findings import reason_of, title_of
from nightbench.run.findings import Finding, Kind, SeriesChange
from nightbench.run.follow_up import Control, FollowUp
from nightbench.run.series import Place
from nightbench.steps.judging.detections import FindingGroup, by_size, detections_of, grouped, part_of
from nightbench.steps.judging.explaining import explain
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.store import findings
from nightbench.store.findings import Explanation, Key, OpenPart
from nightbench.store.verdicts import Measured, Verdict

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


class Conclusion:
    """With `keeps` the findings are also stored, and with `bisects` a new regression is to be bisected."""

    def __init__(self, judged: JudgedRun, stored: Mapping[int, Verdict], keeps: bool, bisects: bool) -> None:
        self._judged, self._verdicts, self._keeps, self._bisects = judged, stored, keeps, bisects
        self._series = {one.id: one for one in judged.series}
        self._controls: list[Control] = []
        self._bisect: list[int] = []
        self._regressed: dict[Place, list[tuple[SeriesChange, str, int | None]]] = {}
        connection, run = judged.connection, judged.record
        earlier = findings.open_before(connection, run)
        groups = grouped(judged, list(detections_of(judged, stored)), earlier)
        self._known = findings.known(connection, [each.key for each in (*groups, *earlier)])  # type: ignore[attr-defined]
        if keeps:
            findings.undo(connection, run.run_id)
        found = [*map(self._raise, groups), *self._recoveries(earlier)]
        if keeps:
            findings.close(connection, run, self._endings(groups, earlier))
            findings.settle(connection, run.suite)
        self.findings = sorted(found, key=lambda each: (_IMPORTANCE.index(each.kind), not each.new))

    def follow_up(self) -> FollowUp:
        standing = self._judged.standing
        doubtful = [one for one in self._judged.series if self._asks_for_more(one)]
        doubtful.sort(key=lambda one: self._urgency(one, self._verdicts[one.id]))
        return FollowUp(
            remeasure=tuple(dict.fromkeys(standing[one.place].planned_place for one in doubtful)),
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
        return self._judged.standing[one.place].quarantined, not is_worse, -abs(shift) / (verdict.noise or 1)

    def _raise(self, group: FindingGroup) -> Finding:
        run, known = self._judged.record, self._known.get(group.key)
        parts = [detection.part for detection in group.detections]
        explanation, control = explain(self._judged, group, known)
        title, number = title_of(group.key.kind, parts), known.id if known else None
        if self._keeps:
            connection = self._judged.connection
            number = findings.put(
                connection, run.run_id, group.key, group.first_at, title, explanation, parts
            )
        if control:
            self._controls.append(control)
        # An experiment is not to blame for a regression that was there before it.
        if group.key.kind == "regression" and (run.baseline or group.new):
            for detection in group.detections:
                entry = (detection.part, group.key.first_run_id, number)
                self._regressed.setdefault(detection.series.place, []).append(entry)
            if number and self._should_bisect(group, explanation) and not (known and known.bisection):
                self._bisect.append(number)
        causes = tuple(cause["text"] for cause in explanation.causes)
        kind, changes = cast(Kind, group.key.kind), tuple(parts)
        return Finding(
            kind, title, group.key.first_run_id, changes, causes, group.new, number, explanation.blame
        )

    def _should_bisect(self, group: FindingGroup, explanation: Explanation) -> bool:
        may_be_code = explanation.good_revision and explanation.blame not in ("machine", "gone")
        return bool(self._keeps and group.new and may_be_code and self._bisects)

    def _has_recovered(self, part: OpenPart) -> bool:
        verdict = self._verdicts.get(part.series_id)
        return part.key.kind == "regression" and verdict is not None and verdict.recovered

    def _recoveries(self, earlier: Sequence[OpenPart]) -> Iterable[Finding]:
        recovered: dict[Key, list[SeriesChange]] = {}
        for each in filter(self._has_recovered, earlier):
            if one := self._series.get(each.series_id):
                recovered.setdefault(each.key, []).append(part_of(one, each.before, each.after, each.size))
        for key, parts in recovered.items():
            parts.sort(key=by_size)
            # Its changes show the way back.
            back = tuple(map(self._way_back, parts))
            yield Finding(
                "recovery", title_of("recovery", parts), key.first_run_id, back, id=self._known[key].id
            )

    def _way_back(self, part: SeriesChange) -> SeriesChange:
        one = self._series[part.series_id]
        size = (one.value - part.after) / abs(part.after) if part.after else None
        return part_of(one, part.after, one.value, size)

    def _endings(
        self, groups: Sequence[FindingGroup], earlier: Sequence[OpenPart]
    ) -> dict[tuple[Key, int], str]:
        detected = {(group.key, detection.series.id) for group in groups for detection in group.detections}
        endings = {(key, series): "ended" for key, series in detected if key.kind == "not_reproduced"}
        unmeasured = {each.planned_place for each in self._judged.standing.values() if not each.trended}
        for part in earlier:
            if (part.key, part.series_id) not in detected and self._is_over(part, unmeasured):
                endings[part.key, part.series_id] = "recovered" if self._has_recovered(part) else "ended"
        return endings

    def _is_over(self, part: OpenPart, unmeasured: set[Place]) -> bool:
        """A series that the suite no longer has takes its findings along. One that only broke tonight does not."""
        if part.series_id in self._verdicts:
            return True
        if not self._judged.record.whole_suite:
            return False
        target, host, case = part.place
        return not any(
            place[0] == target and place[1] in (host, "") and case.startswith(place[2])
            for place in unmeasured
        )
