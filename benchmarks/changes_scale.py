"""Time and peak memory of `nightbench changes`, or of `nightbench replay`, on generated series of 365 nights."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from changes_generator import FAMILIES, NIGHTS, Floats, generate


def histories(count: int) -> list[Floats]:
    families = sum(not family.short for family in FAMILIES.values())
    every = (values for _, values, _ in generate(1, count // families + 1) if len(values) == NIGHTS)
    chosen = list(islice(every, count))
    return [chosen[at] for at in np.random.default_rng(1).permutation(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000)
    parser.add_argument("--replay", action="store_true")
    options = parser.parse_args()
    series = histories(options.series)
    command = ["replay", "--better", "lower"] if options.replay else ["changes"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "series.csv")
        with path.open("w") as file:
            file.write("series,index,value\n")
            for name, values in enumerate(series):
                file.writelines(
                    f"series-{name},{at},{value:.8g}\n" for at, value in enumerate(values.tolist())
                )
        started = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", "nightbench", *command, path], check=True, stdout=subprocess.DEVNULL
        )
    took_s, usage = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{took_s:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
