"""What the hardware did during the measured windows of one execution. What is unknown is None or empty."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

# A level or throttling enters a trend only if it is known for this much of the time.
TRENDED_FROM_SHARE = 0.9
_MOST_NAMED = 8
_SELDOM_SET = ("faults", "partly_known", "metered_by", "health")


@dataclass(frozen=True)
class Stretch:
    """Of throttling, of a fault, or without samples."""

    start: float
    end: float
    reason: str


@dataclass(frozen=True)
class Statistic:
    mean: float  # weighted by time
    min: float
    max: float
    p95: float


@dataclass(frozen=True)
class EccErrors:
    before: int
    after: int
    new: int


@dataclass(frozen=True)
class Xid:
    code: int
    time: float  # of the first
    count: int


@dataclass(frozen=True)
class GpuHealth:
    xids: tuple[Xid, ...] = ()
    has_all_xids: bool = False  # they were listened for from start to end
    errors: dict[str, int | None] = field(default_factory=dict)  # the new ones, for each counter that it has
    repair: str | None = None  # of bad memory: "pending" or "failed"


@dataclass(frozen=True)
class PortHealth:
    node: str = ""
    name: str = ""
    is_roce: bool = False
    rate_gbps: float | None = None  # at the end; 0 if it is not active
    fall_gbps: tuple[float, float] | None = None  # from and to, if the rate fell
    errors: dict[str, int | None] = field(default_factory=dict)  # the new ones, for each counter that it has
    stuck: tuple[str, ...] = ()  # the counters that have reached their highest value


@dataclass(frozen=True)
class GpuSummary:
    id: str = ""
    node: str = ""
    index: int | None = None
    samples: int = 0
    coverage: float = 0
    gaps: tuple[Stretch, ...] = ()
    energy_j: float | None = None
    energy_wh: float | None = None
    energy_method: str | None = None
    energy_flags: tuple[str, ...] = ()
    integrated_energy_j: float | None = None
    throttled_s: float | None = None
    throttled_s_by_reason: dict[str, float] = field(default_factory=dict)
    throttle_source: str | None = None
    episode_count: int = 0
    episodes: tuple[Stretch, ...] = ()
    ecc_corrected: EccErrors | None = None
    ecc_uncorrected: EccErrors | None = None
    utilization_pct: Statistic | None = None
    memory_utilization_pct: Statistic | None = None
    memory_used_mib: Statistic | None = None
    memory_total_mib: Statistic | None = None
    power_w: Statistic | None = None
    temperature_c: Statistic | None = None
    clock_mhz: Statistic | None = None
    memory_clock_mhz: Statistic | None = None
    faults: tuple[Stretch, ...] = ()  # in the whole execution, also outside the windows
    partly_known: tuple[str, ...] = ()  # the columns that over a tenth of the covered time lacks
    metered_by: int | None = None  # on a card with one sensor, the index of the GPU that has its power
    health: GpuHealth | None = None  # in the whole execution


@dataclass(frozen=True)
class HostSummary:
    node: str = ""
    samples: int = 0
    coverage: float = 0
    gaps: tuple[Stretch, ...] = ()
    cpu_energy_j: float | None = None
    busy_cpu_cores: Statistic | None = None
    own_cpu_cores: Statistic | None = None
    foreign_cpu_cores: Statistic | None = None
    stolen_cpu_cores: Statistic | None = None
    own_memory_mib: Statistic | None = None
    foreign_memory_mib: Statistic | None = None
    memory_used_mib: Statistic | None = None
    memory_total_mib: Statistic | None = None
    stack_cpu_cores: Statistic | None = None


@dataclass(frozen=True)
class Summary:
    """Energy is that of the GPUs together. Times are Unix times."""

    windows: tuple[tuple[float, float], ...] = ()
    window: str = "command"  # "marked" by the workload, or the whole "command"
    duration_s: float = 0
    energy_j: float | None = None
    energy_wh: float | None = None
    energy_method: str | None = None  # "counter", "integrated" or "mixed"
    energy_flags: tuple[str, ...] = ()
    throttled_s: float | None = None  # of the GPU that was held back longest
    cpu_energy_j: float | None = None
    gpus: tuple[GpuSummary, ...] = ()
    hosts: tuple[HostSummary, ...] = ()
    ports: tuple[PortHealth, ...] = ()  # in the whole execution

    def as_stored(self) -> dict[str, Any]:
        """Without the keys that are seldom set, so that a run which is loaded again keeps its rows."""
        stored: dict[str, Any] = to_jsonable_python(self)
        for gpu in stored["gpus"]:
            for key in _SELDOM_SET:
                if gpu[key] in (None, []):
                    del gpu[key]
        for host in stored["hosts"]:
            if host["stack_cpu_cores"] is None:
                del host["stack_cpu_cores"]
        if not self.ports:
            del stored["ports"]
        return stored


def meter_of(gpu: GpuSummary, gpus: Iterable[GpuSummary]) -> GpuSummary:
    """The GPU among these whose power and energy include this one's: as a rule, itself."""
    if gpu.metered_by is None or gpu.metered_by == gpu.index:
        return gpu
    return next((each for each in gpus if (each.node, each.index) == (gpu.node, gpu.metered_by)), gpu)


def gpus_named(names: Iterable[object]) -> str:
    listed = [str(name) for name in names]
    more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
    return f"GPU{'s' * (len(listed) > 1)} {', '.join(listed[:_MOST_NAMED])}{more}"
