"""Samples, and what they say about energy, throttling and load.

This file imports no numpy, since the sensor and suite validation need it. The rest is in the submodules:
`reading` (read_stream, read_samples), `samples`, `summary` (summarise), `trends` and `buckets`.
"""

from nightbench.telemetry.latest import describe_latest
from nightbench.telemetry.metrics import METRIC_NAMES, is_telemetry_metric

__all__ = ["METRIC_NAMES", "describe_latest", "is_telemetry_metric"]
