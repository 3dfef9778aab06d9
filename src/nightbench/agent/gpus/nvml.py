"""NVIDIA through NVML, the library behind nvidia-smi."""

import time
from typing import Any, Collection, Dict, Iterator, List, Optional, Set, Tuple

from .driver import (
    LOST,
    MIB,
    Driver,
    DriverError,
    DriverNotLoaded,
    Gpu,
    GpuProcess,
    Reading,
    bus_id,
    gpu,
    number,
    pcie,
)

_ECC_EVERY_S = 1.0


class _GpuLost(Exception):
    pass


def connect() -> Optional[Driver]:
    import ctypes

    try:
        # Loading the library first spares a node without it the 80 ms that pynvml takes to compile.
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return None
    import pynvml

    try:
        pynvml.nvmlInit()
        return Nvml(pynvml)
    except pynvml.NVMLError as error:
        kind = DriverNotLoaded if error.value == pynvml.NVML_ERROR_DRIVER_NOT_LOADED else DriverError
        raise kind("NVML: {}".format(error)) from None


class _Device:
    def __init__(self, nvml: Any, handle: Any) -> None:
        self._nvml = nvml
        self._handle = handle
        self._unsupported: Set[Tuple[Any, ...]] = set()
        self._ecc: Reading = {}
        self._ecc_due = 0.0

    def ask(self, name: str, *arguments: Any) -> Any:
        """The answer of `nvmlDeviceGet<name>`, or None."""
        nvml, call = self._nvml, (name, *arguments)
        if call in self._unsupported:
            return None
        try:
            return getattr(nvml, "nvmlDeviceGet" + name)(self._handle, *arguments)
        except nvml.NVMLError as error:
            if error.value == nvml.NVML_ERROR_GPU_IS_LOST:
                raise _GpuLost() from None
            if error.value in (nvml.NVML_ERROR_NOT_SUPPORTED, nvml.NVML_ERROR_FUNCTION_NOT_FOUND):
                self._unsupported.add(call)
        except AttributeError:
            self._unsupported.add(call)
        return None

    def first(self, *calls: Tuple[Any, ...]) -> Any:
        """Newer drivers rename calls, and older ones lack the new names."""
        for call in calls:
            answer = self.ask(*call)
            if answer is not None:
                return answer
        return None

    def memory(self) -> Any:
        # The first version counts the driver's own reserve as used.
        return self.first(("MemoryInfo", self._nvml.nvmlMemory_v2), ("MemoryInfo",))

    def facts(self) -> Dict[str, Any]:
        capability = self.ask("CudaComputeCapability")
        return {
            "model": self.ask("Name"),
            "memory_bytes": getattr(self.memory(), "total", None),
            "power_limit_w": number(self.first(("EnforcedPowerLimit",), ("PowerManagementLimit",)), 0.001),
            "vbios": self.ask("VbiosVersion"),
            "bus_id": bus_id(getattr(self.ask("PciInfo"), "busId", None)),
            "pcie": pcie(self.ask("MaxPcieLinkGeneration"), self.ask("CurrPcieLinkWidth")),
            "architecture": "{}.{}".format(*capability) if capability else None,
            "minor": self.ask("MinorNumber"),
            "mig": self._mig_devices(),
        }

    def _mig_devices(self) -> List[Dict[str, Any]]:
        mode = self.ask("MigMode")
        slots = range(self.ask("MaxMigDeviceCount") or 0) if mode and mode[0] else ()
        handles = [self.ask("MigDeviceHandleByIndex", slot) for slot in slots]
        return [
            {
                "uuid": part.ask("UUID"),
                "model": part.ask("Name"),
                "memory_bytes": getattr(part.memory(), "total", None),
            }
            for part in (_Device(self._nvml, handle) for handle in handles if handle is not None)
        ]

    def _power_w(self) -> Optional[float]:
        # Since Ampere the plain reading is a one-second average, which smears every step in load.
        fields = self.ask("FieldValues", (self._nvml.NVML_FI_DEV_POWER_INSTANT,))
        if fields is not None and fields[0].nvmlReturn == self._nvml.NVML_SUCCESS:
            return number(fields[0].value.uiVal, 0.001)
        return number(self.ask("PowerUsage"), 0.001)

    def read(self) -> Reading:
        nvml = self._nvml
        energy_mj = self.ask("TotalEnergyConsumption")
        reading: Reading = {"time": time.time(), "energy_j": number(energy_mj, 0.001)}
        rates, memory = self.ask("UtilizationRates"), self.memory()
        if time.monotonic() >= self._ecc_due:
            self._ecc_due = time.monotonic() + _ECC_EVERY_S
            self._ecc = {
                name: self.ask("TotalEccErrors", kind, nvml.NVML_VOLATILE_ECC)
                for name, kind in (
                    ("ecc_corrected", nvml.NVML_MEMORY_ERROR_TYPE_CORRECTED),
                    ("ecc_uncorrected", nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED),
                )
            }
        reading.update(
            self._ecc,
            power_w=self._power_w(),
            utilization_pct=rates and rates.gpu,
            memory_utilization_pct=rates and rates.memory,
            memory_used_mib=memory and memory.used / MIB,
            memory_total_mib=memory and memory.total / MIB,
            temperature_c=self.ask("Temperature", nvml.NVML_TEMPERATURE_GPU),
            clock_mhz=self.ask("ClockInfo", nvml.NVML_CLOCK_GRAPHICS),
            memory_clock_mhz=self.ask("ClockInfo", nvml.NVML_CLOCK_MEM),
            throttle_mask=self.first(("CurrentClocksEventReasons",), ("CurrentClocksThrottleReasons",)),
        )
        return reading


