"""How long many cases that do nothing take on a private three-node Slurm, beside ReFrame and a bare sbatch loop.

python -m benchmarks.slurm_cases --reframe PATH/bin/reframe [--cases 200]
"""

import argparse
import csv
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from nightbench.tools import ensure_allure

SUITE = """
name: no-ops
targets:
  rig: {{backend: slurm, workdir: {folder}/work}}
benchmarks:
  nothing:
    command: "true"
    repeats: 1
    matrix:
      n: {{base: 1, step: 1, max: {cases}}}
"""
REFRAME_TEST = """
import reframe as rfm
import reframe.utility.sanity as sn

@rfm.simple_test
class Nothing(rfm.RunOnlyRegressionTest):
    n = parameter(range({cases}))
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "true"
    sanity_patterns = sn.assert_true(True)
"""
# ReFrame may fill all 12 CPUs, and keep the queue fed. nightbench has its default of 4 jobs.
REFRAME_PARTITION = {
    "name": "main",
    "scheduler": "slurm",
    "launcher": "local",
    "environs": ["builtin"],
    "max_jobs": 100,
}
LOOP = """
for n in $(seq {cases}); do sbatch --quiet --output=/dev/null --wrap=true; done
while [ -n "$(squeue -h)" ]; do sleep 0.2; done
"""


def timed(cluster: Any, folder: Path, *command: str | Path) -> float:
    cluster.clear()
    began = time.perf_counter()
    done = subprocess.run([*cluster.enter, "env", "-C", folder, *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return time.perf_counter() - began


def nightbench_s(cluster: Any, folder: Path, cases: int) -> float:
    (folder / "suite.yaml").write_text(SUITE.format(folder=folder, cases=cases))
    took_s = timed(cluster, folder, sys.executable, "-m", "nightbench", "try", "suite.yaml", "--out", "run")
    with (folder / "run" / "cases.csv").open() as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["passed"] * cases
    return took_s


def reframe_s(cluster: Any, folder: Path, cases: int, program: Path) -> float:
    system = {"name": "rig", "hostnames": [".*"], "partitions": [REFRAME_PARTITION]}
    (folder / "settings.json").write_text(json.dumps({"systems": [system]}))
    (folder / "nothing.py").write_text(REFRAME_TEST.format(cases=cases))
    options = ["-C", "settings.json", "-c", "nothing.py", "--report-file=report.json", "--run"]
    took_s = timed(cluster, folder, f"HOME={folder}", program, *options)
    report = json.loads((folder / "report.json").read_text())["session_info"]
    assert (report["num_cases"], report["num_failures"]) == (cases, 0)
    return took_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--reframe", type=Path, required=True, help="the program, in an environment of its own"
    )
    parser.add_argument("--cases", type=int, default=200)
    options = parser.parse_args()
    # Inside the cluster's namespaces there is no network to fetch it from.
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    ensure_allure()
    version = subprocess.run(
        [options.reframe, "--version"], capture_output=True, text=True, check=True
    ).stdout
    with (
        importlib.import_module("tests.rigs.slurm").Slurm() as cluster,
        tempfile.TemporaryDirectory() as name,
    ):
        ours_s = nightbench_s(cluster, Path(name), options.cases)
        print(f"nightbench try, with its report: {ours_s:.1f} s", flush=True)
        peer_s = reframe_s(cluster, Path(name), options.cases, options.reframe.absolute())
        print(
            f"ReFrame {version.strip()}: {peer_s:.1f} s; nightbench took {ours_s / peer_s:.0%} of that",
            flush=True,
        )
        loop_s = timed(cluster, Path(name), "bash", "-ec", LOOP.format(cases=options.cases))
        print(f"a bare sbatch loop: {loop_s:.1f} s")


if __name__ == "__main__":
    main()
