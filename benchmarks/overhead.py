"""What nightbench costs when the benchmarks cost nothing, beside ReFrame and a bash loop.

python benchmarks/overhead.py --reframe VENV/bin/reframe
"""

import argparse
import csv
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from nightbench.stack import Stack
from nightbench.stack.project import create_project

NIGHTBENCH = Path(sys.executable).with_name("nightbench")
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


def timed(project: Path, *command: str | Path) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


def write_suite(project: Path, name: str, cases: int) -> Path:
    path = project / "include/suites" / f"{name}.yaml"
    path.write_text(SUITE.format(name=name, cases=cases, workdir=project / "target"))
    return path


def median_gap_ms(run_folder: Path) -> float:
    """From one command's exit to the next one's start."""
    with (run_folder / "cases.csv").open() as table:
        starts = [datetime.fromisoformat(row["started_at"]).timestamp() for row in csv.DictReader(table)]
    with (run_folder / "results.csv").open() as table:
        walls = [float(row["value"]) for row in csv.DictReader(table) if row["metric"] == "wall_time"]
    periods = [after - before for before, after in itertools.pairwise(starts)]
    return 1000 * statistics.median(period - wall for period, wall in zip(periods, walls, strict=False))


def on_the_stack(project: Path, cases: int) -> tuple[float, float]:
    """The stack is up and has parsed both suites, as on any night but the first."""
    write_suite(project, "one", 1)
    stack = Stack(project / ".nightbench", project)
    stack.up()
    try:
        timed(project, NIGHTBENCH, "run", "one")
        return timed(project, NIGHTBENCH, "run", "one"), timed(project, NIGHTBENCH, "run", f"noop{cases}")
    finally:
        stack.down()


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--reframe", type=Path, help="ReFrame's command; without it there is no peer")
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    with tempfile.TemporaryDirectory(prefix="nightbench-overhead-") as scratch:
        project, cases = Path(scratch), options.cases
        os.environ["NIGHTBENCH_HOME"] = str(project / ".nightbench")
        create_project(project)
        suite = write_suite(project, f"noop{cases}", cases)
        loop_s = timed(project, "bash", "-c", f"for n in $(seq {cases}); do bash -c true; done")
        print(f"a bash loop: {loop_s:.1f} s, {1000 * loop_s / cases:.1f} ms a case")
        peer_s = None
        if options.reframe:
            (project / "noop.py").write_text(REFRAME_TEST.format(cases=cases))
            peer_s = timed(project, "env", f"HOME={project}", options.reframe, "-c", "noop.py", "-r")
            print(f"ReFrame, local: {peer_s:.1f} s")

        def show(what: str, seconds: float) -> None:
            print(
                f"{what}: {seconds:.1f} s" + (f", {seconds / peer_s:.2f} of ReFrame's time" if peer_s else "")
            )

        print(f"plan: {timed(project, NIGHTBENCH, 'plan', suite):.2f} s")
        timed(project, NIGHTBENCH, "try", suite, "--cases", "noop[n=1]", "--out", "out")  # installs Allure
        show(f"try, {cases} cases", timed(project, NIGHTBENCH, "try", suite, "--out", "out"))
        print(f"the agent's median gap between two cases: {median_gap_ms(project / 'out'):.1f} ms")
        one_s, many_s = on_the_stack(project, cases)
        show(f"run, {cases} cases", many_s)
        print(f"run, one case: {one_s:.1f} s")
        print(f"parsing 50 suite files, beyond importing Airflow: {parse_fifty_s(project):.2f} s")


if __name__ == "__main__":
    main()
