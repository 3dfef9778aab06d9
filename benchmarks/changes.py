"""Scores the change detector beside Apache Otava, asv and ruptures, on histories with known changes.

    pip install apache-otava==0.8.0 asv==0.6.6 ruptures==1.1.10      # in a scratch environment
    PYTHONPATH=src python benchmarks/changes.py [--labelled FOLDER]

A peer that is not installed is skipped. Each runs at its defaults, and at the best of a few settings on
seed 0, the seed that nightbench was tuned on. A detection within two nights of a true change is a hit,
once. Drift has no single night, so it stays out of F1; its column is the share of drifts noticed.
"""

import argparse
import csv
import importlib
import importlib.util
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from changes_generator import Floats, generate

from nightbench.verdict.changes import find_changes

MARGIN = 2
History = tuple[str, Floats, list[int]]
Detector = Callable[[Floats], list[int]]


class Score(NamedTuple):
    f1: float
    false_per_1000: float
    drifts_noticed: float
    ms_per_series: float


def nightbench(values: Floats) -> list[int]:
    return [change.index for change in find_changes(values)]


def otava(values: Floats, max_pvalue: float = 0.001, min_magnitude: float = 0.0) -> list[int]:
    analysis = importlib.import_module("otava.analysis")
    found, _ = analysis.compute_change_points(values.tolist(), 50, max_pvalue, min_magnitude)
    return [point.index for point in found]


def asv(values: Floats, nights: int = 1, errors: float = 0.0) -> list[int]:
    """Its raw steps, between levels that last `nights` and differ by `errors` times their spread."""
    levels = importlib.import_module("asv.step_detect").detect_steps(values.tolist())
    pairs = pairwise(level for level in levels if level[1] - level[0] >= nights)
    return [new[0] for old, new in pairs if abs(new[2] - old[2]) > errors * max(old[4], new[4])]


def ruptures(values: Floats, penalty: float = 2.0) -> list[int]:
    """It has no default penalty; 2 ln(n) variances is the textbook one. KernelCPD is its PELT in C."""
    levels = np.log(values)
    noise = max(float(np.diff(levels).std()) / math.sqrt(2), 1e-9)
    search = importlib.import_module("ruptures").KernelCPD(kernel="linear", min_size=3)
    ends = search.fit((levels - levels.mean()) / noise).predict(pen=penalty * math.log(len(values)))
    return [int(end) for end in ends[:-1]]


PEERS: dict[str, tuple[Detector, list[Detector]]] = {
    "otava": (otava, [partial(otava, max_pvalue=p, min_magnitude=0.01) for p in (1e-5, 1e-7, 1e-9)]),
    "asv": (asv, [partial(asv, nights=3, errors=errors) for errors in (1, 2, 3)]),
    "ruptures": (ruptures, [partial(ruptures, penalty=penalty) for penalty in (4, 8, 12, 16, 24)]),
}


def count_hits(truth: Sequence[int], found: Sequence[int]) -> int:
    """The largest one-to-one matching; on a line, earliest first is optimal."""
    waiting, hits = sorted(found, reverse=True), 0
    for point in sorted(truth):
        while waiting and waiting[-1] < point - MARGIN:
            waiting.pop()
        if waiting and waiting[-1] <= point + MARGIN:
            waiting.pop()
            hits += 1
    return hits


def score(detector: Detector, histories: Sequence[History]) -> Score:
    hits = claims = false = stable_points = 0
    noticed = []
    started = time.process_time()
    for name, values, truth in histories:
        found = detector(values)
        if name.startswith("drift-"):
            noticed.append(any(index >= truth[0] - MARGIN for index in found))
            continue
        hits += count_hits(truth, found)
        claims += len(truth) + len(found)
        if not truth:
            false += len(found)
            stable_points += len(values)
    return Score(
        2 * hits / claims,
        1000 * false / stable_points if stable_points else math.nan,
        sum(noticed) / len(noticed) if noticed else math.nan,
        1000 * (time.process_time() - started) / len(histories),
    )


def read_labelled(folder: Path) -> list[History]:
    values: dict[str, list[float]] = defaultdict(list)
    truth: dict[str, list[int]] = defaultdict(list)
    for row in csv.DictReader((folder / "series.csv").read_text().splitlines()):
        values[row["series"]].append(float(row["value"]))
    for row in csv.DictReader((folder / "truth.csv").read_text().splitlines()):
        truth[row["series"]].append(int(row["index"]))
    return [(name, np.array(series), truth[name]) for name, series in values.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score change detectors.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--per-family", type=int, default=40)
    parser.add_argument(
        "--labelled", type=Path, help="a folder with series.csv and truth.csv, such as gpunoise"
    )
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    histories = [history for seed in args.seeds for history in generate(seed, args.per_family)]
    labelled = read_labelled(args.labelled) if args.labelled else None

    def report(name: str, detector: Detector) -> None:
        figures = [*score(detector, histories), score(detector, labelled).f1 if labelled else math.nan]
        settings = detector.keywords if isinstance(detector, partial) else ""
        print(f"{name:18}", *(f"{figure:11.3f}" for figure in figures), settings, flush=True)

    print(
        f"{'':18}", *(f"{title:>11}" for title in ("F1", "false/1000", "drifts", "ms/series", "labelled F1"))
    )
    report("nightbench", nightbench)
    if args.no_peers:
        return
    tuning = list(generate(0, max(args.per_family // 2, 1)))
    for name, (default, settings) in PEERS.items():
        if importlib.util.find_spec(name) is None:
            print(f"{name:18} not installed")
            continue
        report(name, default)
        report(f"{name}, tuned", max(settings, key=lambda detector: score(detector, tuning).f1))


if __name__ == "__main__":
    main()
