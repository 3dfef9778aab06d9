"""Runs on the target, under Python 3.6 or later, with the standard library and NVML alone."""
