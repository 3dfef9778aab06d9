"""The devices that OpenCL knows: how a GPU that is not on the PCI bus, such as a Mali, is found."""

import glob
import os
from typing import Any, Dict, List

from .driver import Gpu, gpu
from .pci import VENDORS

_ALL_DEVICES = 0xFFFFFFFF
_TYPE, _VENDOR_ID, _MEMORY, _NAME, _VENDOR, _DRIVER, _VERSION = (
    0x1000,
    0x1001,
    0x101F,
    0x102B,
    0x102C,
    0x102D,
    0x102F,
)
_TYPE_GPU = 4
_DEVICE_FILES = ("/dev/dri/renderD*", "/dev/mali*", "/dev/kgsl*", "/dev/galcore", "/dev/dxg")


def worth_asking() -> bool:
    """Loading an OpenCL platform can take a good part of a second, so there has to be a sign of a device."""
    return "OCL_ICD_VENDORS" in os.environ or any(glob.glob(pattern) for pattern in _DEVICE_FILES)


def devices() -> List[Dict[str, Any]]:
    """Loads drivers, so it belongs in a child process."""
    import ctypes

    try:
        library = ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        return []

    def handles(function: Any, *leading: Any) -> List[Any]:
        slots, count = (ctypes.c_void_p * 64)(), ctypes.c_uint()
        failed = function(*leading, len(slots), slots, ctypes.byref(count))
        return [] if failed else [ctypes.c_void_p(handle) for handle in slots[: count.value]]

    def info(device: Any, key: int, answer: Any) -> Any:
        size = ctypes.c_size_t(ctypes.sizeof(answer))
        return (
            None if library.clGetDeviceInfo(device, key, size, ctypes.byref(answer), None) else answer.value
        )

    def words(device: Any, key: int) -> Any:
        return (info(device, key, ctypes.create_string_buffer(1024)) or b"").decode(
            "utf-8", "replace"
        ) or None

    return [
        {
            "is_gpu": bool((info(device, _TYPE, ctypes.c_uint64()) or 0) & _TYPE_GPU),
            "vendor": VENDORS.get(info(device, _VENDOR_ID, ctypes.c_uint())) or words(device, _VENDOR),
            "model": words(device, _NAME),
            "memory_bytes": info(device, _MEMORY, ctypes.c_uint64()),
            "driver": words(device, _DRIVER),
            "runtime": words(device, _VERSION),
        }
        for platform in handles(library.clGetPlatformIDs)
        for device in handles(library.clGetDeviceIDs, platform, ctypes.c_uint64(_ALL_DEVICES))
    ]


def with_devices(cards: List[Gpu], found: List[Dict[str, Any]]) -> List[Gpu]:
    """The PCI cards, filled in from OpenCL where the match is certain, and then the GPUs off the bus."""
    gpus = [dict(card) for card in cards]
    for device in found:
        vendor = str(device["vendor"]).lower()
        if not device["is_gpu"]:
            continue
        facts = {name: device[name] for name in ("memory_bytes", "driver", "runtime")}
        same = [card for card in gpus if card["vendor"] == vendor and card["source"] == "pci"]
        if not same:
            index = sum(card["vendor"] == vendor for card in gpus)
            uuid = "opencl-{}".format(len(gpus))
            gpus.append(gpu(vendor, "opencl", index, uuid, model=device["model"], **facts))
        elif len({card["model"] for card in same}) == 1:
            for card in same:
                card.update({name: value for name, value in facts.items() if card[name] is None})
    return gpus
