"""Whether time and memory grow faster than the work: the DAG on ever more cases, and on ever more SSH hosts.

python benchmarks/scale.py [--cases 1000 10000] [--hosts 10 100]

All hosts are one sshd on loopback. Memory is the peak of the largest task, Allure's Node and the triggerer included.
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import yaml

from nightbench.stack import Sshd, Stack
from nightbench.stack.project import create_project


def largest_mb(stack: Stack) -> float:
    pids, peaks = stack.status().pids, [0]
    for part in ("scheduler", "triggerer"):
        for process in psutil.Process(pids[part]).children(recursive=True):
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks += map(int, re.findall(r"VmHWM:\s*(\d+)", status))
    return max(peaks) * 1024 / 1e6


def measure(stack: Stack, name: str, target: dict[str, object], cases: int) -> None:
    benchmark = {"command": "true", "repeats": 1, "matrix": {"n": {"base": 1, "step": 1, "max": cases}}}
    target = {**target, "lock": False, "workdir": str(stack.project / "work")}
    file, log = stack.project / f"include/suites/{name}.yaml", stack.project / "log"
    file.write_text(
        yaml.safe_dump({"name": name, "targets": {"rig": target}, "benchmarks": {"noop": benchmark}})
    )
    began, peak_mb = time.perf_counter(), 0.0
    with log.open("w") as output:
        command = [sys.executable, "-m", "nightbench", "run", name]
        run = subprocess.Popen(command, cwd=stack.project, stdout=output, stderr=output)
    while run.poll() is None:
        peak_mb = max(peak_mb, largest_mb(stack))
        time.sleep(0.25)
    if run.returncode:
        sys.exit(log.read_text()[-3000:])
    print(f"{name}: {time.perf_counter() - began:.1f} s, {peak_mb:.0f} MB", flush=True)
    file.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--hosts", type=int, nargs="*", default=[10, 100])
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    with (
        tempfile.TemporaryDirectory(prefix="nightbench-scale-") as scratch,
        contextlib.ExitStack() as servers,
    ):
        project = Path(scratch, "project")
        create_project(project)
        stack, sshd = Stack(project / ".nightbench", project), Sshd(project / "sshd", home=project)
        os.environ["NIGHTBENCH_HOME"] = str(stack.home)
        servers.callback(stack.down)
        stack.up()
        servers.callback(sshd.stop)
        sshd.start()
        for cases in options.cases:
            measure(stack, f"cases-{cases}", {"backend": "local"}, cases)
        for count in options.hosts:
            hosts = [f"{sshd.alias}-{number}" for number in range(count)]
            measure(
                stack,
                f"hosts-{count}",
                {"backend": "ssh", "hosts": hosts, "ssh_config": str(sshd.config_file)},
                1,
            )


if __name__ == "__main__":
    main()
