"""The zipapp's command line, which only the agent itself calls."""

import importlib
import sys


def _sample(folder: str, interval_s: str, owner: str, scope: str) -> None:
    from .sampling import sample

    sample(folder, float(interval_s), int(owner) if owner else None, scope or None)


def main() -> None:
    """`sample ...`, or `MODULE.FUNCTION ...` of this package."""
    verb, *arguments = sys.argv[1:]
    if verb == "sample":
        _sample(*arguments)
    else:
        module, _, function = verb.rpartition(".")
        getattr(importlib.import_module("." + module, __package__), function)(*arguments)
