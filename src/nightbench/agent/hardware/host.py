"""CPU, memory and operating system, from /proc and /sys."""

import glob
import os
import re
from typing import Any, Dict, List, Optional

from ..text import read_text

# An Arm kernel gives no model name, only these numbers.
_ARM_MAKERS = {
    0x41: "Arm",
    0x43: "Cavium",
    0x46: "Fujitsu",
    0x48: "HiSilicon",
    0x4E: "NVIDIA",
    0xC0: "Ampere",
}
_ARM_PARTS = {
    (0x41, 0xD03): "Cortex-A53",
    (0x41, 0xD05): "Cortex-A55",
    (0x41, 0xD07): "Cortex-A57",
    (0x41, 0xD08): "Cortex-A72",
    (0x41, 0xD0B): "Cortex-A76",
    (0x41, 0xD0C): "Neoverse-N1",
    (0x41, 0xD40): "Neoverse-V1",
    (0x41, 0xD42): "Cortex-A78AE",
    (0x41, 0xD49): "Neoverse-N2",
    (0x41, 0xD4F): "Neoverse-V2",
    (0x41, 0xD84): "Neoverse-V3",
    (0x41, 0xD85): "Cortex-X925",
    (0x41, 0xD87): "Cortex-A725",
    (0x41, 0xD8E): "Neoverse-N3",
    (0x43, 0x0AF): "ThunderX2",
    (0x46, 0x001): "A64FX",
    (0x48, 0xD01): "Kunpeng-920",
    (0x4E, 0x004): "Carmel",
    (0xC0, 0xAC3): "Ampere-1",
}


def _values(text: str, key: str) -> List[str]:
    return [value.strip() for value in re.findall(r"^{}[ \t]*[:=](.*)".format(key), text, re.M)]


def _cpu_model(cpuinfo: str) -> Optional[str]:
    names = []
    for maker_code, part_code in zip(_values(cpuinfo, "CPU implementer"), _values(cpuinfo, "CPU part")):
        maker, part = int(maker_code, 16), int(part_code, 16)
        names.append(
            "{} {}".format(_ARM_MAKERS.get(maker, maker_code), _ARM_PARTS.get((maker, part), part_code))
        )
    names = names or _values(cpuinfo, "model name") or _values(cpuinfo, "cpu") or _values(cpuinfo, "uarch")
    return " + ".join(sorted({" ".join(name.split()) for name in names})) or None


def _distinct(pattern: str) -> List[str]:
    return sorted(set(filter(None, map(read_text, glob.glob(pattern)))))


def describe(root: str = "/") -> Dict[str, Any]:
    def file(path: str) -> str:
        return read_text(os.path.join(root, path)) or ""

    system, cpuinfo = os.uname(), file("proc/cpuinfo")
    each_cpu = os.path.join(root, "sys/devices/system/cpu/cpu[0-9]*/")
    memory_kib = _values(file("proc/meminfo"), "MemTotal")
    release = _values(file("etc/os-release") or file("usr/lib/os-release"), "PRETTY_NAME")
    return {
        "hostname": system.nodename,
        "cpu": {
            "model": _cpu_model(cpuinfo),
            "architecture": system.machine,
            "sockets": len(_distinct(each_cpu + "topology/physical_package_id")) or None,
            "cores": len(_distinct(each_cpu + "topology/thread_siblings_list")) or None,
            "threads": len(_values(cpuinfo, "processor")) or None,
            "numa_nodes": len(glob.glob(os.path.join(root, "sys/devices/system/node/node[0-9]*"))) or None,
            "governor": ", ".join(_distinct(each_cpu + "cpufreq/scaling_governor")) or None,
        },
        "memory_bytes": int(memory_kib[0].split()[0]) * 1024 if memory_kib else None,
        "os": release[0].strip("\"'") if release else None,
        "kernel": system.release,
    }
