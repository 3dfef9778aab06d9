"""Cases that did not pass, grouped by their category and then by their reason."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from nightbench.presentation.categories import CATEGORIES, QUARANTINED, SKIPPED, category
from nightbench.presentation.palette import Tone
from nightbench.run.executions import Execution
from nightbench.store.pages_runs import CaseRow

Case = TypeVar("Case", Execution, CaseRow)


@dataclass(frozen=True)
class ProblemGroup(Generic[Case]):
    name: str
    reasons: Sequence[tuple[str, Sequence[Case]]]
    """The commonest first."""

    @property
    def count(self) -> int:
        return sum(len(cases) for _, cases in self.reasons)

    @property
    def tone(self) -> Tone:
        return "muted" if self.name in (QUARANTINED, SKIPPED) else "bad"


def group_problems(cases: Iterable[Case], without: Collection[str] = ()) -> list[ProblemGroup[Case]]:
    reasons: dict[str, dict[str, list[Case]]] = {name: {} for name in CATEGORIES}
    for each in cases:
        if name := category(each):
            reasons[name].setdefault(each.reason or each.reason_code or each.status, []).append(each)
    return [
        ProblemGroup(name, sorted(found.items(), key=lambda entry: -len(entry[1])))
        for name, found in reasons.items()
        if found and name not in without
    ]
