"""Pairs the series of two runs, or of two parts of one, and compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from nightbench.errors import NightbenchError
from nightbench.run.executions import Outcome
from nightbench.store.comparing import Row
from nightbench.suite.cases import Suite
from nightbench.suite.identity import case_id
from nightbench.suite.metrics import DEFAULT_MIN_CHANGE, declaration
from nightbench.suite.values import suggestion
from nightbench.tabular.units import convert
from nightbench.verdict.compare import Comparison, Sides, compare
from nightbench.verdict.scale import Better


class Name(NamedTuple):
    """A series, without whatever the two sides differ in."""

    target: str
    host: str
    case: str
    metric: str
    labels: str


@dataclass(frozen=True)
class Compared:
    comparison: Comparison[Name]
    described: dict[Name, Row]
    """For each series' unit and direction."""
    notes: dict[Name, str]
    """Why a side has no value, such as "broken in candidate"."""


def rows_in(outcome: Outcome, suite: Suite) -> Iterator[Row]:
    specs = {case.benchmark: case.spec for case in suite.cases}
    for each in outcome.standing():
        row = Row(each.target, each.host, each.benchmark, each.case, each.params, each.status)
        judged = [values for values in each.by_series().values() if values[0].judged and each.trended]
        if not judged:
            yield row
        for first, *others in judged:
            declared = (
                declaration(specs[each.benchmark].metrics, first.metric) if each.benchmark in specs else None
            )
            yield row._replace(
                metric=first.metric,
                labels=first.labels,
                unit=first.unit,
                better=first.better,
                min_change=declared.min_change if declared else None,
                values=[value.value for value in (first, *others)],
            )


def side_of(rows: Sequence[Row], key: str, value: str) -> list[Row]:
    """The rows with that target, host or parameter value, and with it taken out of their names."""

    def own(row: Row) -> str | None:
        return {"target": row.target, "host": row.host}.get(key, row.params.get(key))

    def without(row: Row) -> Row:
        if key in ("target", "host"):
            # Two targets of one host each are paired, whatever those are called.
            alone = key == "host" or len({other.host for other in chosen}) == 1
            return row._replace(target="" if key == "target" else row.target, host="" if alone else row.host)
        test = row.case.removeprefix(case_id(row.benchmark, row.params))
        return row._replace(
            case=case_id(row.benchmark, {k: v for k, v in row.params.items() if k != key}) + test
        )

    chosen = [row for row in rows if own(row) == value]
    if known := dict.fromkeys(filter(None, map(own, rows))):
        if not chosen:
            raise NightbenchError(f'the run has no case with the {key} "{value}"; {suggestion(value, known)}')
        return list(map(without, chosen))
    keys = dict.fromkeys(["target", "commit", *(name for row in rows for name in row.params)])
    raise NightbenchError(f'the run\'s cases have no "{key}"; {suggestion(key, keys)}')


def compare_rows(base: Sequence[Row], candidate: Sequence[Row], confidence: float) -> Compared:
    """A case with no values is shown by the other side's series, or by itself when neither has any."""
    old, new = ({_name(row): row for row in side} for side in (base, candidate))
    has_series = {name[:3] for name in (*old, *new) if name.metric}
    described = {name: row for name, row in (old | new).items() if name.metric or name[:3] not in has_series}
    sides, notes = {}, {}
    for name, row in described.items():
        values = [_in_unit(side[name], row.unit) if name in side else [] for side in (old, new)]
        min_change = DEFAULT_MIN_CHANGE if row.min_change is None else row.min_change
        sides[name] = Sides(values[0], values[1], cast(Better, row.better), min_change)
        bare = name._replace(metric="", labels="{}")
        notes[name] = ", ".join(
            f"{side[bare].status} in {word}"
            for side, word in ((old, "base"), (new, "candidate"))
            if bare in side
        )
    return Compared(compare(sides, confidence=confidence), described, notes)


def _name(row: Row) -> Name:
    return Name(row.target, row.host, row.case, row.metric or "", row.labels or "{}")


def _in_unit(row: Row, unit: str | None) -> list[float | None]:
    factor = convert(1.0, row.unit, unit) if row.unit and unit else 1.0
    if factor is None:
        raise NightbenchError(
            f"{row.metric} of {row.case} is in {row.unit} on one side and in {unit} on the other; "
            "leave it out with --cases"
        )
    return [None if value is None else value * factor for value in row.values]
