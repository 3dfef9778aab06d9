"""Copy bandwidth to, from and within the first NVIDIA GPU. It calls the driver, so it needs no toolkit."""

import argparse
import ctypes
import os
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p

import harness

MIB = 1 << 20
NO_DEVICE, STUB_LIBRARY = 100, 34
COPIES_PER_BATCH = 8


class Driver:
    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError:
            raise harness.skip("needs the NVIDIA driver: libcuda.so.1 was not found") from None
        status = self.library.cuInit(0)
        if status in (NO_DEVICE, STUB_LIBRARY):
            raise harness.skip("needs an NVIDIA GPU: the driver shows none")
        self.check("cuInit", status)
        device, context = c_int(), c_void_p()
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.start, self.end = c_void_p(), c_void_p()
        self.call("cuEventCreate", byref(self.start), 0)
        self.call("cuEventCreate", byref(self.end), 0)

    def call(self, name: str, *arguments: object) -> None:
        self.check(name, getattr(self.library, name)(*arguments))

    def check(self, name: str, status: int) -> None:
        if status:
            text = c_char_p()
            self.library.cuGetErrorString(status, byref(text))
            raise SystemExit(f"{name} failed with CUDA error {status}: {(text.value or b'').decode()}")

    def bandwidth(self, copy: str, target: object, source: object, size: int, seconds: float) -> float:
        """GB/s, timed by the device's own events."""
        times_ms = []

        def batch() -> None:
            elapsed_ms = c_float()
            self.call("cuEventRecord", self.start, None)
            for _ in range(COPIES_PER_BATCH):
                self.call(copy, target, source, c_size_t(size), None)
            self.call("cuEventRecord", self.end, None)
            self.call("cuEventSynchronize", self.end)
            self.call("cuEventElapsedTime", byref(elapsed_ms), self.start, self.end)
            times_ms.append(elapsed_ms.value)

        batches, _ = harness.repeat_for(seconds, batch)
        return batches * COPIES_PER_BATCH * size / sum(times_ms) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=128)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    size, share_s = options.mib * MIB, options.seconds / 3
    driver = Driver()
    sent, received, first, second = c_void_p(), c_void_p(), c_uint64(), c_uint64()
    for pinned in (sent, received):
        driver.call("cuMemAllocHost_v2", byref(pinned), c_size_t(size))
    for on_device in (first, second):
        driver.call("cuMemAlloc_v2", byref(on_device), c_size_t(size))
    pattern = os.urandom(MIB) * options.mib
    ctypes.memmove(sent, pattern, size)
    with harness.window():
        to_device = driver.bandwidth("cuMemcpyHtoDAsync_v2", first, sent, size, share_s)
        within = driver.bandwidth("cuMemcpyDtoDAsync_v2", second, first, size, share_s)
        to_host = driver.bandwidth("cuMemcpyDtoHAsync_v2", received, second, size, share_s)
    harness.report(
        {
            "host_to_device": to_device,
            "device_to_host": to_host,
            "device_to_device": 2 * within,  # Read plus written.
            "wrong_results": int(ctypes.string_at(received, size) != pattern),
        }
    )


if __name__ == "__main__":
    main()
