"""What `nightbench compare` prints, for a page: the verdict, and a table with the intervals drawn."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nightbench.pages.forest import Forest, Row, forest
from nightbench.pages.visit import Paging
from nightbench.presentation import comparisons
from nightbench.presentation.palette import Tone
from nightbench.presentation.wording import counted
from nightbench.run.executions import Execution
from nightbench.run.series import Place
from nightbench.verdict.sides import Compared, Name, compare_executions

_MOST_BROKEN = 10


class ComparisonView(NamedTuple):
    summary: str
    tone: Tone
    remarks: Sequence[str]
    broken: Sequence[str]
    counts: Mapping[str, int]
    """Series by their verdicts, the most pressing first."""
    forest: Forest
    total: int


def comparison_view(
    sides: tuple[Sequence[Execution], Sequence[Execution]],
    names: tuple[str, str],
    *,
    different_runs: bool,
    confidence: float,
    verdict: str,
    paging: Paging,
) -> ComparisonView:
    """`verdict` chooses the rows, and leaves the summary and the statistics as they are."""
    compared = replace(compare_executions(*sides, confidence), different_runs=different_runs)
    outcomes = {name: compared.comparison.series[name].outcome for name, _ in comparisons.ordered(compared)}
    listed = [name for name, outcome in outcomes.items() if verdict in ("", outcome)]
    ids = [{each.place: each.id for each in side} for side in sides]
    rows = [_row(compared, name, ids) for name in listed[paging.skip : paging.skip + paging.size]]
    counts, broken = Counter[str](outcomes.values()), comparisons.broken(compared)
    if more := broken[_MOST_BROKEN:]:
        broken[_MOST_BROKEN:] = [f"And {counted(len(more), 'more case')}, which the table lists."]
    remarks = comparisons.remarks(compared)
    if not compared.has_common_series:
        remarks.insert(0, f"{comparisons.NOTHING_IN_COMMON.capitalize()}.")
    if any(each.trended and not each.values for side in sides for each in side):
        remarks.append(
            "A case with no judged metric is not compared. Declare one under metrics in the suite file."
        )
    is_known_fine = counts.keys() <= {"same", "improved"} and not broken
    tone: Tone = "bad" if compared.failed else "good" if is_known_fine else "warn"
    summary = comparisons.summary(compared, *names)
    return ComparisonView(summary, tone, remarks, broken, counts, forest(rows), len(listed))


def _row(compared: Compared, name: Name, ids: Sequence[Mapping[Place, int]]) -> Row:
    found, series = compared.comparison.series[name], compared.series[name]
    cells = dict(zip(comparisons.HEADER, comparisons.row(compared, name), strict=True))
    del cells["verdict"]
    base, candidate = (side.get(name[:3]) for side in ids)
    executions = {"case": candidate or base, "base": base, "candidate": candidate}
    ratio, size, interval = found.ratio, None, None
    if ratio:
        size = ratio.value - 1
        interval = None if ratio.low is None or ratio.high is None else (ratio.low - 1, ratio.high - 1)
    better = series.better if series else None
    return Row(found.outcome, cells, size, interval, better, executions, compared.notes[name])
