"""Reads whole runs out of the database, one at a time."""

from collections.abc import Generator
from dataclasses import asdict, dataclass
from datetime import datetime
from fnmatch import fnmatchcase

from psycopg2.extensions import connection as Connection

from nightbench.store.past import PastCase, PastMachine, PastResult, PastRun, Renamed
from nightbench.store.series import Identity, Series
from nightbench.store.sql import execute


@dataclass(frozen=True)
class Filter:
    """The default is everything."""

    suites: tuple[str, ...] = ()
    run_ids: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    targets: tuple[str, ...] = ()
    benchmarks: tuple[str, ...] = ()
    cases: str = ""


def stored_series(connection: Connection, suite: str) -> dict[int, Series]:
    rows = execute(connection, "series.of_suite", suite=suite)
    return {row[0]: Series(Identity(*row[1:8]), *row[8:]) for row in rows}


def stored_runs(connection: Connection, wanted: Filter) -> Generator[PastRun, None, None]:
    """Oldest first, from one snapshot, so a load meanwhile leaves no run half there."""
    values = {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(wanted).items()}
    pattern = wanted.cases.replace("[", "[[]") or "*"
    catalogues: dict[str, dict[int, Series]] = {}
    with connection:
        execute(connection, "history.snapshot")
        for run in (PastRun(*row) for row in execute(connection, "history.runs", **values)):
            if run.suite not in catalogues:
                catalogues[run.suite] = stored_series(connection, run.suite)
            cases = {
                row[0]: PastCase._make((*row[1:], []))
                for row in execute(connection, "history.cases", run_id=run.run_id, **values)
                if fnmatchcase(row[4], pattern) or row[3] == wanted.cases
            }
            if cases or not (wanted.targets or wanted.benchmarks or wanted.cases):
                hardware = map(PastMachine._make, execute(connection, "history.hardware", run_id=run.run_id))
                yield run._replace(
                    hardware=[m for m in hardware if not wanted.targets or m.target in wanted.targets],
                    cases=_with_results(connection, cases, catalogues[run.suite]),
                )


def _with_results(
    connection: Connection, cases: dict[int, PastCase], catalogue: dict[int, Series]
) -> list[PastCase]:
    results: dict[int, list[PastResult]] = {number: [] for number in cases}
    for number, series_id, repeat, value in execute(connection, "history.results", ids=list(cases)):
        series, case = catalogue[series_id], cases[number]
        name = series.identity
        now = Renamed(name.target, name.benchmark, name.case_id, series.params)
        renamed = None if now == (case.target, case.benchmark, case.case, case.params) else now
        described = (series.unit, series.better, series.kind, series.judged, series.min_change, name.history)
        results[number].append(
            PastResult._make((name.metric, value, repeat, name.labels, *described, renamed))
        )
    return [case._replace(results=results[number]) for number, case in cases.items()]
