"""NVIDIA Jetson through tegrastats. The GPU shares the module's memory and its power supply."""

import re
import shutil
import subprocess
from typing import Collection, Iterator, Optional, Tuple

from ..text import read_text
from . import pci, programs
from .driver import MIB, Driver, Reading, gpu, number, whole

_UUID = "jetson-0"
_PATTERNS = {
    "utilization_pct": r"GR3D(?:_FREQ)? (\d+)%",
    "clock_mhz": r"GR3D(?:_FREQ)? (?:\d+%)?@\[?(\d+)",
    "memory_utilization_pct": r"EMC(?:_FREQ)? (\d+)%",
    "memory_clock_mhz": r"EMC(?:_FREQ)? (?:\d+%)?@(\d+)",
    "memory_used_mib": r"\bRAM (\d+)/",
    "memory_total_mib": r"\bRAM \d+/(\d+)MB",
    "temperature_c": r"(?i)\bgpu@([\d.]+)C",  # a sensor that is switched off reads -256
}
# The module's input comes first: most modules have no rail that feeds the GPU alone.
_RAILS = ("VDD_IN", "POM_5V_IN", "VIN", "VDD_GPU_SOC", "VDD_SYS_GPU", "VDD_GPU", "GPU")


def connect() -> Optional[Driver]:
    if not shutil.which("tegrastats") or any(card["vendor"] == "nvidia" for card in pci.cards()):
        return None
    return Tegrastats()


def _first(pattern: str, printed: str) -> Optional[str]:
    found = re.search(pattern, printed)
    return found.group(1) if found else None


def line_reading(line: str) -> Reading:
    reading = {name: number(_first(pattern, line)) for name, pattern in _PATTERNS.items()}
    rails = (_first(r"\b{} (\d+)(?:mW)?/".format(rail), line) for rail in _RAILS)
    reading["power_w"] = number(next(filter(None, rails), None), 0.001)
    return reading


def _one_reading() -> Reading:
    command = ["tegrastats", "--interval", "100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        line = process.stdout.readline().decode("utf-8", "replace") if process.stdout else ""
        process.kill()
    if "RAM " not in line:
        raise programs.failure("tegrastats", line)
    return line_reading(line)


class Tegrastats(Driver):
    def __init__(self) -> None:
        super().__init__()
        release = re.search(r"R(\d+) .*REVISION: ([\d.]+)", read_text("/etc/nv_tegra_release") or "")
        found = gpu("nvidia", "tegrastats", 0, _UUID)
        found.update(
            model=read_text("/proc/device-tree/model") or "NVIDIA Jetson",
            memory_bytes=whole(_one_reading()["memory_total_mib"], MIB),
            driver="L4T {}.{}".format(*release.groups()) if release else None,
        )
        self.gpus.append(found)

    def read(self, uuids: Collection[str]) -> Iterator[Tuple[str, Reading]]:
        if _UUID in uuids:
            yield _UUID, _one_reading()
