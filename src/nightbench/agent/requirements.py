"""Holds a node's hardware to a benchmark's `requires` and a target's `expect`."""

from typing import List, Optional, Tuple

from .plan import Json, Step
from .reasons import Reason
from .state import Unmeasured

# Makers round up: an 80 GB card or a 64 GB host reports a few percent less.
_ROUNDING = 0.93
_GPU_KEYS = ("gpus", "gpu_vendor", "gpu_model", "gpu_memory")


def of_step(step: Step) -> Json:
    """Its `requires`, with the GPUs that it is to be given."""
    wanted = dict(step.requires)
    if step.gpus:
        wanted["gpus"] = max(step.gpus, wanted.get("gpus", 0))
    return wanted


def require(wanted: Json, hardware: Json, gpus: List[Json]) -> List[Json]:
    """The GPUs that meet it, first those that are known to. Raises `skipped` if the node does not."""
    shortfall = _shortfall(wanted, hardware, gpus, lacks_gpus(wanted, gpus))
    if shortfall:
        raise Unmeasured(Reason.REQUIREMENT, "needs " + shortfall, "skipped")

    def rank(gpu: Json) -> Tuple[bool, float]:
        # A workstation's integrated graphics must not be taken for its card. One vendor's keep their order.
        same_vendor = (
            each.get("memory_bytes") or 0 for each in gpus if each.get("vendor") == gpu.get("vendor")
        )
        return _is_unchecked(gpu, wanted), -max(same_vendor)

    return sorted((gpu for gpu in gpus if _fits(gpu, wanted)), key=rank)


def unchecked(wanted: Json, hardware: Json, gpus: List[Json]) -> List[str]:
    """A note for each amount that is asked for and unknown. `requires` lets such a case run."""
    return [
        "{} is unknown, so requires.{} was not checked".format(*each)
        for each in _unknown(wanted, hardware, gpus)
    ]


def expect(wanted: Json, hardware: Json, gpus: List[Json]) -> None:
    """Raises `failed` unless the node has exactly this."""
    miscounted = len(gpus) != wanted["gpus"] if "gpus" in wanted else len(gpus) < _count(wanted)
    shortfall = _shortfall(wanted, hardware, gpus, miscounted or not all(_fits(gpu, wanted) for gpu in gpus))
    if shortfall:
        raise Unmeasured(
            Reason.UNEXPECTED_HARDWARE, "expected {}; check the node".format(shortfall), "failed"
        )
    for each in _unknown(wanted, hardware, gpus):
        reason = "{} is unknown, so expect.{} cannot be checked; check the node, or remove that key"
        raise Unmeasured(Reason.UNEXPECTED_HARDWARE, reason.format(*each), "failed")


def lacks_gpus(wanted: Json, gpus: List[Json]) -> bool:
    return sum(_fits(gpu, wanted) for gpu in gpus) < _count(wanted)


def _count(wanted: Json) -> int:
    return int(wanted.get("gpus", any(key in wanted for key in _GPU_KEYS)))


def _fits(gpu: Json, wanted: Json) -> bool:
    return (
        wanted.get("gpu_vendor", "").lower() in (gpu.get("vendor") or "").lower()
        and wanted.get("gpu_model", "").lower() in (gpu.get("model") or "").lower()
        and not _is_short(gpu.get("memory_bytes"), wanted.get("gpu_memory", 0) * _ROUNDING)
    )


def _is_short(found: Optional[float], least: float) -> bool:
    return found is not None and found < least


def _is_unchecked(gpu: Json, wanted: Json) -> bool:
    """A GPU that shares the host's memory reports none, nor does one whose MIG devices are not ours to read."""
    return "gpu_memory" in wanted and gpu.get("memory_bytes") is None


def _unknown(wanted: Json, hardware: Json, gpus: List[Json]) -> List[Tuple[str, str]]:
    amounts = (
        ("the GPU's memory", "gpu_memory", any(_is_unchecked(gpu, wanted) for gpu in gpus)),
        ("the number of CPUs", "cpus", hardware["cpu"].get("threads") is None),
        ("the host's memory", "memory", hardware.get("memory_bytes") is None),
    )
    return [(what, key) for what, key, is_unknown in amounts if is_unknown and key in wanted]


def _shortfall(wanted: Json, hardware: Json, gpus: List[Json], wrong_gpus: bool) -> Optional[str]:
    if _count(wanted) and hardware["gpus"] is None:
        raise Unmeasured(
            Reason.PROBE_FAILED, "the GPUs could not be listed: " + "; ".join(hardware["errors"])
        )
    if wrong_gpus:
        return "; ".join(
            ["{}, and found {}".format(_describe(wanted), _found(gpus)), *hardware.get("errors", ())]
        )
    threads, memory = hardware["cpu"].get("threads"), hardware.get("memory_bytes")
    if _is_short(threads, wanted.get("cpus", 0)):
        return "{} CPUs, and found {}".format(wanted["cpus"], threads)
    if _is_short(memory, wanted.get("memory", 0) * _ROUNDING):
        return "{} of memory, and found {}".format(_gibibytes(wanted["memory"]), _gibibytes(memory))
    return None


def _gibibytes(size: Optional[float]) -> str:
    return "memory unknown" if size is None else "{:.1f} GiB".format(size / 2**30)


def _describe(wanted: Json) -> str:
    words = [str(_count(wanted)), wanted.get("gpu_vendor"), wanted.get("gpu_model")]
    words.append("GPU" if _count(wanted) == 1 else "GPUs")
    if "gpu_memory" in wanted:
        words.append("with " + _gibibytes(wanted["gpu_memory"]))
    return " ".join(word for word in words if word)


def _found(gpus: List[Json]) -> str:
    kinds = {
        "{}, {}".format(gpu.get("model") or "model unknown", _gibibytes(gpu.get("memory_bytes")))
        for gpu in gpus
    }
    return "{} ({})".format(len(gpus), "; ".join(sorted(kinds))) if gpus else "0"
