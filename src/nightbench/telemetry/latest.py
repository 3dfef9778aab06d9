"""The newest readings of a running sampler for a log or a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nightbench.agent.gpus.driver import FAULTS, PARTLY_READ

_GPU = (
    ("utilization_pct", "{:.0f}%", 1),
    ("power_w", "{:.0f} W", 1),
    ("temperature_c", "{:.0f} C", 1),
    ("clock_mhz", "{:.0f} MHz", 1),
    ("memory_used_mib", "{:.1f} GiB", 1024),
)
_OWN = (
    ("own_cpu_cores", "benchmark {:.1f} cores", 1),
    ("own_memory_mib", "{:.1f} GiB", 1024),
    ("foreign_cpu_cores", "others {:.1f} cores", 1),
)
_WHOLE_HOST = (("busy_cpu_cores", "host {:.1f} cores", 1), ("memory_used_mib", "{:.1f} GiB used", 1024))
# The bits of NVML's clock event mask that mean a GPU was held back.
IDLE, POWER_CAP, SLOWDOWN, THERMAL, POWER_BRAKE = 0x1, 0x4, 0x8, 0x20 | 0x40, 0x80


def _number(reading: object, name: str) -> float | None:
    value = reading.get(name) if isinstance(reading, Mapping) else None
    return value if isinstance(value, int | float) and abs(value) < 1e15 else None


def _values(reading: object, forms: tuple[tuple[str, str, int], ...]) -> list[str]:
    known = ((form, _number(reading, name), divisor) for name, form, divisor in forms)
    return [form.format(value / divisor) for form, value, divisor in known if value is not None]


@dataclass(frozen=True)
class GpuReading:
    index: int | None
    utilization_pct: float | None = None
    power_w: float | None = None
    temperature_c: float | None = None
    clock_mhz: float | None = None
    memory_used_mib: float | None = None
    throttled: str | None = None
    fault: str | None = None


def _gpu_reading(reading: object) -> GpuReading:
    fault, index = int(_number(reading, "fault") or 0), _number(reading, "index")
    usable = None if fault in FAULTS and fault != PARTLY_READ else reading
    mask = int(_number(usable, "throttle_mask") or 0)
    states = ((THERMAL, "too hot"), (POWER_CAP, "at its power cap"), (SLOWDOWN | POWER_BRAKE, "slowed down"))
    return GpuReading(
        index=None if index is None else int(index),
        throttled=next((state for bits, state in states if mask & bits and not mask & IDLE), None),
        fault=FAULTS.get(fault),
        **{name: _number(usable, name) for name, _, _ in _GPU},
    )


def gpus_in(latest: Mapping[str, Any]) -> list[GpuReading]:
    """They come from a target, so only numbers are used."""
    gpus = latest.get("gpus")
    return list(map(_gpu_reading, gpus)) if isinstance(gpus, list) else []


def _gpu(gpu: GpuReading) -> str:
    parts = filter(None, [*_values(vars(gpu), _GPU), gpu.throttled, gpu.fault])
    return f"GPU {'?' if gpu.index is None else gpu.index} {', '.join(parts) or 'unreadable'}"


class Fault(NamedTuple):
    since: float
    reason: str
    gpu_index: int


def faults_in(latest: Mapping[str, Any]) -> set[Fault]:
    """All that a node's samplers have met so far. They come from a target, so only numbers are used."""
    found, told = set(), latest.get("faults")
    for each in told if isinstance(told, list) else ():
        since, fault, index = (_number(each, name) for name in ("since", "fault", "index"))
        if since is not None and fault is not None and index is not None and int(fault) in FAULTS:
            found.add(Fault(since, FAULTS[int(fault)], int(index)))
    return found


def describe_latest(latest: Mapping[str, Any]) -> str:
    """Takes what `agent.sampling.latest` gave. It comes from a target, so only its numbers are used."""
    host = latest.get("host")
    load = _values(host, _WHOLE_HOST if _number(host, "own_cpu_cores") is None else _OWN)
    parts = list(map(_gpu, gpus_in(latest)))
    return "; ".join([*parts, ", ".join(load)] if load else parts) or "no readings yet"
