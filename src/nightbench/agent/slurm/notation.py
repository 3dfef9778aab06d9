"""How Slurm writes node lists, time limits and GPUs."""

import re
from typing import List, Optional

_GPUS = re.compile(r"(?:gres[:/])?gpu(?::(?!\d+$)([^:=]+))?(?::no_consume)?(?:[:=](\d+))?")


def node_names(hostlist: str) -> List[str]:
    """`gpu[01-02,7],big` as gpu01, gpu02, gpu7 and big."""
    if "[" not in hostlist:
        return hostlist.split(",") if hostlist else []
    return [name for entry in re.findall(r"(?:\[[^\]]*\]|[^,])+", hostlist) for name in _expanded(entry)]


def _expanded(entry: str) -> List[str]:
    match = re.fullmatch(r"([^\[]*)\[([^\]]*)\](.*)", entry)
    if not match:
        return [entry]
    endings = _expanded(match.group(3))
    return [match.group(1) + number + ending for number in numbers(match.group(2)) for ending in endings]


def numbers(ranges: str) -> List[str]:
    """`08-10,3` as 08, 09, 10 and 3."""
    found: List[str] = []
    for part in ranges.split(","):
        first, _, last = part.partition("-")
        found += [str(number).zfill(len(first)) for number in range(int(first), int(last or first) + 1)]
    return found


def limit_minutes(text: str) -> Optional[int]:
    """Any form that `sbatch --time` takes, rounded up. None for no limit. Raises `ValueError`."""
    if text.lower() in ("infinite", "unlimited", "-1"):
        return None
    match = re.fullmatch(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?", text)
    if not match:
        raise ValueError('"{}" is not a time limit'.format(text))
    days, first, second, third = (int(part or 0) for part in match.groups())
    if match.group(1) is None and match.group(4) is None:
        return first + (second + 59) // 60 or None
    return (days * 24 + first) * 60 + second + (third + 59) // 60 or None


def gpu_count(resources: str) -> int:
    """In a node's or a request's list, such as `gpu:a100:4(S:0-1),mps:100` or `gres/gpu:2`."""
    return sum(int(match.group(2) or 1) for match in map(_GPUS.fullmatch, _entries(resources)) if match)


def gpu_types(resources: str) -> List[str]:
    matches = map(_GPUS.fullmatch, _entries(resources))
    return sorted({match.group(1) for match in matches if match and match.group(1)})


def _entries(resources: str) -> List[str]:
    return re.sub(r":?\([^)]*\)", "", resources).split(",")
