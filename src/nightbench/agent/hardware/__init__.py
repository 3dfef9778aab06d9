"""What this machine has, and which of its GPUs a case may use."""

from .detection import busy_gpus, probe
from .visible import given_gpus, visibility

__all__ = ["busy_gpus", "given_gpus", "probe", "visibility"]
