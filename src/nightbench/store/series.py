"""Which series a value belongs to, and how a series follows a suite's renames."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from psycopg2.extensions import connection as Connection

from nightbench.store.copying import copy_rows, jsonb, new_ids
from nightbench.store.sql import execute
from nightbench.tabular.units import convert


class Identity(NamedTuple):
    target: str
    host: str
    benchmark: str
    case_id: str
    metric: str
    labels: str
    history: int


@dataclass(frozen=True)
class Series:
    identity: Identity
    kind: str
    """Empty when the hardware is unknown."""
    params: Mapping[str, str]
    unit: str | None
    better: str | None
    judged: bool
    min_change: float


class SuiteSeries:
    """All series of one suite. The caller holds the suite's lock, and calls `save` before it commits."""

    def __init__(self, connection: Connection, suite: str) -> None:
        self._connection, self._suite = connection, suite
        rows = execute(connection, "series.of_suite", suite=suite)
        self._stored = {row[0]: Series(Identity(*row[1:8]), *row[8:]) for row in rows}
        self._series = dict(self._stored)
        self._kinds: dict[Identity, dict[str, int]] = {}
        self._spare_ids: list[int] = []
        self._merged: dict[int, int] = {}
        self._factors: dict[int, float] = {}
        self.rename(lambda series: series)

    def rename(self, renamed: Callable[[Series], Series]) -> None:
        """Series that come to share an identity become one, under the oldest's id."""
        self._kinds = {}
        for number, series in list(self._series.items()):
            self._series[number] = series = renamed(series)
            kept = self._kinds.setdefault(series.identity, {}).setdefault(series.kind, number)
            if kept != number:
                self._describe(kept, self._series.pop(number))
                self._merged[number] = kept

    def id_of(self, series: Series) -> int:
        kinds = self._kinds.setdefault(series.identity, {})
        number = kinds.get(series.kind) if series.kind else None
        if number is None and kinds and not series.kind:
            # A failed probe never starts a new series.
            number = self._latest_used(list(kinds.values()))
            series = replace(series, kind=self._series[number].kind)
        elif number is None and "" in kinds:
            number = kinds.pop("")
        elif number is None:
            self._spare_ids = self._spare_ids or new_ids(self._connection, 256)[::-1]
            number = self._spare_ids.pop()
        kinds[series.kind] = number
        self._describe(number, series)
        return number

    def save(self) -> None:
        connection = self._connection
        if self._factors:
            execute(
                connection, "series.rescale", ids=list(self._factors), factors=list(self._factors.values())
            )
        if self._merged:
            execute(connection, "series.merge", dropped=list(self._merged), kept=list(self._merged.values()))
        changed = [
            {"id": number, **vars(series), **series.identity._asdict(), "identity": None}
            for number, series in self._series.items()
            if self._stored.get(number, series) != series
        ]
        if changed:
            execute(connection, "series.update", rows=json.dumps(changed))
        added = [
            (
                number,
                self._suite,
                *s.identity,
                s.kind,
                jsonb(s.params),
                s.unit,
                s.better,
                s.judged,
                s.min_change,
            )
            for number, s in self._series.items()
            if number not in self._stored
        ]
        if added:
            columns = (
                "id",
                "suite",
                *Identity._fields,
                "kind",
                "params",
                "unit",
                "better",
                "judged",
                "min_change",
            )
            copy_rows(connection, "nightbench_data.series", columns, added)
        self._stored, self._merged, self._factors = dict(self._series), {}, {}

    def _describe(self, number: int, series: Series) -> None:
        """History follows a change of unit, so that ms to us is no thousandfold regression."""
        before = self._series.get(number)
        if before and before.unit and series.unit and before.unit != series.unit:
            factor = convert(1.0, before.unit, series.unit)
            if factor is not None:
                self._factors[number] = self._factors.get(number, 1.0) * factor
        self._series[number] = series

    def _latest_used(self, numbers: list[int]) -> int:
        found = execute(self._connection, "series.latest_used", ids=numbers) if len(numbers) > 1 else []
        return int(found[0][0]) if found else numbers[-1]
