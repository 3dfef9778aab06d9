"""The time from one tiny kernel to the next: queued back to back, and with a wait after each."""

import harness
import torch_device
from torch_device import torch


def main() -> None:
    options = torch_device.arguments(__doc__, seconds=2).parse_args()
    device = torch_device.open_device(options.device)
    counter = torch.zeros(1, dtype=torch.int64, device=device)

    def launch() -> None:
        counter.add_(1)

    def launch_and_wait() -> None:
        counter.add_(1)
        if device.type == "cuda":
            torch.cuda.synchronize()

    batch = torch_device.warm_up(device, launch)
    counter.zero_()
    with harness.window():
        queued, queued_s = torch_device.measure(device, launch, batch, options.seconds / 2)
        waited, waited_s = torch_device.measure(device, launch_and_wait, batch, options.seconds / 2)
    harness.report(
        {
            "launch_latency": queued_s / queued * 1e6,
            "round_trip_latency": waited_s / waited * 1e6,
            "wrong_results": abs(int(counter) - queued - waited),
        }
    )


if __name__ == "__main__":
    main()
