"""What the pairs say of every series and every break in them, and which cases need more."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import get_args

from nightbench.agent.reasons import Reason
from nightbench.presentation.wording import counted, duration
from nightbench.run.executions import Execution
from nightbench.run.gates import GateSeries, GateVerdict
from nightbench.run.series import Place
from nightbench.steps.pairing.cases import PairedCase, SeriesKey, SeriesPairs, whole_s
from nightbench.steps.pairing.endings import endings_of
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.metrics import declaration, stated_min_change
from nightbench.verdict.pairs import GATE_ERROR, fewest_pairs

MOST_PAIRS = 500
_PAIRS_FOR_A_RARE_BREAK = 100
_HUNG_S, _HUNG_TIMES = 10.0, 10


class Verdicts:
    """`cases` has every planned place, and `specs` their benchmarks. All series share the error."""

    def __init__(
        self, cases: Mapping[Place, PairedCase], specs: Mapping[Place, Benchmark], margin: float
    ) -> None:
        error = GATE_ERROR / max(1, sum(len(case.series) or 1 for case in cases.values()))
        self.fewest, self._paired = fewest_pairs(error), cases
        self._cases = [_Case(place, case, specs[place], margin, error) for place, case in cases.items()]

    def unsettled(self) -> dict[Place, PairedCase]:
        return {each.place: self._paired[each.place] for each in self._cases if each.wants_more()}

    def series(self) -> list[GateSeries]:
        """The most pressing first."""
        found = [one for each in self._cases for one in each.series()]
        order = get_args(GateVerdict)
        found.sort(key=lambda one: 0 if one.verdict == "same" else -abs(one.size or 0))
        return sorted(found, key=lambda one: (not one.fails, order.index(one.verdict)))

    def skipped(self) -> list[Execution]:
        """One execution of each case that both sides skip."""
        return [one.skips[0] for each in self._cases for one in each.endings.values() if one.is_skipped()]


class _Case:
    def __init__(self, place: Place, case: PairedCase, spec: Benchmark, margin: float, error: float) -> None:
        self.place, self._case, self._spec = place, case, spec
        self._error, self._fewest = error, fewest_pairs(error)
        self._judged = {
            key: each.judged(self._margin(key, margin), error) for key, each in case.series.items()
        }
        self.endings = endings_of(case, place[2])

    def _margin(self, key: SeriesKey, margin: float) -> float:
        declared = declaration(self._spec.metrics, key[1])
        return max(
            margin, (declared and stated_min_change(self._spec.metrics, key[1], declared.min_change)) or 0
        )

    def wants_more(self) -> bool:
        count = len(self._case.pairs)
        if self._case.planned >= MOST_PAIRS:
            return False
        if not count or any(ended.is_broken_by_head(self._error) for ended in self.endings.values()):
            return count < self._fewest
        # At the rate so far, it would take this long to prove that head breaks more often.
        excesses = (ended.alone("head") - ended.alone("base") for ended in self.endings.values())
        if any(n > 0 and count * max(1, self._fewest / (n + 1)) < _PAIRS_FOR_A_RARE_BREAK for n in excesses):
            return True
        # A series that few pairs give would never get enough.
        return any(not each.is_settled() and 4 * each.pairs >= count for each in self._judged.values())

    def series(self) -> Iterator[GateSeries]:
        found = [*self._cut_short(), *filter(None, map(self._trouble, self.endings))]
        troubled = {each.case for each in found}
        for key, series in self._case.series.items():
            if series.base or not (key[0] in troubled or self.place[2] in troubled):
                found.append(self._measured(key, series))
        for each in found:
            note = "; ".join(filter(None, ["quarantined, so it fails nothing", each.note]))
            is_excused = self._spec.quarantine and each.verdict not in ("same", "faster")
            yield replace(each, fails=False, quarantined=True, note=note) if is_excused else each

    def _whole(self, case: str, verdict: GateVerdict, note: str, fails: bool = False) -> GateSeries:
        pairs = len(self._case.pairs)
        return GateSeries(*self.place[:2], case, None, {}, verdict, pairs=pairs, note=note, fails=fails)

    def _cut_short(self) -> Iterator[GateSeries]:
        ran = self._case.executions
        cut = max((e for e in ran if e.reason_code == Reason.DEADLINE), key=whole_s, default=None)
        base_s = max((whole_s(e) for e in ran if e.side == "base" and e.trended), default=0)
        if cut and cut.side == "head" and base_s and whole_s(cut) > max(_HUNG_S, _HUNG_TIMES * base_s):
            note = f"head had run for {duration(whole_s(cut))} when the budget ended; base takes {duration(base_s)}"
            yield self._whole(self.place[2], "broken", note, fails=True)
        elif not self._case.pairs:
            doing = "building" if cut and [each.name for each in cut.phases] == ["build"] else "running"
            note = f"{cut.side} was still {doing}" if cut and cut.duration_s else "it had no whole pair"
            yield self._whole(self.place[2], "undecided", f"when the measuring ended, {note}")

    def _trouble(self, case: str) -> GateSeries | None:
        ended, count = self.endings[case], len(self._case.pairs)
        head, base = ended.bad["head"], ended.bad["base"]
        often = f"in {len(head)} of {count} pairs on head, and in {len(base)} on base"
        if ended.is_broken_by_head(self._error):
            where = "on head alone" if ended.alone("head") == count else often
            return self._whole(case, "broken", f"{head[0].status} {where}: {head[0].reason}", fails=True)
        if never := [side for side, bad in ended.bad.items() if bad and not ended.good[side]]:
            first, where = ended.bad[never[-1]][0], "both sides" if len(never) > 1 else never[0]
            return self._whole(case, "broken", f"{first.status} on {where}, so not compared: {first.reason}")
        if len(head) > len(base):
            return self._whole(
                case, "undecided", f"{head[0].status} {often}, which may be chance: {head[0].reason}"
            )
        if ended.skips and not ended.is_skipped() and not all(ended.good.values()):
            return self._whole(
                case, "undecided", f"skipped on {ended.skips[0].side}: {ended.skips[0].reason}"
            )
        return None

    def _measured(self, key: SeriesKey, series: SeriesPairs) -> GateSeries:
        judged, described = self._judged[key], series.described
        declared = declaration(self._spec.metrics, key[1])
        # The limit that its labels choose would then check nothing.
        is_unchecked = series.sides == {"base"} and declared and declared.gate and declared.limits
        verdict: GateVerdict = "broken" if is_unchecked else judged.verdict
        return GateSeries(
            *self.place[:2],
            *key[:2],
            json.loads(key[2]),
            verdict,
            judged.size,
            *judged.interval,
            judged.pairs,
            judged.base,
            judged.head,
            described.unit,
            described.better,
            self._note(key, series),
            fails=verdict in ("slower", "broken"),
        )

    def _note(self, key: SeriesKey, series: SeriesPairs) -> str | None:
        judged, ended = self._judged[key], self.endings[key[0]]
        if len(series.sides) == 1:
            return f"only {next(iter(series.sides))} gives it"
        if series.other_unit:
            return f"it comes in {series.described.unit} and in {series.other_unit}; declare its unit"
        if not judged.pairs:
            return "no pair gave it on both sides, on one node"
        if judged.verdict == "undecided" and judged.is_settled():
            return "it has changed, and has no direction; set its better to higher or lower"
        if judged.verdict == "undecided" and judged.pairs < self._fewest:
            return f"a verdict takes at least {self._fewest} pairs"
        if (bad := ended.bad["base"]) and len(bad) >= len(ended.bad["head"]):
            sides = f"{counted(len(ended.bad['base']), 'time')} on base and {len(ended.bad['head'])} on head"
            return f"it broke or failed {sides}, and those pairs are left out: {bad[0].reason}"
        return None
