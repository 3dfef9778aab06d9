"""Injects every fault at each of its moments, and prints the table of docs/reliability.md. It needs root."""

import argparse
import itertools
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

from nightbench.stack import Stack
from nightbench.stack.project import create_project
from tests.faults.harness import carry_out, every_injection
from tests.faults.night import Ground
from tests.rigs.slurm import Slurm


def tell(each):
    verdict = "FAILED" if each.problems else "held" if each.landed else "missed its moment"
    print(
        f"{verdict}: {each} ({each.night and each.night.name}, {each.recovery_s:.0f} s)",
        *each.problems,
        sep="\n  ",
        file=sys.stderr,
    )


def print_table(injections):
    print(
        "| Fault | Moments | Injections | All held | Cases broke with | Slowest end |\n|---|---|---|---|---|---|"
    )
    for name, group in itertools.groupby(injections, lambda each: each.fault.name):
        if landed := [each for each in group if each.landed]:
            moments = ", ".join(dict.fromkeys(each.moment for each in landed))
            codes = ", ".join(sorted({f"`{code}`" for each in landed for code in each.codes}))
            held, slowest_s = (
                sum(not each.problems for each in landed),
                max(each.recovery_s for each in landed),
            )
            print(f"| {name} | {moments} | {len(landed)} | {held} | {codes} | {slowest_s:.0f} s |")


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--outage", type=float, default=120, help="seconds that a server stays down")
    parser.add_argument("--at-once", type=int, default=10, help="runs under way at one time")
    parser.add_argument("--only", default="", help="a pattern for the injections' names")
    options = parser.parse_args()
    injections = [each for each in every_injection(options.seed) if re.search(options.only, str(each))]
    project = Path(tempfile.mkdtemp(prefix="nightbench-faults-")) / "project"
    print(f"{len(injections)} injections. Logs and run folders stay in {project}", file=sys.stderr)
    create_project(project)
    # A frozen task keeps its slot.
    os.environ["AIRFLOW__CORE__PARALLELISM"] = str(max(12, options.at_once + 2))
    stack = Stack(project / ".nightbench", project)
    try:
        stack.up()
        with Slurm(nodes=4, accounting=False) as slurm:
            carry_out(Ground(stack, slurm, options.outage), injections, options.at_once, tell)
    finally:
        stack.down()
    print_table(injections)
    return int(any(each.problems for each in injections))


sys.exit(main())
