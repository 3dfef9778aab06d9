"""The nightly judgement of one series. `suite_night` calls it with what the whole suite teaches."""

import math
from dataclasses import replace

from nightbench.errors import NightbenchError
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE
from nightbench.tabular.units import Better
from nightbench.verdict import hindsight
from nightbench.verdict.baseline import Baseline, Nights
from nightbench.verdict.changes import Change
from nightbench.verdict.doubts import doubts, early_step, is_out, sized_by_pairs
from nightbench.verdict.evidence import MAX_REMEASUREMENTS, Evidence
from nightbench.verdict.nights import (
    Band,
    Confirmation,
    History,
    Judgement,
    Memory,
    News,
    Notice,
    OpenChange,
)
from nightbench.verdict.noise import SuiteNoise
from nightbench.verdict.odds import proven_step
from nightbench.verdict.open_change import (
    Return,
    brought_up_to_date,
    ends_of,
    has_not_held,
    is_same_step,
    level_reached,
    nights_back,
    partly_mended,
    resized,
    return_from,
)
from nightbench.verdict.pairs import Paired
from nightbench.verdict.scale import check_min_change, median, worse_sign
from nightbench.verdict.segments import MIN_SEGMENT, Move
from nightbench.verdict.shared_shift import SharedShift
from nightbench.verdict.states import changed_state, leading, quiet_state

FAINT = 0.035
"""Unless a metric sets its own `min_change`, a smaller change is only listed."""
_LATE = 12
"""In nights from its start. A step that took longer to prove is only listed."""
_NIGHTS_TO_SETTLE = 5
"""An improvement is the baseline only after this, or one lucky night would make the next a regression."""
_NIGHTS_TO_COME_BACK = 30
_LONGEST_SET_ASIDE = 30
_LEAST_REMEASUREMENTS = 2


def judge_night(
    history: History,
    *,
    better: Better,
    min_change: float | None = None,
    memory: Memory | None = None,
    noise: SuiteNoise | None = None,
    shared: SharedShift | None = None,
    proof: Paired | None = None,
) -> Judgement:
    """`memory` is that of the last earlier run's judgement, also when tonight is judged again.

    With `proof`, pairs have shown the step that would otherwise be `unproven`.
    """
    check_min_change(min_change or 0)
    memory = memory or Memory()
    if (history.numbers[1:] <= history.numbers[:-1]).any():
        raise NightbenchError("a series' points must have rising numbers, with tonight's last; sort them")
    if not math.isfinite(history.values[-1]):
        return Judgement("not judged", "tonight has no finite value", memory)
    judge = _Judge(history, worse_sign(better), min_change, memory, noise or SuiteNoise(), shared, proof)
    return judge.judgement()


def least_step(min_change: float | None) -> float:
    return FAINT if min_change is None else min_change


def present_nights(history: History, memory: Memory, worse: int) -> Nights:
    """Whose level begins with the last open regression, so that a further step is held against that."""
    starts = [each.level_since for each in memory.changes if each.kind(worse) == "regression"]
    starts += [] if memory.baseline_from is None else [memory.baseline_from]
    return Nights(history, memory, max(starts, default=None))


