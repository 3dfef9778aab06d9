"""A gate's verdict on the page of its run, in the words that the terminal and the pull request get."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nightbench.pages.visit import Paging
from nightbench.presentation import gates
from nightbench.presentation.palette import Tone
from nightbench.run.record import RunRecord
from nightbench.store import pages_runs
from nightbench.store.pages_runs import Scope


class GateView(NamedTuple):
    headline: str
    tone: Tone
    method: str
    rows: Sequence[tuple[Mapping[str, str], int | None]]
    """The cells by their titles, and an execution of the case."""
    total: int
    notes: Sequence[str]
    header: Sequence[str] = gates.HEADER
    numbers: Sequence[str] = (*gates.RIGHT_ALIGNED, "interval")


def gate_view(scope: Scope, run: RunRecord, paging: Paging) -> GateView | None:
    gate = pages_runs.gate(scope, run) if run.trigger == "gate" else None
    if gate is None:
        return None
    executions = pages_runs.gate_cases(scope, run)
    rows = [
        (
            dict(zip(gates.HEADER, gates.row(each), strict=True)),
            executions.get((each.target, each.host, each.case)),
        )
        for each in gate.series[paging.skip : paging.skip + paging.size]
    ]
    tone: Tone = "bad" if gate.exit_code else "warn" if gate.verdict == "undecided" else "good"
    return GateView(gates.headline(gate), tone, gates.method(gate), rows, len(gate.series), gates.notes(gate))
