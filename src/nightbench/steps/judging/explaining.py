"""Finds what differs about executions, and what that says about each finding."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice

from nightbench.presentation.findings import blame_of, unmeasurable
from nightbench.run.follow_up import Control
from nightbench.steps.judging.detections import Detection, FindingGroup
from nightbench.steps.judging.judged_run import JudgedRun
from nightbench.store.circumstances import around, circumstances
from nightbench.store.configurations import configurations
from nightbench.store.findings import Causes, Explanation, Known
from nightbench.store.verdicts import Measured, Verdict
from nightbench.suite.identity import site_name
from nightbench.verdict.bisect import BLAME_ERROR, MOST_PAIRS, Levels, code_or_machine
from nightbench.verdict.cause import Cause, short
from nightbench.verdict.causes import Circumstances, differences, gaps, may_be_disturbed, no_evidence
from nightbench.verdict.configuration_causes import TOPICS
from nightbench.verdict.pairs import fewest_pairs

_USUAL_NIGHTS = 7
"""A condition that lasts for most of these is the machine's normal state, and disturbs no more."""
_EXECUTIONS_AT_ONCE = 500
_SITES_EXPLAINED = 3


def disturbed_executions(judged: JudgedRun) -> set[int]:
    doubtful = [
        (one, judged.record.started_at, _USUAL_NIGHTS)
        for one in {one.execution_id: one for one in judged.series}.values()
        if may_be_disturbed(judged.standing[one.place].telemetry)
    ]
    return {number for number, found in _differences(judged, doubtful) if any(c.disturbs for c in found)}


def execution_differences(
    judged: JudgedRun, verdicts: Mapping[int, Verdict]
) -> Iterator[tuple[int, bool, Causes]]:
    """An execution with a change is held against the nights before that, and a quiet one against last night."""
    now, wanted = judged.record.started_at, dict[int, tuple[Measured, datetime, int]]()
    for one in judged.series:
        verdict = verdicts[one.id]
        is_quiet = not (verdict.change_at or verdict.confirmation or verdict.disturbed)
        asked = (one, verdict.change_at or now, 1 if is_quiet else _USUAL_NIGHTS)
        wanted[one.execution_id] = min(
            asked, wanted.get(one.execution_id, asked), key=lambda each: (each[1], -each[2])
        )
    for number, found in _differences(judged, list(wanted.values())):
        if found:
            yield (
                number,
                verdicts[wanted[number][0].id].disturbed,
                [replace(cause, more=()).as_json() for cause in found],
            )


def _differences(
    judged: JudgedRun, wanted: Sequence[tuple[Measured, datetime, int]]
) -> Iterator[tuple[int, list[Cause]]]:
    for start in range(0, len(wanted), _EXECUTIONS_AT_ONCE):
        batch = wanted[start : start + _EXECUTIONS_AT_ONCE]
        found = around(
            judged.connection, judged.record.run_id, [(one.id, at, most) for one, at, most in batch]
        )
        pairs = [(one.execution_id, each.earlier) for (one, *_), each in zip(batch, found, strict=True)]
        known = circumstances(judged.connection, (n for now, earlier in pairs for n in (now, *earlier)))
        for now, earlier in pairs:
            yield now, differences(known[now], [known[n] for n in earlier if n in known])


def explain(
    judged: JudgedRun, group: FindingGroup, known: Known | None
) -> tuple[Explanation, Control | None]:
    """With the control that is still to be measured. An old finding keeps the evidence of its first night."""
    if known and (_has_old_controls(judged, group) or not (group.new or _is_open(judged, group, known))):
        return _with_return(group, known.explanation), None
    largest: dict[tuple[str, str], Detection] = {}
    for detection in group.telling():
        largest.setdefault(detection.series.place[:2], detection)
    detections = list(largest.values())[:_SITES_EXPLAINED]
    compared = [_compared(judged, detection) for detection in detections]
    peers = group.key.kind == "outlier"
    causes = _merged(detections, [differences(now, others, peers=peers) for now, others in compared])
    now, others = compared[0]
    causes = causes or [no_evidence(now, others, peers=peers)]
    good, bad = others[0].revision if others else None, now.revision
    good = judged.proven_against.get(detections[0].series.id, good)
    blame, control = None, None
    if group.key.kind == "regression" and good and bad and judged.record.revision:
        if good == bad:
            blame, verdict = "machine", Cause("control", f"Not the code: the commit is still {short(good)}")
            causes = [*causes, verdict]
        else:
            blame, said, control = _control(judged, group, good)
            causes = [*causes, *said]
    elif group.key.kind == "suspect":
        said_of = (judged.cleared.get(each.series.id) for each in group.detections)
        causes = [*(Cause("control", text) for text in islice(filter(None, said_of), 1)), *causes]
    if known and known.bisection:  # it has measured the same two commits, and more
        blame, control = known.explanation.blame or blame, None
    listed = [cause.as_json() for cause in (*causes, *gaps(now, others, peers=peers))]
    bisection = known.bisection["text"] if known and known.bisection else None
    return _with_return(group, Explanation(ordered(listed, blame, bisection), good, bad, blame)), control


