"""Square matrix products in one precision, checked against double precision on the CPU."""

from typing import Any

import harness
import torch_device
from torch_device import torch

# The tensor's type, the relative error that rounding may cause, and the compute capability needed.
PRECISIONS = {
    "fp64": ("float64", 1e-12, (0, 0)),
    "fp32": ("float32", 2e-5, (0, 0)),
    "tf32": ("float32", 3e-3, (8, 0)),
    "fp16": ("float16", 3e-3, (0, 0)),
    "bf16": ("bfloat16", 2e-2, (8, 0)),
    "fp8": ("float8_e4m3fn", 2e-2, (8, 9)),
}
LINES_CHECKED = 64


class Product:
    def __init__(self, device: Any, precision: str, size: int) -> None:
        type_name, self.tolerance, _ = PRECISIONS[precision]
        require_support(device, precision)
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        self.left, right = (
            torch.randn(size, size, device=device).to(getattr(torch, type_name)) for _ in "ab"
        )
        self.right = right.t()  # Column-major: the layout that fp8 needs, and that linear layers use.
        self.scale = torch.ones((), device=device) if precision == "fp8" else None
        self.flop = 2 * size**3
        self.result: Any = None

    def step(self) -> None:
        if self.scale is None:
            self.result = self.left @ self.right
        else:
            self.result = torch._scaled_mm(
                self.left, self.right, scale_a=self.scale, scale_b=self.scale, out_dtype=torch.bfloat16
            )

    def error_ratio(self) -> float:
        """From rows and columns spread over the whole result."""
        every = max(1, len(self.left) // LINES_CHECKED)
        left, right = self.left.cpu()[::every].double(), self.right.cpu()[:, ::every].double()
        return torch_device.error_ratio(self.result[::every, ::every], left @ right, self.tolerance)


def require_support(device: Any, precision: str) -> None:
    needed = PRECISIONS[precision][2]
    if precision == "fp8" and tuple(map(int, torch.__version__.split(".")[:2])) < (2, 5):
        raise harness.skip(f"fp8 needs PyTorch 2.5 or later, found {torch.__version__}")
    if device.type != "cuda":
        return
    if torch.version.hip:
        if precision in ("tf32", "fp8"):
            raise harness.skip(f"{precision} is measured on NVIDIA GPUs only")
    elif torch.cuda.get_device_capability(device) < needed:
        name = torch.cuda.get_device_name(device)
        raise harness.skip(
            f"{precision} needs compute capability {needed[0]}.{needed[1]}, which {name} lacks"
        )


def main() -> None:
    parser = torch_device.arguments(__doc__, seconds=3)
    parser.add_argument("--precision", choices=list(PRECISIONS), default="fp16")
    parser.add_argument("--size", type=int, default=8192)
    options = parser.parse_args()
    device = torch_device.open_device(options.device)
    product = Product(device, options.precision, options.size)
    batch = torch_device.warm_up(device, product.step)
    with harness.window():
        calls, device_s = torch_device.measure(device, product.step, batch, options.seconds)
    harness.report({"tflops": product.flop * calls / device_s / 1e12, "error_ratio": product.error_ratio()})


if __name__ == "__main__":
    main()
