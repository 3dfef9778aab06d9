"""What a container adds to a repeat's wall_time and to a case, beside the host and a command that starts its own.

python benchmarks/containers.py --docker IMAGE --apptainer IMAGE

The images must be there already. Each case runs `true`.
"""

import argparse
import csv
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

OWN_START = {"docker": "docker run --rm --network=host {} true", "apptainer": "apptainer exec {} true"}


def benchmarks(images: dict[str, str], cases: int) -> dict[str, dict[str, object]]:
    kinds: dict[str, dict[str, object]] = {"host": {"command": "true"}}
    for runtime, image in images.items():
        kinds[runtime] = {"command": "true", "container": {"image": image, "runtime": runtime}}
        kinds[f"{runtime}-in-command"] = {"command": OWN_START[runtime].format(shlex.quote(image))}
    return {name: {**keys, "repeats": 5, "matrix": {"n": list(range(cases))}} for name, keys in kinds.items()}


def median(file: Path, benchmark: str, column: str) -> float:
    with file.open() as rows:
        own = (row for row in csv.DictReader(rows) if row["benchmark"] == benchmark)
        return statistics.median(
            float(row[column]) for row in own if row.get("metric", "wall_time") == "wall_time"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for runtime in OWN_START:
        parser.add_argument(f"--{runtime}", metavar="IMAGE")
    parser.add_argument("--cases", type=int, default=10)
    given = vars(parser.parse_args())
    kinds = benchmarks({runtime: given[runtime] for runtime in OWN_START if given[runtime]}, given["cases"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        target = {"backend": "local", "lock": False, "workdir": str(folder / "target")}
        suite = {"name": "containers", "targets": {"here": target}, "benchmarks": kinds}
        (folder / "suite.yaml").write_text(yaml.safe_dump(suite, sort_keys=False))
        command = [sys.executable, "-m", "nightbench", "try", "suite.yaml", "--out", "out"]
        subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
        print("| Where | wall_time of a repeat | A case of five repeats |\n|---|---|---|")
        for kind in kinds:
            repeat_ms = 1000 * median(folder / "out/results.csv", kind, "value")
            print(
                f"| {kind} | {repeat_ms:.1f} ms | {median(folder / 'out/cases.csv', kind, 'duration_s'):.2f} s |"
            )


if __name__ == "__main__":
    main()