def _with_return(group: FindingGroup, explanation: Explanation) -> Explanation:
    if group.returned_with is None:
        return explanation
    text = f"It had recovered, and is back since run {group.returned_with}; the other evidence is of its first time"
    others = [cause for cause in explanation.causes if cause["topic"] != "return"]
    return explanation._replace(causes=[Cause("return", text).as_json(), *others])


def ordered(causes: Causes, blame: str | None, bisection: str | None) -> Causes:
    """An experiment that points at the code tells more than any reading, and one that clears it drops the commits."""
    causes = [cause for cause in causes if cause["topic"] != "bisection"]
    if blame in ("code", "both"):
        causes = [cause for cause in causes if cause["topic"] != "none"]
        causes.sort(
            key=lambda cause: (
                1 if cause.get("explains") else {"control": 0, "commits": 2}.get(cause["topic"], 3)
            )
        )
    elif blame in ("machine", "gone"):
        causes = [cause for cause in causes if cause["topic"] != "commits"]
    if not bisection:
        return causes
    found = Cause("bisection", bisection).as_json()
    return [found, *causes] if blame in ("code", "both") else [*causes, found]


def _has_old_controls(judged: JudgedRun, group: FindingGroup) -> bool:
    """Those of format 1 are no pairs, so what they showed stands."""
    return any(not each.side for one in group.detections for each in judged.later(one.series, "control"))


def _is_open(judged: JudgedRun, group: FindingGroup, known: Known) -> bool:
    """Its control never ran, or ran tonight."""
    if any(each.series.id in judged.cleared for each in group.detections) and group.key.kind == "suspect":
        return True
    if group.key.kind != "regression" or not known.explanation.good_revision or not judged.record.baseline:
        return False
    return known.explanation.blame is None or any(judged.later(c.series, "control") for c in group.detections)


def _compared(judged: JudgedRun, detection: Detection) -> tuple[Circumstances, list[Circumstances]]:
    now, others = detection.series.execution_id, [peer.execution_id for peer in detection.peers]
    if detection.kind != "outlier":
        [found] = around(
            judged.connection,
            judged.record.run_id,
            [(detection.series.id, detection.began_at, _USUAL_NIGHTS)],
        )
        # A step is explained by its first night. A drift has gone furthest tonight.
        now, others = now if detection.kind == "drift" else found.first or now, found.earlier
    known = circumstances(judged.connection, [now, *others])
    elsewhere = (
        peer.execution_id for peer in detection.fleet if peer.place[:2] != detection.series.place[:2]
    )
    fleet = list(configurations(judged.connection, elsewhere).values()) if detection.fleet else []
    return known.get(now, Circumstances())._replace(fleet=fleet), [known[n] for n in others if n in known]


def _merged(detections: Sequence[Detection], found: Sequence[Collection[Cause]]) -> list[Cause]:
    """What holds on only some of a finding's hosts says where."""
    merged = []
    for detection, causes in zip(detections, found, strict=True):
        for cause in causes:
            says_where = detection.kind == "outlier" and cause.topic in TOPICS
            everywhere = says_where or all(cause in others for others in found)
            where = "" if everywhere else f" (on {site_name(detection.series.target, detection.series.host)})"
            merged.append(Cause(cause.topic, cause.text + where, more=cause.more))
    return list(dict.fromkeys(merged))


def _control(
    judged: JudgedRun, group: FindingGroup, good: str
) -> tuple[str | None, list[Cause], Control | None]:
    """One series stands for the finding: the largest change, unless another's control has begun."""
    detection = next(
        (c for c in group.detections if judged.controls(c.series, good).planned), group.telling()[0]
    )
    one, part, revision = detection.series, detection.part, judged.record.revision or ""
    if revision == good:
        return (
            "machine",
            [Cause("control", f"Not the code: the last good commit {short(good)} is slow now")],
            None,
        )
    case = judged.controls(one, good)
    control = Control(judged.standing[one.place].planned_place, good, fewest_pairs(BLAME_ERROR))
    if not case.planned:
        return None, [], control
    if broken := case.never_measured():
        return "undecided", [Cause("control", unmeasurable(broken))], None
    judge = partial(case.judged, (one.case, one.metric, one.labels))
    blame = code_or_machine(judge, Levels(part.before, part.after, part.noise or 0))
    goes_on = blame.cause == "undecided" and case.planned < MOST_PAIRS
    return blame.cause, [blame_of(blame, good, revision)], control if goes_on else None
