"""Samples, and what they say about energy, throttling and load.

`latest`, `metrics` and `records` import no numpy, since the sensor and the model of a run need them.
"""
