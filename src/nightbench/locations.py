"""Where nightbench keeps its state, and where the files it ships with are."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ.get("NIGHTBENCH_HOME") or ".nightbench").expanduser().absolute()


def runs_url() -> str:
    """The path or object-store URL that holds the run folders."""
    return os.environ.get("NIGHTBENCH_RUNS") or str(home() / "runs")


def shipped() -> Path:
    """The folder with nightbench's own `dags/`, `plugins/` and `include/`: the checkout, or inside the wheel."""
    package = Path(__file__).resolve().parent
    checkout = package.parent.parent
    return checkout if (checkout / "src" / "nightbench").is_dir() else package / "project"
