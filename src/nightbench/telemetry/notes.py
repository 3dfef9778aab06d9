"""What a reader must know about a case's GPU figures: faults, errors, and why a figure is missing or shared."""

from collections.abc import Iterable

from nightbench.agent.sampling.stream import plain_name
from nightbench.telemetry.health import gpu_health, port_health, xids_in
from nightbench.telemetry.health_notes import gpu_troubles, port_named, port_troubles
from nightbench.telemetry.records import TRENDED_FROM_SHARE, GpuSummary, Summary, gpus_named, meter_of
from nightbench.telemetry.samples import Samples
from nightbench.telemetry.windows import fault_stretches
from nightbench.telemetry.xids import describe_xid, has_hardware_xid

_Finding = tuple[str, int | None, str, str]
"""A GPU's node, index and id, and what is to be said of it."""


def grouped(findings: Iterable[_Finding]) -> list[str]:
    """One note for all of a node's GPUs of which the same is said."""
    groups: dict[tuple[str, str], dict[object, None]] = {}
    for node, index, device, words in findings:
        groups.setdefault((plain_name(node), words), {})[plain_name(device) if index is None else index] = (
            None
        )
    return [
        f"{gpus_named(names)}{f' on {node}' if node else ''}: {words}"
        for (node, words), names in groups.items()
    ]


def sampled_faults(samples: Samples) -> list[str]:
    return grouped(
        (track.node, track.index, track.device, fault.reason)
        for track in samples.tracks
        for fault in fault_stretches(track)
    )


def summarised_faults(summary: Summary) -> list[str]:
    """With the errors of GPUs and ports."""
    faults = grouped(
        (gpu.node, gpu.index, gpu.id, fault.reason) for gpu in summary.gpus for fault in gpu.faults
    )
    return [*faults, *_errors(summary, grave=True), *_errors(summary, grave=False)]


def sampled_errors(samples: Samples, *, grave: bool) -> list[str]:
    """Also for a case that broke before its first repeat, and so has no summary."""
    gpus = tuple(
        GpuSummary(log.device, log.node, log.index, health=gpu_health(log))
        for log in samples.health
        if not log.is_port
    )
    ports = tuple(port_health(log) for log in samples.health if log.is_port)
    return _errors(Summary(gpus=gpus, ports=ports), grave=grave)


def _errors(summary: Summary, *, grave: bool) -> list[str]:
    gpus = sorted(summary.gpus, key=lambda gpu: (not has_hardware_xid(gpu.health), gpu.node, gpu.index or 0))
    of_gpus = grouped(
        (gpu.node, gpu.index, gpu.id, each.words)
        for gpu in gpus
        for each in gpu_troubles(gpu.health)
        if each.is_grave == grave
    )
    return of_gpus + [
        f"{port_named(port)}: {each.words}"
        for port in summary.ports
        for each in port_troubles(port)
        if each.is_grave == grave
    ]


def late_xids(samples: Samples) -> list[str]:
    """Those just after the end, unless there was one before it: then they may well be the next case's."""
    if any("late_s" not in row.values for log in samples.health for row in log.xids):
        return []
    return grouped(
        (log.node, log.index, log.device, f"{describe_xid(xid)}, just after the case ended")
        for log in samples.health
        for xid in xids_in(log.xids)
    )


def energy_notes(summary: Summary) -> list[str]:
    return grouped(
        (gpu.node, gpu.index, gpu.id, words) for gpu in summary.gpus if (words := _of_energy(gpu, summary))
    )


def _of_energy(gpu: GpuSummary, summary: Summary) -> str | None:
    if meter_of(gpu, summary.gpus) is not gpu:
        return None
    if gpu.metered_by not in (None, gpu.index):
        return f"no energy figure, since only GPU {gpu.metered_by} of the same card reports power; give the case both"
    if gpu.energy_j is None:
        lacking = "too few power readings with a time" if gpu.power_w else "no power readings"
        return f"no energy figure, since there are {lacking}"
    if "incomplete" in gpu.energy_flags:
        return "part of the time has no power readings, so the energy is too low and enters no trend"
    if gpu.metered_by is not None and sum(meter_of(each, summary.gpus) is gpu for each in summary.gpus) == 1:
        return "power and energy are those of the whole card, of which the case had only a part"
    return None


def reading_notes(summary: Summary) -> list[str]:
    """Why energy or a level is missing from the trends."""
    sparse = grouped(
        (gpu.node, gpu.index, gpu.id, words) for gpu in summary.gpus if (words := _of_levels(gpu))
    )
    return energy_notes(summary) + sparse


def _of_levels(gpu: GpuSummary) -> str | None:
    if gpu.coverage < TRENDED_FROM_SHARE:
        return "too few samples for a trend of load, power, temperature or throttling"
    return f"too few readings of {', '.join(gpu.partly_known)} for a trend" if gpu.partly_known else None
