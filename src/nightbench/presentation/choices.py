"""What a run was asked to do otherwise than its suite says."""

from collections.abc import Mapping
from typing import Any


def choices_of(selection: Mapping[str, Any]) -> list[str]:
    """`selection` has the fields of a `Selection`, as a run's `params` do."""
    said = [f"{name}={value}" for name, value in (selection.get("variables") or {}).items()]
    said += [f"{key}: {selection[key]}" for key in ("repeats", "ref", "cases") if selection.get(key)]
    lists = ("targets", "benchmarks", "tags")
    return said + [f"{key}: {', '.join(selection[key])}" for key in lists if selection.get(key)]
