"""Says of a case on this machine that nightbench's own servers were busy beside it."""

from dataclasses import replace

from nightbench.run.executions import Execution
from nightbench.verdict.causes import most_cores

# Several times what they take while they only watch.
_LEAST_CORES = 0.25
# The samples around a shorter case tell of the time before and after it.
_SHORTEST_S = 1.0


def with_stack_note(row: Execution) -> Execution:
    if row.telemetry is None or row.telemetry.duration_s < _SHORTEST_S:
        return row
    cores = most_cores(row.telemetry, "stack_cpu_cores")
    if cores is None or cores < _LEAST_CORES:
        return row
    note = (
        f"nightbench's own Airflow and Postgres used {cores:.1f} CPU cores of this machine while it was measured, "
        "which may have slowed it"
    )
    return replace(row, notes=(*row.notes, note))
