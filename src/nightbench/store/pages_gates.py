"""Stored gates, as their list reads them."""

from typing import NamedTuple

from pydantic import TypeAdapter

from nightbench.run.gates import GateVerdict, Terms
from nightbench.run.record import RunRecord
from nightbench.store import pages_runs
from nightbench.store.pages_runs import Scope


class GateOutline(NamedTuple):
    verdict: GateVerdict
    exit_code: int
    terms: Terms
    verdicts: list[GateVerdict]
    """Of its series."""


_OUTLINE = TypeAdapter(GateOutline)


def gates(
    scope: Scope, suite: str | None, most: int, skip: int
) -> list[tuple[RunRecord, GateOutline | None]]:
    """Newest first. One that is still measuring, or gave no verdict, has no outline."""
    ids = [run_id for (run_id,) in scope.rows("pages_gates.runs", suite=suite, most=most, skip=skip)]
    found = {row[0]: _OUTLINE.validate_python(row[1:]) for row in scope.rows("pages_gates.outlines", ids=ids)}
    return [(run, found.get(run.run_id)) for run in pages_runs.runs(scope, ids=ids)]
