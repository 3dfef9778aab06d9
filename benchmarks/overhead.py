"""What nightbench costs when the benchmarks cost nothing, beside an earlier commit, ReFrame and a bash loop.

python benchmarks/overhead.py --reframe VENV/bin/reframe

It needs this repository's history, and a machine that does nothing else. The earlier commit runs with this
environment's dependencies. It exits 1 if a goal is missed.
"""

import argparse
import compileall
import contextlib
import csv
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SUITE = """name: {name}
targets:
  here: {{backend: local, lock: false, workdir: "{workdir}"}}
benchmarks:
  noop: {{command: "true", repeats: 1, matrix: {{n: {{base: 1, step: 1, max: {cases}}}}}}}
"""
REFRAME_TEST = """import reframe as rfm

@rfm.simple_test
class Noop(rfm.RunOnlyRegressionTest):
    n = parameter(range({cases}))
    valid_systems = valid_prog_environs = ["*"]
    executable = "true"

    @sanity_function
    def ran(self):
        return True
"""
PARSE = """import sys, time
import airflow.sdk
from airflow.dag_processing.dagbag import DagBag
began = time.perf_counter()
count = len(DagBag(sys.argv[1]).dags)
print(count, time.perf_counter() - began)
"""


def timed(folder: Path, *command: str | Path) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


def median_s(what: str, repeats: int, folder: Path, *command: str | Path) -> float:
    return shown(what, [timed(folder, *command) for _ in range(repeats)])


def shown(what: str, times: list[float]) -> float:
    """Prints their median, and returns it."""
    spread = f" (the median of {len(times)}, from {min(times):.2f} to {max(times):.2f})" * (len(times) > 1)
    print(f"{what}: {statistics.median(times):.2f} s{spread}", flush=True)
    return statistics.median(times)


class Version:
    """A source tree, with a project of its own that has the suites `one` and `many`."""

    def __init__(self, name: str, tree: Path, project: Path, cases: int) -> None:
        self.name, self.project, self._tree, self._cases = name, project, tree, cases
        settings = [f"PYTHONPATH={tree / 'src'}", f"NIGHTBENCH_HOME={project / '.nightbench'}"]
        self.command = ("env", *settings, sys.executable, "-P", "-m", "nightbench")
        compileall.compile_dir(tree / "src", quiet=2)
        project.mkdir()
        self.call("init", project)
        for suite, count in (("one", 1), ("many", cases)):
            text = SUITE.format(name=suite, cases=count, workdir=project / "target")
            (project / f"include/suites/{suite}.yaml").write_text(text)

    def call(self, *arguments: str | Path) -> None:
        timed(self.project, *self.command, *arguments)

    def median_s(self, what: str, repeats: int, *arguments: str) -> float:
        return median_s(f"{self.name}, {what}", repeats, self.project, *self.command, *arguments)

    def try_s(self, repeats: int) -> float:
        """Each into a new folder, so that none pays for removing the one before."""
        self.call("try", "one", "--out", "first")  # installs Allure, and sends the agent
        outs = [self.project / f"out{number}" for number in range(repeats)]
        times = [timed(self.project, *self.command, "try", "many", "--out", out) for out in outs]
        self._check(outs)
        return shown(f"{self.name}, try, {self._cases} cases", times)

    def run_s(self, repeats: int) -> tuple[float, float]:
        """Of one case and of many. The stack is up and has parsed both suites, as on any night but the first."""
        with self._stack():
            self.call("run", "one")
            one_s = self.median_s("run, one case", repeats, "run", "one")
            many_s = self.median_s(f"run, {self._cases} cases", 1, "run", "many")
        self._check([file.parent for file in self.project.glob(".nightbench/runs/*/run.json")])
        return one_s, many_s

    @contextlib.contextmanager
    def _stack(self) -> Iterator[None]:
        try:
            self.call("up")
            yield
        finally:
            self.call("down")

    def _check(self, run_folders: list[Path]) -> None:
        """A run passes even if Allure fails, and Airflow might import the version that is installed."""
        if not run_folders or not all((folder / "report/index.html").exists() for folder in run_folders):
            sys.exit(f"a run of {self.name} made no Allure report, so its time does not count")
        own = (self._tree / "src/nightbench/agent/runner.py").read_bytes()
        for folder in run_folders:
            if zipfile.Path(folder / "snapshot/agent.pyz", "nightbench_agent/runner.py").read_bytes() != own:
                sys.exit(f"a run of {self.name} was made by another version, so its time does not count")