class Nvml(Driver):
    patience_s = 2.0
    shortest_interval_s = 0.0

    def __init__(self, nvml: Any) -> None:
        super().__init__()
        self._nvml = nvml
        self._devices: Dict[str, _Device] = {}
        cuda = self._system("CudaDriverVersion")
        versions = {
            "driver": self._system("DriverVersion"),
            "runtime": "CUDA {}.{}".format(cuda // 1000, cuda % 1000 // 10) if cuda else None,
        }
        count = nvml.nvmlDeviceGetCount()
        for index in range(count):
            try:
                self.gpus.append(self._open(index, versions))
            except _GpuLost:
                self.errors.append("NVML: GPU {} is lost".format(index))
            except nvml.NVMLError as error:
                # A control group hides the GPUs of other jobs this way.
                if error.value != nvml.NVML_ERROR_NO_PERMISSION:
                    self.errors.append("NVML: GPU {}: {}".format(index, error))
        for position, found in enumerate(self.gpus):
            found.update(index=found["index"] if self.errors else position)
            # Some frameworks take only numbers, but CUDA's numbering around a broken GPU is anyone's guess.
            found.update(selector=found["uuid"] if self.errors else str(position))

    def _system(self, name: str) -> Any:
        try:
            return getattr(self._nvml, "nvmlSystemGet" + name)()
        except self._nvml.NVMLError:
            return None

    def _open(self, index: int, versions: Dict[str, Any]) -> Gpu:
        handle = self._nvml.nvmlDeviceGetHandleByIndex(index)
        uuid = self._nvml.nvmlDeviceGetUUID(handle)
        device = _Device(self._nvml, handle)
        found = gpu("nvidia", "nvml", index, uuid, **dict(device.facts(), **versions))
        self._devices[uuid] = device
        return found

    def read(self, uuids: Collection[str]) -> Iterator[Tuple[str, Reading]]:
        for uuid in uuids:
            try:
                yield uuid, self._devices[uuid].read()
            except _GpuLost:
                yield uuid, {"fault": LOST}

    def processes(self) -> List[GpuProcess]:
        found: List[GpuProcess] = []
        for uuid, device in self._devices.items():
            try:
                found += [GpuProcess(uuid, each.pid) for each in device.ask("ComputeRunningProcesses") or ()]
            except _GpuLost:
                continue
        return found
