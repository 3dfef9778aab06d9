"""The values in the columns of squeue, sacct and sinfo. Unknown and unlimited are None; nonsense is a `ValueError`."""

import re
from functools import lru_cache

from nightbench.agent.slurm.notation import gpu_count, gpu_types, limit_minutes, node_names

_NOTHING = frozenset(
    ("", "N/A", "n/a", "(null)", "None", "NONE", "none", "Unknown", "None assigned", "NOT_SET", "*")
)
_MIB = {"K": 1 / 1024, "": 1, "M": 1, "G": 1024, "T": 1024**2, "P": 1024**3}
_LARGEST = 10**11  # as a time, it is within what Postgres holds
# Most jobs have one of a few shapes.
_remembered = lru_cache(maxsize=8192)


def text(given: str) -> str | None:
    return None if given in _NOTHING else given


def number(given: str) -> int | None:
    # Slurm's NO_VAL and INFINITE, printed as signed: the exit code of a job whose node failed, for one.
    if given in _NOTHING or given in ("-2", "-1"):
        return None
    value = int(given)
    if not 0 <= value < _LARGEST:
        raise ValueError(f"{given} is out of range")
    return value


def required(given: str) -> int:
    value = number(given)
    if value is None:
        raise ValueError("its id or submit time is missing")
    return value


@_remembered
def count(given: str) -> int | None:
    """Slurm shortens 2048 to 2K, and gives a pending job's nodes as a range, of which this is the least."""
    least = given.partition("-")[0]
    return mebibytes(least[:-1] + "G") if least.endswith("K") else number(least)


@_remembered
def minutes(given: str) -> int | None:
    return None if given in _NOTHING or given in ("Partition_Limit", "INVALID") else limit_minutes(given)


@_remembered
def mebibytes(given: str) -> int | None:
    """None also for 0, which means all of a node's memory, and for what older versions end with ?."""
    if given in _NOTHING or given.endswith("?"):
        return None
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([KMGTP]?)[nc]?", given)
    if not match:
        raise ValueError(f'"{given}" is not an amount of memory')
    return round(float(match[1]) * _MIB[match[2]]) or None


@_remembered
def exit_status(given: str) -> tuple[int | None, int | None]:
    """The code and the signal, from sacct's `3:0` or from squeue's raw wait status."""
    if ":" in given:
        code, _, signal = given.partition(":")
        return number(code), number(signal) or None
    status = number(given)
    if status is None or status > 0xFFFF:
        return None, None
    return status >> 8, status & 0x7F or None


@_remembered
def nodes(hostlist: str) -> str:
    return "" if hostlist in _NOTHING else ",".join(node_names(hostlist))


@_remembered
def gpus(tracked: str, *asked: tuple[str, int | None]) -> tuple[int, str | None]:
    """How many, and of what type. Where accounting does not track GPUs, only the request tells.

    Each of `asked` is a request, and how many times it is granted.
    """
    entries = tracked.split(",")
    types = gpu_types(",".join([tracked, *(request for request, _ in asked)]))
    total = next((gpu_count(each) for each in entries if each.startswith("gres/gpu=")), None)
    if total is None:
        total = max([gpu_count(tracked), *(gpu_count(request) * (times or 1) for request, times in asked)])
    return total, ",".join(types) or None
