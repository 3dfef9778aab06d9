"""Cases that did not pass, grouped by their category and then by their reason."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from nightbench.presentation.categories import CATEGORIES, QUARANTINED, SKIPPED, category
from nightbench.presentation.palette import Tone
from nightbench.run.executions import Execution


@dataclass(frozen=True)
class ProblemGroup:
    name: str
    reasons: Sequence[tuple[str, Sequence[Execution]]]
    """The commonest first."""
    used_to_run: bool = False
    """For skipped cases: whether they used to be measured."""

    @property
    def count(self) -> int:
        return sum(len(cases) for _, cases in self.reasons)

    @property
    def tone(self) -> Tone:
        return "muted" if self.name in (QUARANTINED, SKIPPED) and not self.used_to_run else "bad"


def group_problems(cases: Iterable[Execution], without: Collection[str] = ()) -> list[ProblemGroup]:
    reasons: dict[str, dict[str, list[Execution]]] = {name: {} for name in CATEGORIES}
    for each in cases:
        if name := category(each):
            reasons[name].setdefault(each.reason or each.reason_code or each.status, []).append(each)
    return [
        ProblemGroup(name, sorted(found.items(), key=lambda entry: -len(entry[1])))
        for name, found in reasons.items()
        if found and name not in without
    ]
