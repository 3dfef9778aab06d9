"""The rigs that any test may ask for. Each starts on first use."""

import os
import sys
from pathlib import Path

# One tools folder for all tests, so that each program is downloaded once.
os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))

pytest_plugins = [
    "tests.rigs.lanes",
    "tests.rigs.postgres",
    "tests.rigs.programs",
    "tests.rigs.gitea",
    "tests.rigs.slurm",
    "tests.rigs.sshd",
    "tests.rigs.stack",
]
