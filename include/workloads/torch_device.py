"""What the PyTorch workloads share: finding a device or skipping, timing with its events, and checking."""

import argparse
import math
import time
from typing import Any, Callable, Tuple

import harness

try:
    import torch as torch
except ImportError as error:
    reason = " ".join(str(error).split())
    raise harness.skip(f"needs PyTorch: set the variable `python` to one that has it ({reason})") from None

BATCH_S = 0.05


def arguments(description: Any, seconds: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", default="cuda", help="cuda, cuda:1, or cpu to try it without a GPU")
    parser.add_argument("--seconds", type=float, default=seconds)
    return parser


def open_device(name: str) -> Any:
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise harness.skip(f"needs a GPU that PyTorch can use; PyTorch {torch.__version__} sees none")
        torch.cuda.set_device(device.index or 0)
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    return device


class Stopwatch:
    """Times the work queued on a device between its creation and `stop`, without waiting for that work."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._start = self._end = self._now()

    def _now(self) -> Any:
        if self._device.type != "cuda":
            return time.perf_counter()
        event = torch.cuda.Event(enable_timing=True)
        event.record(torch.cuda.current_stream(self._device))
        return event

    def stop(self) -> None:
        self._end = self._now()

    def seconds(self) -> float:
        """Waits for the work to end."""
        if self._device.type != "cuda":
            return float(self._end - self._start)
        self._end.synchronize()
        return float(self._start.elapsed_time(self._end)) / 1e3


def time_batch(device: Any, step: Callable[[], object], calls: int) -> Stopwatch:
    watch = Stopwatch(device)
    for _ in range(calls):
        step()
    watch.stop()
    return watch


def warm_up(device: Any, step: Callable[[], object]) -> int:
    """Loads the kernels and raises the clocks. Returns how many calls keep the device busy for one batch."""
    time_batch(device, step, 2).seconds()
    calls = 1
    while time_batch(device, step, calls).seconds() < BATCH_S:
        calls *= 2
    return calls


def measure(device: Any, step: Callable[[], object], calls: int, seconds: float) -> Tuple[int, float]:
    """Runs batches of `calls` for about `seconds`. Returns the calls made and the device's seconds."""
    times_s = []
    batches, _ = harness.repeat_for(
        seconds, lambda: times_s.append(time_batch(device, step, calls).seconds())
    )
    return batches * calls, sum(times_s)


def error_ratio(found: Any, expected: Any, tolerance: float) -> float:
    """The relative error as a share of what the precision allows: above 1 is a wrong answer."""
    found, expected = found.cpu().double(), expected.cpu().double()
    ratio = float((found - expected).norm() / expected.norm()) / tolerance
    # NaN would count as a missing value, and this is a wrong one.
    return ratio if math.isfinite(ratio) else 1e9
