"""Says of a case on this machine that nightbench's own servers were busy beside it."""

from dataclasses import replace

from nightbench.run.executions import Execution
from nightbench.verdict.causes import most_cores

# Several times what they take while they only watch.
_LEAST_CORES = 0.25


def with_stack_note(row: Execution) -> Execution:
    cores = most_cores(row.telemetry, "stack_cpu_cores") if row.telemetry else None
    if cores is None or cores < _LEAST_CORES:
        return row
    note = (
        f"nightbench's own Airflow and Postgres used {cores:.1f} CPU cores of this machine while it was measured, "
        "which may have slowed it"
    )
    return replace(row, notes=(*row.notes, note))