def checked_out(commit: str, folder: Path) -> Path:
    folder.mkdir()
    timed(CHECKOUT, "git", "archive", "--output", folder / "tree.tar", commit)
    timed(folder, "tar", "xf", "tree.tar")
    return folder


def median_gap_ms(run_folder: Path) -> float:
    """From one command's exit to the next one's start."""
    with (run_folder / "cases.csv").open() as table:
        starts = [datetime.fromisoformat(row["started_at"]).timestamp() for row in csv.DictReader(table)]
    with (run_folder / "results.csv").open() as table:
        walls = [float(row["value"]) for row in csv.DictReader(table) if row["metric"] == "wall_time"]
    periods = [after - before for before, after in itertools.pairwise(starts)]
    return 1000 * statistics.median(period - wall for period, wall in zip(periods, walls, strict=False))


def parse_fifty_s(project: Path) -> float:
    suites = project / "include/suites"
    shipped = (suites / "gpu.yaml").read_text()
    for path in suites.glob("*.yaml"):
        path.unlink()
    for number in range(50):
        (suites / f"gpu{number}.yaml").write_text(shipped.replace("name: gpu\n", f"name: gpu{number}\n"))
    environment = os.environ | {"AIRFLOW_HOME": str(project / "airflow")}
    said = subprocess.check_output(
        [sys.executable, "-c", PARSE, project / "dags"], env=environment, text=True
    )
    count, seconds = said.splitlines()[-1].split()
    assert count == "50", said
    return float(seconds)


def meets(what: str, found: float | None, most: float, form: str = "{:.1%}") -> bool:
    """False only for a goal that was measured and missed."""
    verdict = (
        "not measured" if found is None else f"{form.format(found)}, {'met' if found <= most else 'MISSED'}"
    )
    print(f"{what}, at most {form.format(most)}: {verdict}")
    return found is None or found <= most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3, help="of the figures that take seconds")
    parser.add_argument("--beside", default="ab47c10", metavar="COMMIT")
    parser.add_argument("--reframe", type=Path, help="ReFrame's command; without it there is no peer")
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    os.environ.pop("NIGHTBENCH_RUNS", None)
    with tempfile.TemporaryDirectory(prefix="nightbench-overhead-") as temporary:
        scratch, cases, repeats = Path(temporary), options.cases, options.repeats
        now = Version("this tree", CHECKOUT, scratch / "now", cases)
        then = Version(options.beside, checked_out(options.beside, scratch / "tree"), scratch / "then", cases)
        timed(scratch, CHECKOUT / "nightbench", "--version")  # installs what is missing
        help_s = median_s(
            "this tree, ./nightbench --help", 3 * repeats, scratch, CHECKOUT / "nightbench", "--help"
        )
        for version in (now, then):
            version.median_s("--help", 3 * repeats, "--help")
        now.median_s(f"plan, {cases} cases", repeats, "plan", "many")
        loop = f"for n in $(seq {cases}); do bash -c true; done"
        median_s(f"a bash loop, {cases} cases", repeats, scratch, "bash", "-c", loop)
        try_s = now.try_s(repeats)
        print(
            f"this tree, the agent's median gap between two cases: {median_gap_ms(now.project / 'out0'):.1f} ms"
        )
        then.try_s(1)
        one_s, many_s = now.run_s(repeats)
        one_then_s, _ = then.run_s(repeats)
        print(
            f"this tree, parsing 50 suite files, beyond importing Airflow: {parse_fifty_s(now.project):.2f} s"
        )
        peer_s = None
        if options.reframe:
            (scratch / "noop.py").write_text(REFRAME_TEST.format(cases=cases))
            peer = ("env", f"HOME={scratch}", options.reframe.absolute(), "-c", "noop.py", "-r")
            peer_s = median_s(f"ReFrame, {cases} cases", 1, scratch, *peer)
    print("\nGoals")
    met = [
        meets(f"{cases} cases through the DAG, of ReFrame's time", peer_s and many_s / peer_s, 1 / 8),
        meets(f"{cases} cases through try, of ReFrame's time", peer_s and try_s / peer_s, 1 / 20),
        meets(f"One case through the DAG, of {then.name}'s time", one_s / one_then_s, 0.7),
        meets("./nightbench --help", help_s, 0.3, "{:.2f} s"),
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
