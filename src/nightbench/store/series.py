"""Which series a value belongs to, and how a series follows a suite's renames."""

from collections.abc import Callable

from psycopg2.extensions import connection as Connection

from nightbench.run.series import Identity, Series
from nightbench.store.copying import new_ids, write_rows
from nightbench.store.sql import execute
from nightbench.tabular.units import convert

Rename = Callable[[Series], Series]


def stored_series(connection: Connection, suite: str) -> dict[int, Series]:
    rows = execute(connection, "series.of_suite", suite=suite)
    return {row[-1]: Series(Identity(*row[:7]), *row[7:]) for row in rows}


class SuiteSeries:
    """All series of one suite, found under the names that `renamed` gives them.

    The caller holds the suite's lock, and calls `save` before it commits.
    """

    def __init__(self, connection: Connection, suite: str, renamed: Rename) -> None:
        self._connection, self._suite, self._renamed = connection, suite, renamed
        self.stored = stored_series(connection, suite)
        self.by_id = dict(self.stored)
        self._kinds: dict[Identity, dict[str, int]] = {}
        for number, series in self.by_id.items():
            self._kinds.setdefault(renamed(series).identity, {})[series.kind] = number
        self._ids = new_ids(connection)
        self._merged: dict[int, int] = {}
        self._factors: dict[int, float] = {}

    def rename(self) -> None:
        """Stores the new names. Series that come to share an identity become one, under the oldest's id."""
        self._kinds = {}
        for number, series in list(self.by_id.items()):
            self.by_id[number] = series = self._renamed(series)
            kept = self._kinds.setdefault(series.identity, {}).setdefault(series.kind, number)
            if kept != number:
                self._describe(kept, self.by_id.pop(number))
                self._merged[number] = kept

    def id_of(self, series: Series) -> int:
        """For a new run, whose unit, direction and so on become those of the series."""
        number = self._find(series)
        self._describe(number, series._replace(kind=self.by_id[number].kind))
        return number

    def id_of_past(self, series: Series) -> int:
        """For an old run, which never changes what a stored series says of itself."""
        series = self._renamed(series)
        return self._kinds.get(series.identity, {}).get(series.kind) or self._find(series)

    def save(self) -> None:
        connection, factors, merged = self._connection, self._factors, self._merged
        if factors:
            execute(connection, "series.rescale", ids=list(factors), factors=list(factors.values()))
        if merged:
            execute(connection, "series.merge", dropped=list(merged), kept=list(merged.values()))
        changed = [series for number, series in self.by_id.items() if self.stored.get(number) != series]
        rows = [{"suite": self._suite, **series._asdict(), **series.identity._asdict()} for series in changed]
        write_rows(connection, "series.put", rows)
        self.stored, self._merged, self._factors = dict(self.by_id), {}, {}

    def _find(self, series: Series) -> int:
        kinds = self._kinds.setdefault(series.identity, {})
        if kinds and not series.kind:  # a failed probe never starts a new series
            return self._latest_used(list(kinds.values()))
        if series.kind not in kinds:
            number = kinds[series.kind] = kinds.pop("") if "" in kinds else next(self._ids)
            self.by_id[number] = self.by_id.get(number, series)._replace(kind=series.kind, id=number)
        return kinds[series.kind]

    def _describe(self, number: int, series: Series) -> None:
        """History follows a change of unit, so that ms to us is no thousandfold regression."""
        before = self.by_id[number]
        if before.unit and series.unit and before.unit != series.unit:
            factor = convert(1.0, before.unit, series.unit)
            if factor is not None:
                self._factors[number] = self._factors.get(number, 1.0) * factor
        self.by_id[number] = series._replace(id=number)

    def _latest_used(self, numbers: list[int]) -> int:
        found = execute(self._connection, "series.latest_used", ids=numbers) if len(numbers) > 1 else []
        return int(found[0][0]) if found else max(numbers)
