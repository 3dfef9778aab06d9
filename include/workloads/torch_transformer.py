"""Forward passes of a GPT-2-sized decoder with random weights in fp16, checked against fp32 on the CPU."""

from typing import Any, Dict, List

import harness
import torch_device
from torch_device import torch

HEAD_WIDTH = 64
VOCABULARY = 8192
TOKENS_CHECKED = 32
TOLERANCE = 2e-2


def make_weights(layers: int, width: int, length: int) -> List[Dict[str, Any]]:
    """The embeddings, then each layer's matrices."""
    shapes = {"qkv": (width, 3 * width), "out": (width, width), "up": (width, 4 * width)}
    shapes["down"] = (4 * width, width)
    weights = [{"words": torch.randn(VOCABULARY, width) * 0.02, "places": torch.randn(length, width) * 0.02}]
    for _ in range(layers):
        weights.append({name: torch.randn(*shape) * 0.02 for name, shape in shapes.items()})
    return weights


def forward(weights: List[Dict[str, Any]], tokens: Any) -> Any:
    functional = torch.nn.functional
    batch, length = tokens.shape
    state = weights[0]["words"][tokens] + weights[0]["places"][:length]
    width = state.shape[-1:]
    for layer in weights[1:]:
        heads = (functional.layer_norm(state, width) @ layer["qkv"]).view(batch, length, 3, -1, HEAD_WIDTH)
        attended = functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4), is_causal=True)
        state = state + attended.transpose(1, 2).reshape(state.shape) @ layer["out"]
        state = state + functional.gelu(functional.layer_norm(state, width) @ layer["up"]) @ layer["down"]
    return functional.layer_norm(state, width) @ weights[0]["words"].t()


def main() -> None:
    parser = torch_device.arguments(__doc__, seconds=5)
    for name, default in (("layers", 12), ("heads", 12), ("batch", 8), ("length", 1024)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if not hasattr(torch.nn.functional, "scaled_dot_product_attention"):
        raise harness.skip(f"needs PyTorch 2.0 or later, found {torch.__version__}")
    device = torch_device.open_device(options.device)
    exact = make_weights(options.layers, options.heads * HEAD_WIDTH, options.length)
    weights = [{name: part.to(device, torch.float16) for name, part in layer.items()} for layer in exact]
    tokens = torch.randint(VOCABULARY, (options.batch, options.length)).to(device)

    batch = torch_device.warm_up(device, lambda: forward(weights, tokens))
    with harness.window():
        calls, device_s = torch_device.measure(
            device, lambda: forward(weights, tokens), batch, options.seconds
        )
    # Attention is causal, so a sequence's first tokens can be checked without the rest.
    found = forward(weights, tokens)[:1, :TOKENS_CHECKED]
    expected = forward(exact, tokens[:1, :TOKENS_CHECKED].cpu())
    harness.report(
        {
            "tokens_per_s": calls * tokens.numel() / device_s,
            "tokens": calls * tokens.numel(),
            "error_ratio": torch_device.error_ratio(found, expected, TOLERANCE),
        }
    )


if __name__ == "__main__":
    main()
