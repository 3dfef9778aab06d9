"""One reading of the host: the benchmark's load, everyone else's, and the CPU packages' energy."""

import glob
import os
import re
import time
from typing import Dict, Optional, Tuple

from ..gpus.driver import MIB, Reading
from ..stack_marks import STACK_FOLDER
from .process_tree import Census, Use, read_bytes, read_system
from .stack_load import StackLoad

_TICK_S = 1 / os.sysconf("SC_CLK_TCK")
_MEMORY = re.compile(rb"MemTotal: +(\d+).*?MemAvailable: +(\d+)", re.S)
_LONGEST_CARRY_S = 2.0


class PackageEnergy:
    """RAPL's counters as one that never wraps. Most kernels let only root read them."""

    def __init__(self, root: str = "/sys/class/powercap") -> None:
        self._range_uj = {
            zone + "/energy_uj": int(read_bytes(zone + "/max_energy_range_uj") or 0)
            for zone in glob.glob(root + "/intel-rapl:*")
            if read_bytes(zone + "/name").startswith(b"package") and read_bytes(zone + "/energy_uj")
        }
        self._last_uj: Dict[str, int] = {}
        self._total_uj = 0

    def joules(self) -> Optional[float]:
        readings = {path: read_bytes(path) for path in self._range_uj}
        if not readings or not all(readings.values()):
            return None
        for path, reading in readings.items():
            step = int(reading) - self._last_uj.get(path, 0)
            self._total_uj += step if step >= 0 else max(0, step + self._range_uj[path])
            self._last_uj[path] = int(reading)
        return self._total_uj / 1e6


def _system_cpu_s() -> Tuple[float, float]:
    """In processes, and taken by the hypervisor. Interrupts are nobody's: the benchmark causes many."""
    ticks = [int(field) for field in read_system("stat").partition(b"\n")[0].split()[1:]] + [0] * 8
    return sum(ticks[:3]) * _TICK_S, ticks[7] * _TICK_S


class HostLoad:
    """CPU figures are the mean since the reading before, so the first reading has none."""

    def __init__(self, owner_pid: Optional[int], scope: Optional[str]) -> None:
        self._census = Census(owner_pid, scope)
        self._knows_own = owner_pid is not None or bool(scope)
        self._energy = PackageEnergy()
        self._before: Optional[Tuple[float, float, float]] = None
        self._carried_s = self._sampler_due = 0.0
        self._sampler = Use(0.0, 0)
        folder = os.environ.get(STACK_FOLDER)
        self._stack = StackLoad(folder) if folder and os.path.isdir(folder) else None

    def _sampler_use(self, now: float) -> Use:
        """It is small and steady, so once a second is enough."""
        if now < self._sampler_due:
            return self._sampler._replace(cpu_s=0.0)
        self._sampler, self._sampler_due = self._census.sampler.use(), now + 1
        return self._sampler

    def _stack_s(self, foreign_s: float) -> float:
        """While nothing foreign runs there is no need to look, which keeps a quiet machine quiet."""
        if self._stack is None or (foreign_s <= _TICK_S and self._before is not None):
            return 0.0
        return min(self._stack.cpu_s(self._census.others), foreign_s)

    def read(self) -> Reading:
        self._census.refresh()
        now, (busy_s, stolen_s) = time.monotonic(), _system_cpu_s()
        reading: Reading = {"time": time.time(), "energy_j": self._energy.joules()}
        own, sampler = self._census.own.use(), self._sampler_use(now)
        memory = _MEMORY.match(read_system("meminfo"))
        if memory:
            total_mib, available_mib = (int(kib) / 1024 for kib in memory.groups())
            used_mib = total_mib - available_mib
            reading.update(memory_total_mib=total_mib, memory_used_mib=used_mib)
            if self._knows_own:
                foreign_mib = max(0.0, used_mib - (own.memory_bytes + sampler.memory_bytes) / MIB)
                reading.update(own_memory_mib=own.memory_bytes / MIB, foreign_memory_mib=foreign_mib)
        if self._before is not None:
            # The kernel counts in ticks, so a shorter time would only magnify their rounding.
            elapsed_s = max(now - self._before[0], _TICK_S)
            spent_s = max(0.0, busy_s - self._before[1])
            reading.update(
                busy_cpu_cores=spent_s / elapsed_s,
                stolen_cpu_cores=max(0.0, stolen_s - self._before[2]) / elapsed_s,
            )
            if self._knows_own:
                # Rounding errs both ways; dropping only the negative side would invent a neighbour.
                foreign_s = spent_s - own.cpu_s - sampler.cpu_s + self._carried_s
                self._carried_s = max(min(foreign_s, 0.0), -_LONGEST_CARRY_S)
                reading.update(
                    own_cpu_cores=own.cpu_s / elapsed_s, foreign_cpu_cores=max(0.0, foreign_s) / elapsed_s
                )
                if self._stack:
                    reading["stack_cpu_cores"] = self._stack_s(foreign_s) / elapsed_s
        else:
            self._stack_s(0.0)
        self._before = (now, busy_s, stolen_s)
        return reading
