"""GPUs that no vendor tool answers for, as the PCI bus shows them."""

import glob
import os
import re
from typing import List, Optional

from ..text import read_text
from .driver import Gpu, gpu, pcie, whole

# A server's own VGA chip (ASPEED, Matrox) is a display controller too, and no GPU.
VENDORS = {0x10DE: "nvidia", 0x1002: "amd", 0x8086: "intel"}
_DISPLAY, _ACCELERATOR = "0x03", "0x12"
_GENERATIONS = {2.5: 1, 5: 2, 8: 3, 16: 4, 32: 5, 64: 6}
_NAME_FILES = ("usr/share/hwdata/pci.ids", "usr/share/misc/pci.ids", "usr/share/pci.ids")


def generation_of(speed: Optional[str]) -> Optional[int]:
    """From gigatransfers a second, as in `16.0 GT/s PCIe`."""
    found = re.match(r"\d+(?:\.\d+)?", speed or "")
    return _GENERATIONS.get(float(found.group())) if found else None


def _model(root: str, vendor_id: int, device_id: int) -> str:
    pattern = r"^{:04x} .*\n(?:[\t#].*\n)*?\t{:04x} +(.+)".format(vendor_id, device_id)
    for name in _NAME_FILES:
        found = re.search(pattern, read_text(os.path.join(root, name)) or "", re.M)
        if found:
            return found.group(1)
    return "PCI device {:04x}:{:04x}".format(vendor_id, device_id)


def cards(root: str = "/") -> List[Gpu]:
    found: List[Gpu] = []
    for folder in sorted(glob.glob(os.path.join(root, "sys/bus/pci/devices/*"))):
        kind = (read_text(folder + "/class") or "")[:4]
        if kind not in (_DISPLAY, _ACCELERATOR):
            continue
        vendor_id = int(read_text(folder + "/vendor") or "0", 16)
        vendor = VENDORS.get(vendor_id)
        # Of the accelerators only AMD's Instinct cards are GPUs; Intel's are NPUs.
        if vendor and (kind == _DISPLAY or vendor == "amd"):
            index = sum(card["vendor"] == vendor for card in found)
            model = _model(root, vendor_id, int(read_text(folder + "/device") or "0", 16))
            found.append(_card(folder, vendor, index, model))
    return found


def _card(folder: str, vendor: str, index: int, model: str) -> Gpu:
    address = os.path.basename(folder)
    found = gpu(vendor, "pci", index, "pci-" + address, model=model, bus_id=address)
    found.update(
        memory_bytes=whole(read_text(folder + "/mem_info_vram_total")),
        vbios=read_text(folder + "/vbios_version"),
        pcie=pcie(
            generation_of(read_text(folder + "/max_link_speed")),
            whole(read_text(folder + "/current_link_width")),
        ),
        driver=read_text(folder + "/driver/module/version"),
    )
    return found
