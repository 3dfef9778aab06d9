"""Puts what went wrong with a case's GPUs and ports into its notes, and into its reason if it did not pass."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nightbench.agent.reasons import Reason
from nightbench.run.executions import Execution, Machine
from nightbench.steps.reported import probe_errors
from nightbench.telemetry.notes import late_xids, reading_notes, sampled_errors, sampled_faults
from nightbench.telemetry.samples import Samples

_MOST_NOTES = 8
_MOST_QUOTED_ERRORS = 3
_NOT_SAMPLED = ("pci", "opencl")


def with_gpu_notes(rows: list[Execution], samples: Samples, machine: Machine | None) -> list[Execution]:
    """`rows` come from one execution. A fault changes no status: the command's own result stands."""
    facts = machine.facts if machine else {}
    faults = sampled_faults(samples)[:_MOST_NOTES]
    noted = []
    for row in rows:
        grave, lesser = _errors(row, samples)
        notes = [*faults, *grave, *lesser, *probe_errors(facts), *_unsampled(row, facts)]
        notes += reading_notes(row.telemetry)[:_MOST_NOTES] if row.telemetry else ()
        reason, quoted = row.reason, [*grave[:_MOST_QUOTED_ERRORS], *faults]
        if quoted and reason and row.status in ("failed", "broken"):
            reason += f" ({'; '.join(quoted)})"
        noted.append(replace(row, reason=reason, notes=(*notes, *row.notes)) if notes else row)
    return noted


def _errors(row: Execution, samples: Samples) -> tuple[list[str], list[str]]:
    """Those that can end a program, and the others."""
    # A pytest test has only its own, but one that broke may have no true end.
    if row.planned_case and row.status != "broken" and row.started_at and row.ended_at:
        samples = Samples(health=samples.health).between(row.started_at.timestamp(), row.ended_at.timestamp())
    late = late_xids(samples) if row.status == "broken" or row.reason_code == Reason.ASSERTION else []
    grave = [*late, *sampled_errors(samples, grave=True)]
    return grave[:_MOST_NOTES], sampled_errors(samples, grave=False)[:_MOST_NOTES]


def _unsampled(row: Execution, facts: Mapping[str, Any]) -> list[str]:
    has_driver = any(
        gpu["uuid"] in row.gpus and gpu.get("source") not in _NOT_SAMPLED for gpu in facts.get("gpus") or ()
    )
    if has_driver and row.telemetry and not row.telemetry.gpus:
        return ["there are no GPU figures, since the driver gave the sampler no readings"]
    return []
