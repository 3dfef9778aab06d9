"""Compares the profiles that have been collected, and writes what they say into the run folder."""

import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from nightbench.errors import NightbenchError
from nightbench.presentation.profiles import sentence
from nightbench.profiles.comparison import Side, compare
from nightbench.report.flame_graph import Graph, flame_graph
from nightbench.run.executions import Execution, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.profiles import (
    FLAME_GRAPH_FILE,
    Compared,
    ProfileAsk,
    Taken,
    case_folder,
    read_compared,
    read_stacks,
    read_taken,
    write_compared,
)
from nightbench.run.record import Run
from nightbench.run.series import Place
from nightbench.steps.profiling.costs import repeat_s
from nightbench.steps.profiling.rounds import Planned
from nightbench.suite.identity import slug
from nightbench.verdict.cause import short

_NOTICEABLE = 0.01
"""A repeat that is longer by less than this share of itself is as long as before."""
_NONE_KEPT = "none was kept with this `profile` from before the regression, to set tonight's against"
_ESTIMATED = "its times are shares of the command's wall time, since profile.unit is not set"


class NoProfile(NightbenchError):
    """Says why."""


class _Profiles(NamedTuple):
    """Of one side."""

    files: RunFolder
    taken: Sequence[Taken]
    name: str
    repeat_s: float | None = None

    def side(self) -> Side:
        """Without the longest and shortest of four or more: other work adds time, and a profiler may miss some."""
        repeats = sorted((s, each.file(n)) for each in self.taken for n, s in enumerate(each.totals_s, 1))
        usual = repeats[1:-1] if len(repeats) > 3 else repeats
        return Side((read_stacks(self.files, name) for _, name in usual), self.taken[0].period_s)


def compare_profiles(
    run: Run, asks: Sequence[ProfileAsk], planned: Planned, executions: Sequence[Execution]
) -> list[Compared]:
    """All that the run has. Each case is compared once, when its steps have ended."""
    recorded = read_compared(run.folder)
    found = {each.place: each for each in still_true(recorded, planned)}
    for ask in (ask for ask in asks if ask.is_compared and ask.place in planned):
        if ask.place not in found or not _is_latest(found[ask.place], planned):
            own = [each for each in executions if each.planned_place == ask.place]
            found[ask.place] = _compared(run, ask, planned, own)
    if (compared := list(found.values())) != recorded:
        write_compared(run.folder, compared)
        _draw(run.folder, run.info.suite, compared)
    return compared


def still_true(compared: Sequence[Compared], planned: Planned) -> list[Compared]:
    """Once the run has measured again, a case that had no profile gets another try."""
    return [each for each in compared if each.graph or _is_latest(each, planned)]


def _is_latest(compared: Compared, planned: Planned) -> bool:
    return compared.place in planned and planned[compared.place][-1][0].attempt == compared.attempt


def _draw(files: RunFolder, suite: str, compared: Sequence[Compared]) -> None:
    drawn = ((each, files.read_json(_graph_file(each.place))) for each in compared if each.graph)
    if graphs := [Graph(each.graph or "", each.title, each.text, *tree) for each, tree in drawn if tree]:
        files.write(FLAME_GRAPH_FILE, flame_graph(suite, graphs))
    else:
        files.remove(FLAME_GRAPH_FILE)


def taken_of(run: Run, place: Place, planned: Planned, side: str | None = None) -> list[Taken]:
    """Those with a profile. Raises `NoProfile` if there is none."""
    steps = [(step, site) for step, site in planned[place] if step.side == side]
    taken = [each for step, _ in steps if (each := read_taken(run.folder, place, step.attempt))]
    if with_profile := [each for each in taken if each.totals_s]:
        return with_profile
    losses = (loss.reason for _, site in steps if (loss := site.loss(run.folder)))
    raise NoProfile(next((each.trouble for each in taken if each.trouble), next(losses, "it left none")))


def _graph_file(place: Place) -> str:
    return f"{case_folder(place)}/flames.json"


def _compared(run: Run, ask: ProfileAsk, planned: Planned, timed: Sequence[Execution]) -> Compared:
    said = partial(Compared, *ask.place, finding=ask.finding, attempt=planned[ask.place][-1][0].attempt)
    try:
        base, head = (
            _paired(run, ask, planned, timed) if ask.sides else _against_kept(run, ask, planned, timed)
        )
        longer_s = head.repeat_s - base.repeat_s if base.repeat_s and head.repeat_s else 0
        change_s = longer_s if longer_s > _NOTICEABLE * (base.repeat_s or 0) else None
        comparison = compare(base.side(), head.side(), change_s)
    except NoProfile as why:
        return said(str(why))
    except FileNotFoundError:
        return said("its files were pruned")
    # A command of the user's own may well profile only a few of the steps.
    is_own = head.taken[0].tool == "command"
    covered = min(1, comparison.base_s / base.repeat_s) if is_own and base.repeat_s else 1
    text, explains = sentence(comparison, change_s, covered)
    taken = [*base.taken, *head.taken]
    notes = [_ESTIMATED] * any(each.estimated for each in taken) + [n for each in taken for n in each.notes]
    notes += [] if ask.sides else [f"against {base.name}"]
    text += f" ({'; '.join(list(dict.fromkeys(notes))[:3])})" if notes else ""
    run.folder.write(_graph_file(ask.place), json.dumps([base.name, head.name, comparison.frames]))
    return said(text, explains, slug(" ".join(ask.place)))


def _paired(run: Run, ask: ProfileAsk, planned: Planned, timed: Sequence[Execution]) -> list[_Profiles]:
    sides = []
    for side, revision in zip(("base", "head"), ask.sides or (), strict=True):
        name = f"{side} ({short(revision)})" if revision else side
        own = [each for each in timed if each.side == side and each.revision == revision]
        sides.append(_Profiles(run.folder, taken_of(run, ask.place, planned, side), name, repeat_s(own)))
    if sides[0].repeat_s is None and ask.earlier:  # no control ran for this case
        _, folder, place = ask.earlier[0]
        sides = [
            sides[0]._replace(repeat_s=_repeat_then_s(RunFolder(folder), place)),
            sides[1]._replace(repeat_s=repeat_s([each for each in timed if not each.side])),
        ]
    return sides


def _against_kept(run: Run, ask: ProfileAsk, planned: Planned, timed: Sequence[Execution]) -> list[_Profiles]:
    tonight = _Profiles(run.folder, taken_of(run, ask.place, planned), "tonight", repeat_s(timed))
    for run_id, folder, place in ask.earlier:
        files = RunFolder(folder)
        kept = read_taken(files, place)
        if kept and kept.totals_s and kept.side is None and kept.recipe == tonight.taken[0].recipe:
            return [_Profiles(files, [kept], f"run {run_id}", _repeat_then_s(files, place)), tonight]
    raise NoProfile(_NONE_KEPT)


def _repeat_then_s(files: RunFolder, place: Place) -> float | None:
    outcome = read_outcome(files)
    return repeat_s([each for each in outcome.standing() if each.place == place]) if outcome else None
