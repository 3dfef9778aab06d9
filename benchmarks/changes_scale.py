"""Time and peak memory for 10,000 series of 365 nights, in `nightbench changes` and in `judge_night`."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from changes_generator import FAMILIES, NIGHTS, Floats, generate

from nightbench.verdict.nightly import judge_night
from nightbench.verdict.nights import Night
from nightbench.verdict.noise import learn_suite_noise


def histories(count: int) -> list[Floats]:
    families = sum(not family.short for family in FAMILIES.values())
    every = (values for _, values, _ in generate(1, count // families + 1) if len(values) == NIGHTS)
    chosen = list(islice(every, count))
    return [chosen[at] for at in np.random.default_rng(1).permutation(count)]


def points(series: list[Floats]) -> Iterator[list[Night]]:
    for values in series:
        yield [Night(number, value) for number, value in enumerate(values.tolist())]


def report(what: str, started: float, who: int, cpu_before_s: float = 0.0) -> None:
    usage = resource.getrusage(who)
    cpu_s = usage.ru_utime + usage.ru_stime - cpu_before_s
    print(
        f"{what}: {time.monotonic() - started:.1f} s ({cpu_s:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=10_000)
    series = histories(parser.parse_args().series)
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
            [sys.executable, "-m", "nightbench", "changes", path], check=True, stdout=subprocess.DEVNULL
        )
        report("nightbench changes", started, resource.RUSAGE_CHILDREN)
    started, cpu_before_s = time.monotonic(), time.process_time()
    suite = learn_suite_noise(points(series))
    states = Counter(
        judge_night(one[:-1], one[-1], better="lower", suite=suite).state for one in points(series)
    )
    report("judge_night", started, resource.RUSAGE_SELF, cpu_before_s)
    print(dict(states))


if __name__ == "__main__":
    main()
