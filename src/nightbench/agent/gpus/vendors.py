"""For each vendor, the ways to reach its GPUs, best first."""

from typing import Callable, Dict, List, Optional, Tuple

from . import amd, intel, jetson, nvidia_smi, nvml
from .driver import Driver, DriverError, DriverNotLoaded

VENDORS: Dict[str, Tuple[Callable[[], Optional[Driver]], ...]] = {
    "nvidia": (jetson.connect, nvml.connect, nvidia_smi.connect),
    "amd": (amd.connect_amd_smi, amd.connect_rocm_smi),
    "intel": (intel.connect,),
}


def connect(vendor: str) -> Optional[Driver]:
    """The first way that works; None when none of the vendor's software is installed."""
    failures: List[Exception] = []
    for way in VENDORS[vendor]:
        try:
            driver = way()
        except Exception as error:  # a tool's output in an unforeseen shape must not hide the next tool
            failures.append(error)
        else:
            if driver is not None:
                return driver
    if not failures:
        return None
    kind = DriverNotLoaded if any(isinstance(error, DriverNotLoaded) for error in failures) else DriverError
    raise kind("; ".join(str(error) if isinstance(error, DriverError) else repr(error) for error in failures))
