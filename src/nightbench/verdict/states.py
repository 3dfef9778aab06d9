"""The one state of a series that has several findings or none, and its reason in words."""

from collections.abc import Sequence

from nightbench.verdict.baseline import MIN_BASELINE, Baseline, Nights
from nightbench.verdict.nights import Notice, State
from nightbench.verdict.open_change import Return

_STATES: dict[str, State] = {
    "regression": "regressed",
    "suspect": "suspect",
    "faint": "faint",
    "change": "changed",
    "improvement": "improved",
    "drift": "drifting",
}
"""By kind of finding, most important first."""


def leading(notices: Sequence[Notice]) -> Notice | None:
    """The latest of the most important kind."""
    return next((each for kind in _STATES for each in notices[::-1] if each.kind == kind), None)


def changed_state(
    nights: Nights,
    notices: Sequence[Notice],
    lead: Notice,
    least: float,
    back: Return | None,
    remeasure: bool,
) -> tuple[State, str]:
    change, steps = lead.change, [each.change for each in notices if each.kind == "regression"]
    said = [
        change.describe() + ("" if change.size is None else f" against a baseline of {change.before:.6g}")
    ]
    if lead.kind == "drift":
        said = [f"{change.describe()} over {nights.age(change.index)} runs"]
    elif lead.kind == "suspect":
        said.append("not confirmed yet" if remeasure else "only more nights can tell")
    elif lead.kind == "faint":
        is_small = change.size is not None and abs(change.size) < least
        said.append(f"{f'under {100 * least:g}%' if is_small else 'proven late'}, so it fails nothing")
    if len(steps) > 1:
        said.append(f"step {len(steps)} since the level of {steps[0].before:.6g}")
    if back:
        said.append(
            f"back at the old level for {len(nights) - back.start} of the {back.needed} nights of a recovery"
        )
    return _STATES[lead.kind], "; ".join(said)


def quiet_state(nights: Nights, notices: Sequence[Notice], baseline: Baseline | None) -> tuple[State, str]:
    for each in notices[-1:]:
        back = f"back from {each.change.describe()} to the baseline of {each.change.before:.6g}"
        return "stable", back if each.kind == "recovery" else "did not reproduce"
    if baseline:
        level = f"the baseline of {nights.scale.value(baseline.level):.6g}"
        if abs(nights.levels[-1] - baseline.level) > baseline.reach:
            return "stable", f"off {level}, but too little to matter, or as on other nights"
        return "stable", f"in line with {level}"
    calm = int(nights.calm.searchsorted(len(nights) - 1))
    if calm < MIN_BASELINE:
        return "not judged", f"a baseline needs {MIN_BASELINE} earlier undisturbed runs, and there are {calm}"
    return "not judged", "no undisturbed run has been measured at the accepted level yet"
