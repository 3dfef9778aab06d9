"""Cases that did not pass, grouped by the report's categories and then by their reason."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from nightbench.pages.charts import Tone
from nightbench.presentation.categories import CATEGORIES, QUARANTINED, SKIPPED, category
from nightbench.run.executions import Execution
from nightbench.store.pages_runs import CaseRow


@dataclass(frozen=True)
class Group:
    name: str
    reasons: Sequence[tuple[str, Sequence[CaseRow]]]
    """The commonest first."""

    @property
    def count(self) -> int:
        return sum(len(cases) for _, cases in self.reasons)

    @property
    def tone(self) -> Tone:
        return "muted" if self.name in (QUARANTINED, SKIPPED) else "bad"


def category_of(row: CaseRow) -> str | None:
    if row.status == "passed":
        return None
    each = Execution(
        row.target,
        row.host,
        row.benchmark,
        row.case,
        row.status,
        reason_code=row.reason_code,
        reason=row.reason,
        quarantined=row.quarantined,
    )
    return category(each)


def grouped(cases: Iterable[CaseRow], without: Collection[str] = ()) -> list[Group]:
    reasons: dict[str, dict[str, list[CaseRow]]] = {name: {} for name in CATEGORIES}
    for row in cases:
        if name := category_of(row):
            reasons[name].setdefault(row.reason or row.reason_code or row.status, []).append(row)
    return [
        Group(name, sorted(found.items(), key=lambda entry: -len(entry[1])))
        for name, found in reasons.items()
        if found and name not in without
    ]
