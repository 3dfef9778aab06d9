"""The rigs that any test may ask for. Each starts on first use."""

import os
import sys
from pathlib import Path

import pytest

# One tools folder for all tests, so that each program is downloaded once.
os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))

pytest_plugins = [
    "tests.rigs.checks",
    "tests.rigs.lanes",
    "tests.rigs.postgres",
    "tests.rigs.programs",
    "tests.rigs.containers",
    "tests.rigs.gitea",
    "tests.rigs.server",
    "tests.rigs.slurm",
    "tests.rigs.sshd",
    "tests.rigs.stack",
]


@pytest.fixture
def run_command(monkeypatch, capsys):
    """The command line within this process. It gives the exit code, the output and the errors."""
    from nightbench.cli.main import main

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["nightbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    return call
