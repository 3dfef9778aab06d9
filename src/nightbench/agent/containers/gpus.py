"""How a case's GPUs reach a container, and what they are called in there."""

import os
from typing import List, Sequence

from ..gpus.driver import Gpu

_DEVICES = {"amd": ("/dev/kfd", "/dev/dri"), "intel": ("/dev/dri",)}


def nvidia_ids(given: Sequence[Gpu]) -> List[str]:
    """A daemon numbers all of the host's cards, and a job only its own, so a number would not do."""
    ids = (
        each["selector"] if _is_mig(each) else each["uuid"] for each in given if each["vendor"] == "nvidia"
    )
    return [each for each in ids if each.startswith(("GPU-", "MIG-"))]


def device_paths(given: Sequence[Gpu]) -> List[str]:
    paths = {path for each in given for path in _DEVICES.get(each["vendor"], ())}
    return sorted(filter(os.path.exists, paths))


def renumbered(gpus: Sequence[Gpu], given: Sequence[Gpu]) -> List[Gpu]:
    """The host's GPUs as a container sees them that has only the given ones of NVIDIA's."""
    uuids = {each["uuid"] for each in given}
    cards = [each for each in gpus if each["vendor"] == "nvidia" and each["uuid"] in uuids]
    others = [each for each in gpus if each["vendor"] != "nvidia"]
    return [*(dict(each, selector=str(place)) for place, each in enumerate(cards)), *others]


def as_seen(given: Sequence[Gpu], seen: Sequence[Gpu]) -> List[Gpu]:
    """In their order, with the names that they have among `seen`."""
    by_uuid = {each["uuid"]: each for each in seen if each["vendor"] == "nvidia"}
    return [each if _is_mig(each) else by_uuid.get(each["uuid"], each) for each in given]


def _is_mig(gpu: Gpu) -> bool:
    return str(gpu.get("selector")).startswith("MIG-")
