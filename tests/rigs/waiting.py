"""Waiting on a condition instead of sleeping."""

import time


def wait_until(condition, timeout=30, interval=0.05):
    """Return the first true value of `condition()`, or fail after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still {value!r} after {timeout} s: {condition}")
        time.sleep(interval)
    return value
