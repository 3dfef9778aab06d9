"""What the pairs say of every series and every break in them, and which cases need more."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from nightbench.agent.reasons import Reason
from nightbench.presentation.wording import counted, duration
from nightbench.run.executions import Execution
from nightbench.run.gates import GateSeries, GateVerdict, Side
from nightbench.run.series import Place
from nightbench.steps.pairing.cases import PairedCase, SeriesKey, SeriesPairs, whole_s
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.metrics import declaration, stated_min_change
from nightbench.verdict.pairs import GATE_ERROR, fewest_pairs, happens_more_often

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
        return [rows.skips[0] for each in self._cases for rows in each.rows.values() if rows.is_skipped()]


@dataclass
class _Rows:
    """How one case, or one test, ended on each side."""

    good: dict[Side, list[Execution]]
    bad: dict[Side, list[Execution]]
    skips: list[Execution]

    def is_skipped(self) -> bool:
        return not any([*self.good.values(), *self.bad.values()])

    def alone(self, side: Side) -> int:
        """In how many pairs it broke or failed on this side, and not on the other."""
        other = {each.pair for each in self.bad["head" if side == "base" else "base"]}
        return sum(each.pair not in other for each in self.bad[side])

    def is_broken_by_head(self, error: float) -> bool:
        """A case that is as flaky on both sides must not fail the gate, so a break now and then needs proof."""
        never_passed = self.bad["head"] and not self.good["head"] and self.alone("head")
        return bool(never_passed) or happens_more_often(self.alone("head"), self.alone("base"), error)


class _Case:
    def __init__(self, place: Place, case: PairedCase, spec: Benchmark, margin: float, error: float) -> None:
        self.place, self._case, self._spec = place, case, spec
        self._error, self._fewest = error, fewest_pairs(error)
        self._judged = {
            key: each.judged(self._margin(key, margin), error) for key, each in case.series.items()
        }
        self.rows: dict[str, _Rows] = {}
        for side, each in (
            (s, e) for pair in case.pairs for s, found in pair.items() for e in found.values()
        ):
            rows = self.rows.setdefault(
                each.case, _Rows({"base": [], "head": []}, {"base": [], "head": []}, [])
            )
            is_bad = each.status != "passed" and not each.trended
            (rows.skips if each.status == "skipped" else (rows.bad if is_bad else rows.good)[side]).append(
                each
            )
        # A pytest suite that broke as a whole on base says nothing for its tests there.
        for rows in self.rows.values() if place[2] in self.rows else ():
            rows.bad["base"] = rows.bad["base"] or self.rows[place[2]].bad["base"]

    def _margin(self, key: SeriesKey, margin: float) -> float:
        declared = declaration(self._spec.metrics, key[1])
        return max(
            margin, (declared and stated_min_change(self._spec.metrics, key[1], declared.min_change)) or 0
        )

    def wants_more(self) -> bool:
        count = len(self._case.pairs)
        if self._case.planned >= MOST_PAIRS:
            return False
        if not count or any(rows.is_broken_by_head(self._error) for rows in self.rows.values()):
            return count < self._fewest
        # At the rate so far, it would take this long to prove that head breaks more often.
        excesses = (rows.alone("head") - rows.alone("base") for rows in self.rows.values())
        if any(n > 0 and count * max(1, self._fewest / (n + 1)) < _PAIRS_FOR_A_RARE_BREAK for n in excesses):
            return True
        # A series that few pairs give would never get enough.
        return any(not each.is_settled() and 4 * each.pairs >= count for each in self._judged.values())

    def series(self) -> Iterator[GateSeries]:
        found = [*self._cut_short(), *filter(None, map(self._trouble, self.rows))]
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
        rows = self._case.executions
        cut = max((e for e in rows if e.reason_code == Reason.DEADLINE), key=whole_s, default=None)
        base_s = max((whole_s(e) for e in rows if e.side == "base" and e.trended), default=0)
        if cut and cut.side == "head" and base_s and whole_s(cut) > max(_HUNG_S, _HUNG_TIMES * base_s):
            note = f"head had run for {duration(whole_s(cut))} when the budget ended; base takes {duration(base_s)}"
            yield self._whole(self.place[2], "broken", note, fails=True)
        elif not self._case.pairs:
            doing = "building" if cut and [each.name for each in cut.phases] == ["build"] else "running"
            note = f"{cut.side} was still {doing}" if cut and cut.duration_s else "it had no whole pair"
            yield self._whole(self.place[2], "undecided", f"when the measuring ended, {note}")

    def _trouble(self, case: str) -> GateSeries | None:
        rows, count = self.rows[case], len(self._case.pairs)
        head, base = rows.bad["head"], rows.bad["base"]
        often = f"in {len(head)} of {count} pairs on head, and in {len(base)} on base"
        if rows.is_broken_by_head(self._error):
            where = "on head alone" if rows.alone("head") == count else often
            return self._whole(case, "broken", f"{head[0].status} {where}: {head[0].reason}", fails=True)
        if never := [side for side, bad in rows.bad.items() if bad and not rows.good[side]]:
            first, where = rows.bad[never[-1]][0], "both sides" if len(never) > 1 else never[0]
            return self._whole(case, "broken", f"{first.status} on {where}, so not compared: {first.reason}")
        if len(head) > len(base):
            return self._whole(
                case, "undecided", f"{head[0].status} {often}, which may be chance: {head[0].reason}"
            )
        if rows.skips and not rows.is_skipped() and not all(rows.good.values()):
            return self._whole(case, "undecided", f"skipped on {rows.skips[0].side}: {rows.skips[0].reason}")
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
        judged, rows = self._judged[key], self.rows[key[0]]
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
        if (bad := rows.bad["base"]) and len(bad) >= len(rows.bad["head"]):
            sides = f"{counted(len(rows.bad['base']), 'time')} on base and {len(rows.bad['head'])} on head"
            return f"it broke or failed {sides}, and those pairs are left out: {bad[0].reason}"
        return None
