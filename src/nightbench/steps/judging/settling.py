"""Settles what history cannot: a step for the worse is held against the last good commit, in pairs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from nightbench.presentation.findings import blame_of, unmeasurable
from nightbench.run.follow_up import Control
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.store.circumstances import around, circumstances
from nightbench.store.verdicts import Measured, start_of
from nightbench.verdict.bisect import MOST_PAIRS, NIGHT_ERROR, Blame, Levels, code_or_machine
from nightbench.verdict.changes import Change
from nightbench.verdict.nights import Judgement
from nightbench.verdict.pairs import GATE_ERROR, fewest_pairs
from nightbench.verdict.suite_night import SuiteNight


def settle(
    judged: JudgedRun, night: SuiteNight, judgements: Mapping[int, Judgement]
) -> tuple[dict[int, Judgement], list[Control]]:
    """The judgements with what tonight's pairs prove, and the pairs that are still needed, largest step first."""
    settled, controls, doubts = dict(judgements), [], _doubts(judged, judgements)
    error, revision = min(NIGHT_ERROR, GATE_ERROR / (len(doubts) or 1)), judged.record.revision or ""
    for one, change, good in doubts:
        before = judgements[one.id]
        levels = Levels(change.before, change.after, before.baseline.noise if before.baseline else 0)
        base, blame = _blame(
            judged,
            one,
            good,
            partial(code_or_machine, levels=levels, error=error, least=night.least_step(one.id) / 2),
        )
        case = judged.controls(one, base)
        broken = case.never_measured()
        if blame.is_code:
            settled[one.id] = night.proven(one.id, blame.paired)
            judged.proven_against[one.id] = base
        elif case.pairs:
            said = unmeasurable(broken) if broken else blame_of(blame, good, revision).text
            settled[one.id] = replace(before, reason=f"{before.reason}. {said}")
            judged.cleared[one.id] = said
        if blame.cause == "undecided" and not broken and case.planned < MOST_PAIRS:
            controls.append(Control(judged.standing[one.place].planned_place, good, fewest_pairs(error)))
    return settled, controls


def _blame(judged: JudgedRun, one: Measured, good: str, weigh: Callable[..., Blame]) -> tuple[str, Blame]:
    """A proof against another commit stands, where a backfill or a forgotten run has since changed the good one."""

    def against(base: str) -> tuple[str, Blame]:
        return base, weigh(partial(judged.controls(one, base).judged, (one.case, one.metric, one.labels)))

    measured = {each.revision or "" for each in judged.later(one, "control") if each.side == "base"}
    others = map(against, () if good in measured else sorted(measured))
    return next((each for each in others if each[1].is_code), None) or against(good)


def _doubts(judged: JudgedRun, judgements: Mapping[int, Judgement]) -> list[tuple[Measured, Change, str]]:
    """Each with the commit of its last run before the step, where that is not tonight's."""
    revision, connection = judged.record.revision, judged.connection
    steps = [(one, step) for one in judged.series if revision and (step := judgements[one.id].unproven)]
    if not revision or not steps:
        return []
    found = around(
        connection, judged.record.run_id, [(one.id, start_of(step.index), 1) for one, step in steps]
    )
    known = circumstances(connection, (number for each in found for number in each.earlier))
    doubts = [
        (one, step, good)
        for (one, step), each in zip(steps, found, strict=True)
        for number in each.earlier
        if number in known and (good := known[number].revision) and not revision.startswith(good)
    ]
    return sorted(doubts, key=lambda each: -abs(each[1].size or 1))
