"""Holds a node's hardware to a benchmark's `requires` and a target's `expect`."""

from typing import List, Optional

from .plan import Json
from .reasons import Reason
from .state import Unmeasured

# Makers round up: an 80 GB card or a 64 GB host reports a few percent less.
_ROUNDING = 0.93
_GPU_KEYS = ("gpus", "gpu_vendor", "gpu_model", "gpu_memory")


def require(wanted: Json, hardware: Json, gpus: List[Json]) -> List[Json]:
    """The GPUs that meet it. Raises `skipped` if the node does not."""
    shortfall = _shortfall(wanted, hardware, gpus, lacks_gpus(wanted, gpus))
    if shortfall:
        raise Unmeasured(Reason.REQUIREMENT, "needs " + shortfall, "skipped")
    return [gpu for gpu in gpus if _fits(gpu, wanted)]


def expect(wanted: Json, hardware: Json, gpus: List[Json]) -> None:
    """Raises `failed` unless the node has exactly this."""
    miscounted = len(gpus) != wanted["gpus"] if "gpus" in wanted else len(gpus) < _count(wanted)
    shortfall = _shortfall(wanted, hardware, gpus, miscounted or not all(_fits(gpu, wanted) for gpu in gpus))
    if shortfall:
        raise Unmeasured(
            Reason.UNEXPECTED_HARDWARE, "expected {}; check the node".format(shortfall), "failed"
        )


def lacks_gpus(wanted: Json, gpus: List[Json]) -> bool:
    return sum(_fits(gpu, wanted) for gpu in gpus) < _count(wanted)


def _count(wanted: Json) -> int:
    return int(wanted.get("gpus", any(key in wanted for key in _GPU_KEYS)))


def _fits(gpu: Json, wanted: Json) -> bool:
    return (
        wanted.get("gpu_vendor", "").lower() in (gpu.get("vendor") or "").lower()
        and wanted.get("gpu_model", "").lower() in (gpu.get("model") or "").lower()
        and (gpu.get("memory_bytes") or 0) >= wanted.get("gpu_memory", 0) * _ROUNDING
    )


def _shortfall(wanted: Json, hardware: Json, gpus: List[Json], wrong_gpus: bool) -> Optional[str]:
    if _count(wanted) and hardware["gpus"] is None:
        raise Unmeasured(
            Reason.PROBE_FAILED, "the GPUs could not be listed: " + "; ".join(hardware["errors"])
        )
    if wrong_gpus:
        return "{}, and found {}".format(_describe(wanted), _found(gpus))
    threads, memory = hardware["cpu"].get("threads") or 0, hardware.get("memory_bytes") or 0
    if threads < wanted.get("cpus", 0):
        return "{} CPUs, and found {}".format(wanted["cpus"], threads)
    if memory < wanted.get("memory", 0) * _ROUNDING:
        return "{} of memory, and found {}".format(_gibibytes(wanted["memory"]), _gibibytes(memory))
    return None


def _gibibytes(size: float) -> str:
    return "{:.1f} GiB".format(size / 2**30)


def _describe(wanted: Json) -> str:
    words = [str(_count(wanted)), wanted.get("gpu_vendor"), wanted.get("gpu_model")]
    words.append("GPU" if _count(wanted) == 1 else "GPUs")
    if "gpu_memory" in wanted:
        words.append("with " + _gibibytes(wanted["gpu_memory"]))
    return " ".join(word for word in words if word)


def _found(gpus: List[Json]) -> str:
    kinds = {"{}, {}".format(gpu.get("model"), _gibibytes(gpu.get("memory_bytes") or 0)) for gpu in gpus}
    return "{} ({})".format(len(gpus), "; ".join(sorted(kinds))) if gpus else "0"
