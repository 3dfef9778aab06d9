"""Whether time and memory grow faster than the work: `try` on ever more cases, and on ever more SSH hosts.

python benchmarks/scale.py [--cases 1000 10000] [--hosts 10 100]

All hosts are one sshd on loopback. Memory is the peak of the largest single process, Allure's Node included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from nightbench.stack import Sshd
from nightbench.tools import ensure_allure


def measure(folder: Path, what: str, target: dict[str, object], cases: int) -> None:
    benchmark = {"command": "true", "repeats": 1, "matrix": {"n": {"base": 1, "step": 1, "max": cases}}}
    target = {**target, "lock": False, "workdir": str(folder / "work")}
    suite = {"name": "scale", "targets": {"rig": target}, "benchmarks": {"noop": benchmark}}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    command = [sys.executable, "-m", "nightbench", "try", "suite.yaml", "--out", what]
    began = time.perf_counter()
    with (folder / "log").open("w") as log:
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0)
    if status:
        sys.exit((folder / "log").read_text()[-3000:])
    print(f"{what}: {time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1000:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--hosts", type=int, nargs="*", default=[10, 100])
    options = parser.parse_args()
    os.environ.setdefault("NIGHTBENCH_TOOLS", str(Path(sys.prefix) / "tools"))
    ensure_allure()
    with tempfile.TemporaryDirectory(prefix="nightbench-scale-") as scratch:
        folder = Path(scratch)
        for cases in options.cases:
            measure(folder, f"{cases} cases", {"backend": "local"}, cases)
        sshd = Sshd(folder / "sshd", home=folder)
        sshd.start()
        try:
            for count in options.hosts:
                hosts = [f"{sshd.alias}-{number}" for number in range(count)]
                measure(
                    folder,
                    f"{count} hosts",
                    {"backend": "ssh", "hosts": hosts, "ssh_config": str(sshd.config_file)},
                    1,
                )
        finally:
            sshd.stop()


if __name__ == "__main__":
    main()
