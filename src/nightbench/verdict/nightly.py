"""The nightly judgement of one series.

suite = learn_suite_noise(histories)                  # once a night, from verdict.noise
judged = judge_night(history, tonight, better="lower", memory=last_night.memory, suite=suite)
while judged.remeasure and there_is_time():
    tonight = tonight._replace(remeasured=(*tonight.remeasured, measure_again()))
    judged = judge_night(history, tonight, better="lower", memory=last_night.memory, suite=suite)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nightbench.errors import NightbenchError
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE
from nightbench.tabular.units import Better
from nightbench.verdict.baseline import MIN_BASELINE, Baseline, Nights
from nightbench.verdict.changes import Change
from nightbench.verdict.evidence import MAX_REMEASUREMENTS, Evidence, weigh
from nightbench.verdict.nights import Judgement, Memory, Night, OpenChange, State
from nightbench.verdict.noise import SuiteNoise
from nightbench.verdict.open_change import brought_up_to_date, undone_from
from nightbench.verdict.scale import check_min_change, finite, median, worse_sign
from nightbench.verdict.segments import MIN_RAMP, MIN_SEGMENT

_NIGHTS_TO_SETTLE = 5
"""An improvement is the baseline only after this, or one lucky night would make the next a regression."""
_OLDEST_NEW_STEP = 45
_NIGHTS_TO_RULE_OUT_DRIFT = 25
_LEAST_REMEASUREMENTS = 2


def judge_night(
    history: Sequence[Night],
    tonight: Night,
    *,
    better: Better,
    min_change: float = DEFAULT_MIN_CHANGE,
    memory: Memory | None = None,
    suite: SuiteNoise | None = None,
) -> Judgement:
    """Judge `tonight` against the earlier points of its series, oldest first; 365 are enough.

    `memory` is that of the last *earlier* run's judgement, also when tonight is judged again after
    another re-measurement. Leave out of `history` the runs that must not count, such as manual ones.
    To accept a regression store `memory.accepted()`, or `Memory(baseline_from=number)` for any level.
    """
    check_min_change(min_change)
    worse, memory = worse_sign(better), memory or Memory()
    points = [*history, tonight]
    numbers = [point.number for point in points]
    if numbers != sorted(set(numbers)):
        raise NightbenchError("a series' points must have rising numbers, with tonight's last; sort them")
    if not finite([tonight.value]):
        return Judgement("not judged", "tonight has no finite value", memory)
    memory = _still_relevant(memory, numbers[0], tonight.number)
    judge = _Judge(Nights(points, memory), worse, min_change, memory, suite or SuiteNoise())
    return judge.follow(memory.open) if memory.open else judge.look_for_change()


def _still_relevant(memory: Memory, oldest: int, tonight: int) -> Memory:
    opened = memory.open
    if opened and memory.baseline_from is not None and memory.baseline_from >= opened.change.index:
        opened = None
    spans = tuple(span for span in memory.set_aside if oldest <= span[1] < tonight)
    return Memory(memory.baseline_from, opened, spans)


@dataclass(frozen=True)
class _Judge:
    nights: Nights
    worse: int
    min_change: float
    memory: Memory
    suite: SuiteNoise

    def follow(self, opened: OpenChange) -> Judgement:
        nights, state = self.nights, self._state(opened.change)
        first = nights.position(opened.change.index)
        back = undone_from(nights, opened, self.min_change)
        if back is not None:
            # A night or two stay in the history, as a precedent for the next such scare.
            spans = ((opened.change.index, nights.numbers[back - 1]),) if back - first >= MIN_SEGMENT else ()
            return Judgement(
                "stable",
                f"back from {opened.change.describe()} to the baseline of {opened.baseline.level:.6g}",
                Memory(self.memory.baseline_from, None, self.memory.set_aside + spans),
                opened.baseline,
                remeasure=state == "regressed" and self._attempts() < _LEAST_REMEASUREMENTS,
                recovered=opened.change if state == "regressed" else None,
            )
        opened = brought_up_to_date(nights, opened)
        memory = replace(self.memory, open=opened)
        if state != "regressed" and len(nights) - first >= _NIGHTS_TO_SETTLE:
            memory = Memory(opened.change.index, None, memory.set_aside)
        return Judgement(state, _against(opened.change), memory, opened.baseline, opened.change)

    def look_for_change(self) -> Judgement:
        nights, tonight = self.nights, len(self.nights) - 1
        baseline = nights.baseline(tonight)
        if baseline is None:
            return Judgement("not judged", self._why_no_baseline(), self.memory)
        weighed = self._weigh_starts(baseline)
        if proven := [
            evidence for evidence in weighed if evidence.proven and not self._may_be_drift(evidence)
        ]:
            return self._confirmed(min(proven, key=lambda evidence: evidence.misfit))
        if recent := [evidence for evidence in weighed if len(nights) - evidence.start <= MIN_SEGMENT]:
            return self._suspect(recent)
        if weighed and not self._remeasured():
            change, band = self._change(weighed[0]), weighed[0].baseline.band(nights.scale)
            return Judgement(
                "suspect", f"{_against(change)}; only more nights can tell", self.memory, band, change
            )
        judgement = self._in_line(baseline)
        if self._remeasured() and self._is_out(float(nights.levels[tonight]), baseline):
            return replace(judgement, confirmation="did not reproduce", reason="did not reproduce")
        return judgement

    def _weigh_starts(self, baseline: Baseline) -> list[Evidence]:
        """Weigh each night on which a change that is still there tonight may have begun."""
        nights = self.nights
        starts: dict[int, Baseline] = {}
        for start in range(len(nights) - 1, len(nights) - 1 - MIN_SEGMENT, -1):
            # Most nights are plainly in line, and need no further baseline worked out.
            if abs(nights.night_level(start) - baseline.level) < baseline.noise:
                break
            earlier = baseline if start == len(nights) - 1 else nights.baseline(start)
            if earlier and self._is_out(nights.night_level(start), earlier):
                starts[start] = earlier
        if (step := self._new_step()) is not None and (earlier := nights.baseline(step)):
            starts[step] = earlier
        weighed = [weigh(nights, start, earlier, self.suite) for start, earlier in starts.items()]
        return [evidence for evidence in weighed if self._still_shows(evidence)]

    def _new_step(self) -> int | None:
        """A step too small to stand out on any one night shows in the fit of the whole history."""
        nights = self.nights
        if not nights.fit.moves or (move := nights.fit.moves[-1]).is_ramp:
            return None
        is_new = move.start > nights.floor and len(nights) - move.start <= _OLDEST_NEW_STEP
        return move.start if is_new else None

    def _may_be_drift(self, evidence: Evidence) -> bool:
        """The first weeks of a drift look like a faint step."""
        is_faint = abs(evidence.move.after - evidence.move.before) < 2 * evidence.baseline.noise
        return is_faint and MIN_SEGMENT < len(self.nights) - evidence.start < _NIGHTS_TO_RULE_OUT_DRIFT

    def _still_shows(self, evidence: Evidence) -> bool:
        level, shift = evidence.move.before, evidence.move.after - evidence.move.before
        if not self.nights.scale.matters(level, shift, self.min_change):
            return False
        if len(self.nights) - evidence.start > MIN_SEGMENT:
            return True
        latest = median(np.array(self._remeasured() or self.nights.levels[-1:])) - level
        return latest / shift > 0.3 and abs(latest) > evidence.baseline.reach / 2

    def _confirmed(self, evidence: Evidence) -> Judgement:
        change, band = self._change(evidence), evidence.baseline.band(self.nights.scale)
        memory = replace(self.memory, open=OpenChange(change, band, change.index))
        return Judgement(self._state(change), _against(change), memory, band, change, "confirmed")

    def _suspect(self, weighed: list[Evidence]) -> Judgement:
        evidence, done = min(weighed, key=lambda evidence: evidence.misfit), self._attempts()
        provable = any(evidence.provable_tonight for evidence in weighed)
        # Even a hopeless suspect is measured again at first: that may clear it, and it teaches the noise.
        remeasure = done < (MAX_REMEASUREMENTS if provable else _LEAST_REMEASUREMENTS)
        change, band = self._change(evidence), evidence.baseline.band(self.nights.scale)
        reason = f"{_against(change)}; {'not confirmed yet' if remeasure else 'only more nights can tell'}"
        return Judgement(
            "suspect", reason, self.memory, band, change, "undecided" if done else None, remeasure
        )

    def _in_line(self, baseline: Baseline) -> Judgement:
        nights, band = self.nights, baseline.band(self.nights.scale)
        for move in nights.fit.moves[-1:]:
            goes_on = move.is_ramp and len(nights) - move.end <= max(MIN_RAMP, (move.end - move.start) / 3)
            is_news = len(nights) - nights.floor > MIN_RAMP
            if (
                goes_on
                and is_news
                and nights.scale.matters(move.before, move.after - move.before, self.min_change)
            ):
                change = Change.of(move, nights.numbers[move.start], nights.scale)
                reason = f"{change.describe()} over {move.end - move.start + 1} runs"
                return Judgement("drifting", reason, self.memory, band, change)
        return Judgement("stable", f"in line with the baseline of {band.level:.6g}", self.memory, band)

    def _why_no_baseline(self) -> str:
        calm = sum(not point.disturbed for point in self.nights.points[:-1])
        if calm < MIN_BASELINE:
            return f"a baseline needs {MIN_BASELINE} earlier undisturbed runs, and there are {calm}"
        return "no undisturbed run has been measured at the accepted level yet"

    def _is_out(self, level: float, baseline: Baseline) -> bool:
        shift = level - baseline.level
        return abs(shift) > baseline.reach and self.nights.scale.matters(
            baseline.level, shift, self.min_change
        )

    def _attempts(self) -> int:
        """Also those that gave no value, or a broken case would be asked for without end."""
        return len(self.nights.points[-1].remeasured)

    def _remeasured(self) -> list[float]:
        return self.nights.measurements(len(self.nights) - 1)[1:]

    def _change(self, evidence: Evidence) -> Change:
        return Change.of(evidence.move, self.nights.numbers[evidence.start], self.nights.scale)

    def _state(self, change: Change) -> State:
        if not self.worse:
            return "changed"
        return "regressed" if self.worse * (change.after - change.before) > 0 else "improved"


def _against(change: Change) -> str:
    if change.size is None:
        return change.describe()
    return f"{change.describe()} against a baseline of {change.before:.6g}"
