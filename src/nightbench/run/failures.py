"""The attempts that had failed when the whole run was cleared: they are due again, and keep their verdict."""

from typing import NamedTuple

from nightbench.run.executions import Outcome
from nightbench.run.record import Run

_FILE = "snapshot/failures.json"


class Failure(NamedTuple):
    reason_code: str | None
    reason: str | None
    trended: bool


def write_failures(run: Run, before: Outcome) -> None:
    failed = [each for each in before.standing() if each.status == "failed"]
    run.folder.write_json(
        run.file(_FILE), [(e.key, Failure(e.reason_code, e.reason, e.trended)) for e in failed]
    )


def read_failures(run: Run) -> dict[tuple[str, str, str, int], Failure]:
    """By `Execution.key`, from each time that the run was cleared."""
    rows = (row for then in run.snapshots()[1:] for row in run.folder.read_json(then.file(_FILE)))
    return {tuple(key): Failure(*said) for key, said in rows}
