"""Matrix products on every visible GPU at once: the speed each holds when hot, and whether it stays right."""

from typing import Any, Dict, List

import harness
import torch_device
from torch_device import torch
from torch_gemm import PRECISIONS, Product


class Burner:
    def __init__(self, device: Any, precision: str, size: int) -> None:
        self.device = device
        self.product = Product(device, precision, size)
        self.batch = torch_device.warm_up(device, self.product.step)
        self.first = self.product.result.clone()
        self.wrong = torch.zeros((), dtype=torch.int64, device=device)
        self.times_s: List[float] = []

    def queue_batch(self) -> torch_device.Stopwatch:
        watch = torch_device.time_batch(self.device, self.product.step, self.batch)
        # The same kernel on the same input gives the same bits, unless the hardware errs.
        self.wrong += (self.product.result != self.first).sum()
        return watch

    def tflops(self, times_s: List[float]) -> float:
        return self.product.flop * self.batch * len(times_s) / sum(times_s) / 1e12

    def row(self) -> Dict[str, object]:
        fifth = max(1, len(self.times_s) // 5)
        cold, hot = self.tflops(self.times_s[:fifth]), self.tflops(self.times_s[-fifth:])
        return {
            "device": str(self.device),
            "sustained_tflops": hot,
            "speed_kept": 100 * hot / cold,
            "wrong_results": int(self.wrong),
            "error_ratio": self.product.error_ratio(),
        }


def main() -> None:
    parser = torch_device.arguments(__doc__, seconds=120)
    parser.add_argument("--precision", choices=list(PRECISIONS), default="fp16")
    parser.add_argument("--size", type=int, default=8192)
    options = parser.parse_args()
    devices = [torch_device.open_device(options.device)]
    if options.device == "cuda":
        devices = [torch.device("cuda", index) for index in range(torch.cuda.device_count())]
    burners = [Burner(device, options.precision, options.size) for device in devices]

    def one_round() -> None:
        watches = [burner.queue_batch() for burner in burners]
        for burner, watch in zip(burners, watches):
            burner.times_s.append(watch.seconds())

    with harness.window():
        harness.repeat_for(options.seconds, one_round)
    harness.report(*(burner.row() for burner in burners))


if __name__ == "__main__":
    main()
