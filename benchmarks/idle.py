"""What the embedded stack takes while nothing runs, beside an earlier version's in the same minutes.

python benchmarks/idle.py --before CHECKOUT
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

SUITE = """name: one
targets:
  here: {{backend: local, lock: false, workdir: "{workdir}"}}
benchmarks:
  noop: {{command: "true", repeats: 1}}
"""
SETTLING_S = 30
YEAR_S = 365 * 86400


class Project:
    """A new one, with the shipped suites, whose stack runs from that checkout on this environment's dependencies."""

    def __init__(self, checkout: Path, folder: Path) -> None:
        self.checkout, self.folder = checkout, folder
        self.parts: dict[str, psutil.Process] = {}

    def nightbench(self, *arguments: str) -> str:
        environment = os.environ | {
            "PYTHONPATH": str(self.checkout / "src"),
            "NIGHTBENCH_HOME": str(self.folder / ".nightbench"),
        }
        command = [sys.executable, "-P", "-m", "nightbench", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)

    @contextlib.contextmanager
    def after_a_run(self) -> Iterator[None]:
        """By then each of Airflow's workers has had a task, and holds its memory."""
        self.nightbench("init", ".")
        (self.folder / "include/suites/one.yaml").write_text(SUITE.format(workdir=self.folder / "target"))
        try:
            self.nightbench("up")
            self.nightbench("run", "one")
            pids = json.loads(self.nightbench("status", "--json"))["pids"]
            self.parts = {part: psutil.Process(pid) for part, pid in pids.items()}
            yield
        finally:
            self.nightbench("down")

    def family(self, part: str) -> list[psutil.Process]:
        return [self.parts[part], *self.parts[part].children(recursive=True)]

    def cpu_s(self) -> dict[str, float]:
        """With the children that have ended, such as parsers."""
        return {part: sum(sum(each.cpu_times()[:4]) for each in self.family(part)) for part in self.parts}

    def memory_mb(self) -> float:
        """Shared pages are divided among the processes that have them."""
        return sum(each.memory_full_info().pss for part in self.parts for each in self.family(part)) / 1e6

    def log_bytes(self) -> int:
        return sum(file.stat().st_size for file in (self.folder / ".nightbench/stack").rglob("*.log"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, required=True, help="a checkout of the earlier version")
    parser.add_argument("--seconds", type=int, default=240)
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    with contextlib.ExitStack() as running:
        projects = []
        for checkout in (options.before.resolve(), Path(__file__).resolve().parents[1]):
            folder = running.enter_context(tempfile.TemporaryDirectory(prefix="nightbench-idle-"))
            projects.append(Project(checkout, Path(folder)))
            running.enter_context(projects[-1].after_a_run())
        time.sleep(SETTLING_S)
        began = [(each.cpu_s(), each.log_bytes()) for each in projects]
        time.sleep(options.seconds)
        for project, (cpu_s, log_bytes) in zip(projects, began, strict=True):
            shares = {part: (now - cpu_s[part]) / options.seconds for part, now in project.cpu_s().items()}
            logs_mb = (project.log_bytes() - log_bytes) / options.seconds * YEAR_S / 1e6
            print(f"{project.checkout}: {sum(shares.values()):.1%} of a core, {project.memory_mb():.0f} MB")
            print("  " + ", ".join(f"{part} {share:.1%}" for part, share in shares.items()))
            print(f"  writes {logs_mb:.0f} MB of logs a year")


if __name__ == "__main__":
    main()