class _Judge:
    def __init__(
        self,
        history: History,
        worse: int,
        min_change: float | None,
        memory: Memory,
        noise: SuiteNoise,
        shared: SharedShift | None,
        proof: Paired | None,
    ) -> None:
        self._proof = proof
        self._unproven: Change | None = None
        self._history, self._worse, self._noise, self._shared = history, worse, noise, shared
        self._min_change = DEFAULT_MIN_CHANGE if min_change is None else min_change
        self._least = least_step(min_change)
        self._remember(memory)
        self._passing: list[Notice] = []
        """What holds for tonight alone."""
        self._news: dict[int, News] = {}
        self._confirmation: Confirmation | None = None
        self._remeasure = False
        self._back: Return | None = None
        """Of a regression that is not yet taken for a recovery."""

    def judgement(self) -> Judgement:
        self._forget()
        self._follow()
        baseline = self._nights.baseline(len(self._nights) - 1)
        has_recovered = bool(self._passing)
        if baseline and not has_recovered:
            is_busy = self._look_for_step(baseline)
            if self._memory.drift_since is not None:
                self._follow_drift(baseline, self._memory.drift_since)
            elif not is_busy:
                self._look_back(baseline)
        elif not has_recovered:
            self._look_early()
        judgement = self._summed_up(baseline)
        self._settle()
        return replace(judgement, memory=self._memory, unproven=self._unproven)

    def _remember(self, memory: Memory) -> None:
        self._memory, self._nights = memory, present_nights(self._history, memory, self._worse)

    def _of_kind(self, *kinds: str) -> list[OpenChange]:
        return [each for each in self._memory.changes if each.kind(self._worse) in kinds]

    def _swap(self, old: OpenChange, new: OpenChange | None) -> None:
        changes = (new if each is old else each for each in self._memory.changes)
        self._memory = replace(self._memory, changes=tuple(filter(None, changes)))

    def _forget(self) -> None:
        memory = self._memory
        if memory.set_aside or memory.recovered:
            self._memory = replace(
                memory,
                set_aside=tuple(span for span in memory.set_aside if span[1] >= self._history.numbers[0]),
                recovered=tuple(
                    each for each in memory.recovered if self._nights.age(each[0]) <= _NIGHTS_TO_COME_BACK
                ),
            )

    def _follow(self) -> None:
        """Ends the changes that are undone, and sizes the last regression."""
        for each in self._of_kind("improvement", "change"):
            if each.listed_since is None and has_not_held(self._nights, each):
                self._swap(each, None)
        nights, last = self._nights, None
        for each in reversed(self._of_kind("regression")):
            back = return_from(nights, each, self._least)
            if back and back.is_proven:
                self._recover(nights, each, back)
                last = each
                continue
            if back:
                self._remeasure = back.is_first and nights.attempts() < _LEAST_REMEASUREMENTS
                self._back = back
            elif not self._passing:
                self._swap(each, brought_up_to_date(nights, each, len(nights)))
            break
        if last and self._memory.baseline_from == self._nights.number(self._nights.floor) > last.change.index:
            self._list_overshoot(last)

    def _list_overshoot(self, recovered: OpenChange) -> None:
        """A recovery has begun a new level, which may be better than the one that it returns to."""
        nights, since = self._nights, self._nights.number(self._nights.floor)
        gain = OpenChange(
            replace(recovered.change, index=since), recovered.baseline, since, nights.number(-1)
        )
        gain = resized(nights, gain, median(nights.levels[nights.floor :]), len(nights) - nights.floor)
        bounds = (gain.change.size_low or 0, gain.change.size_high or 0)
        if all(-self._worse * size >= self._least for size in bounds):
            self._memory = replace(self._memory, changes=(*self._memory.changes, gain))
            self._news[since] = "first"

    def _recover(self, nights: Nights, opened: OpenChange, back: Return) -> None:
        self._passing.append(Notice("recovery", opened.change, opened.baseline.noise))
        memory, length = self._memory, back.start - nights.position(opened.change.index)
        memory = replace(
            memory,
            changes=tuple(each for each in memory.changes if each.change.index < opened.change.index),
            recovered=(*memory.recovered, (nights.number(-1), opened)),
        )
        # Nights that are left in are a precedent for the next such scare.
        if back.is_first and MIN_SEGMENT <= length <= _LONGEST_SET_ASIDE:
            span = (opened.change.index, nights.number(back.start - 1))
            memory = replace(memory, set_aside=(*memory.set_aside, span))
        elif length >= MIN_SEGMENT:
            memory = replace(memory, baseline_from=nights.number(back.start))
        self._memory = memory
        self._mend(nights.number(back.start))
        self._remember(self._memory)

    def _mend(self, since: int) -> None:
        for each in self._of_kind("regression")[-1:]:
            self._swap(each, partly_mended(self._nights, each, since, self._min_change))

    def _look_for_step(self, baseline: Baseline) -> bool:
        """Whether it found one, or has a doubt."""
        nights = self._nights
        step = proven_step(nights, self._least, self._worse, self._shared)
        if step:
            is_late = self._nights.age(nights.number(step.move.start)) > _LATE
            # A step that was listed as faint may turn out larger.
            if self._is_news(step.move, despite_faint=not is_late):
                self._open(step.move, step.baseline.band(nights.scale), is_listed=is_late)
                return True
        found = doubts(nights, baseline, self._least, self._noise)
        weighed = [e for e in found if self._matters(e.move, self._min_change) and self._is_news(e.move)]
        for each in weighed:
            if each.proven or (self._proof and each is weighed[0]):
                is_listed = not self._matters(each.move, self._least)
                self._open(each.move, each.baseline.band(nights.scale), is_listed)
                return True
        if weighed:
            self._suspect(weighed)
        elif len(nights.measurements(len(nights) - 1)) > 1 and not self._back:
            move = Move(0, 0, baseline.level, float(nights.firsts[-1]), 0, 1)
            if is_out(nights, move.after, baseline, self._least) and self._is_news(move):
                self._confirmation = "did not reproduce"
                change = Change.of(move, nights.number(-1), nights.scale)
                self._passing.append(Notice("not_reproduced", change, baseline.band(nights.scale).noise))
        return bool(weighed)

    def _is_news(self, move: Move, despite_faint: bool = False) -> bool:
        """Not the way to or from a level that an open change already stands for."""
        scale, rises = self._nights.scale, move.after > move.before
        for each in self._of_kind("improvement", "change", *[] if despite_faint else ["faint"]):
            before, after = ends_of(self._nights, each.change)
            if (after > before) == rises and abs(move.after - before) < 1.5 * abs(after - before):
                return False
        for each in self._of_kind("regression")[-1:]:
            before, after = ends_of(self._nights, each.change)
            if (after > before) != rises:
                return not self._back
            # From its old level, a hop back to where it stood is the same regression.
            is_near = (
                not scale.matters(after, move.after - after, self._least) or (move.after > after) != rises
            )
            return not (is_near and (move.before - before) / (after - before) < 0.25)
        return True

    def _matters(self, move: Move, least: float) -> bool:
        return self._nights.scale.matters(move.before, move.after - move.before, least)

    def _suspect(self, weighed: list[Evidence]) -> None:
        nights, (evidence, *_), done = self._nights, weighed, self._nights.attempts()
        provable = any(each.provable_tonight for each in weighed)
        # Even a hopeless suspect is measured again at first: that may clear it, and it teaches the noise.
        self._remeasure = done < (MAX_REMEASUREMENTS if provable else _LEAST_REMEASUREMENTS)
        self._confirmation = "undecided" if done else None
        change = Change.of(evidence.move, nights.number(evidence.move.start), nights.scale)
        self._passing.append(Notice("suspect", change, evidence.baseline.band(nights.scale).noise))
        if not self._remeasure and self._is_step_for_the_worse(evidence.move):
            self._unproven = change

    def _look_early(self) -> None:
        """With too few nights for a baseline, only pairs can prove a step."""
        found = early_step(self._nights, self._worse, self._proof)
        if found and self._is_step_for_the_worse(found[0]) and self._is_news(found[0]):
            if self._proof:
                self._open(*found, is_listed=False)
            else:
                self._unproven = Change.of(found[0], self._nights.number(-1), self._nights.scale)

    def _is_step_for_the_worse(self, move: Move) -> bool:
        return self._worse * (move.after - move.before) > 0 and self._matters(move, self._least)

    def _open(self, move: Move, band: Band, is_listed: bool) -> None:
        nights, memory, since = self._nights, self._memory, self._nights.number(move.start)
        change = Change.of(move, since, nights.scale)
        change = sized_by_pairs(change, self._proof) if self._proof else change
        opened = OpenChange(change, band, since, nights.number(-1) if is_listed else None)
        news: News = "first"
        if is_listed:
            memory = replace(memory, listed_until=since)
        elif opened.kind(self._worse) == "regression":
            under = self._of_kind("regression")
            news = "further" if under else "first"
            for _, old in memory.recovered:
                is_above = not under or under[-1].change.index < old.change.index
                if is_above and is_same_step(nights, move, old.change):
                    change = replace(change, index=old.change.index)
                    news, opened = "back", replace(opened, change=change, has_returned=True)
            memory = replace(memory, changes=tuple(under), recovered=(), drift_since=None)
        self._memory = replace(memory, changes=(*memory.changes, opened))
        self._news[opened.change.index], self._confirmation = news, "confirmed"
        self._remeasure, self._back = False, None

    def _look_back(self, baseline: Baseline) -> None:
        nights = self._nights
        if self._back or any(each.listed_since is None for each in self._of_kind("improvement", "change")):
            return
        move = hindsight.latest_move(nights, baseline, self._memory.listed_until, self._min_change)
        if move and not hindsight.is_current(nights, move):
            self._memory = replace(self._memory, listed_until=nights.number(move.end))
        elif move and move.is_ramp:
            self._follow_drift(baseline, nights.number(move.start))
        elif move and self._is_news(move) and not self._may_yet_be_proven(move):
            self._open(move, (nights.baseline(move.start) or baseline).band(nights.scale), is_listed=True)

    def _follow_drift(self, baseline: Baseline, since: int) -> None:
        nights = self._nights
        if move := hindsight.drift_so_far(nights, baseline, since):
            change = Change.of(move, since, nights.scale)
            self._passing.append(Notice("drift", change, baseline.band(nights.scale).noise))
            self._memory = replace(self._memory, drift_since=since)
        elif self._memory.drift_since is not None:
            self._memory = replace(self._memory, drift_since=None, listed_until=nights.number(-1))

    def _may_yet_be_proven(self, move: Move) -> bool:
        return len(self._nights) - move.start <= _LATE and self._matters(move, self._least)

    def _settle(self) -> None:
        """After its last night in a finding, a change that is no regression is simply the level."""
        for each in self._of_kind("improvement", "change", "faint"):
            since = each.level_since if each.listed_since is None else each.listed_since
            is_leaving = each.listed_since is None and nights_back(self._nights, each)
            if is_leaving or self._nights.age(since) < _NIGHTS_TO_SETTLE:
                continue
            self._swap(each, None)
            if each.listed_since is None:
                self._memory = replace(self._memory, baseline_from=level_reached(self._nights, each))
            if each.kind(self._worse) == "improvement":
                self._mend(each.level_since)

    def _summed_up(self, baseline: Baseline | None) -> Judgement:
        nights, notices = self._nights, list(self._passing)
        bands = {each.change.index: each.baseline for each in self._memory.changes}
        for each in self._memory.changes:
            news = self._news.get(each.change.index)
            since = each.level_since if news else None
            notices.append(Notice(each.kind(self._worse), each.change, each.baseline.noise, news, since))
        band = baseline.band(nights.scale) if baseline else None
        if lead := leading(notices):
            state, reason = changed_state(nights, notices, lead, self._least, self._back, self._remeasure)
            band = band if lead.kind in ("suspect", "drift") else bands[lead.change.index]
        else:
            state, reason = quiet_state(nights, notices, baseline)
        change = lead.change if lead else None
        return Judgement(
            state, reason, self._memory, band, change, self._confirmation, self._remeasure, tuple(notices)
        )
