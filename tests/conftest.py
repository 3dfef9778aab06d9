"""The rigs that any test may ask for. Each starts on first use."""

import os
import sys
from pathlib import Path

import pytest

# One tools folder for all tests, so that each program is downloaded once.
os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))

pytest_plugins = [
    "tests.rigs.postgres",
    "tests.rigs.programs",
    "tests.rigs.slurm",
    "tests.rigs.sshd",
    "tests.rigs.stack",
]

# Most slow tests wait on a server, so workers run them side by side. Those that share one stay together.
_LANES = ("cluster", "slurm_cluster", "stack")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    def lane(item):
        return next((name for name in _LANES if name in item.fixturenames), None)

    items.sort(key=lambda item: (*_LANES, None).index(lane(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(lane(item) or item.nodeid.partition("::")[0]))
