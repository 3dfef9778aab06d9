"""Copy bandwidth within a device, or between it and pinned host memory."""

import harness
import torch_device
from torch_device import torch


def main() -> None:
    parser = torch_device.arguments(__doc__, seconds=2)
    parser.add_argument(
        "--path", choices=["device_to_device", "host_to_device", "device_to_host"], default="device_to_device"
    )
    parser.add_argument("--mib", type=int, default=512)
    options = parser.parse_args()
    device = torch_device.open_device(options.device)
    size = options.mib << 20
    source, target = (
        torch.zeros(size // 4, dtype=torch.int32, device=device)
        if side == "device"
        else torch.zeros(size // 4, dtype=torch.int32, pin_memory=device.type == "cuda")
        for side in options.path.split("_to_")
    )
    source.random_()

    def step() -> None:
        target.copy_(source, non_blocking=True)

    batch = torch_device.warm_up(device, step)
    with harness.window():
        calls, device_s = torch_device.measure(device, step, batch, options.seconds)
    # Within the device each byte is read and written, and both count against its memory's bandwidth.
    moved = size * calls * (2 if options.path == "device_to_device" else 1)
    wrong = int((source.cpu() != target.cpu()).sum())
    harness.report({"bandwidth": moved / device_s / 1e9, "wrong_results": wrong})


if __name__ == "__main__":
    main()
