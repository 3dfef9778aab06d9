"""Apache Otava night by night, in the CSV that `nightbench replay` prints.

    pip install apache-otava==0.8.0      # in a scratch environment
    python benchmarks/replay_otava.py FILE --better lower [--max-pvalue 0.001] [--min-magnitude 0] [--nights 1]

Each night it sees a series' last 100 values, which is two of its windows. A change point for the worse is an
alarm unless one within three runs of it was raised before, and first runs within three are one finding.
"""

import argparse
import csv
import importlib
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

SEEN = 100
WINDOW = 50
NEAR = 3


def alarms(values: Sequence[float], options: argparse.Namespace) -> Iterator[tuple[int, int]]:
    """The position on which each is raised, and that of its first run."""
    analysis, raised = importlib.import_module("otava.analysis"), list[int]()
    for end in range(5, len(values) + 1):
        start = max(end - SEEN, 0)
        found, _ = analysis.compute_change_points(
            values[start:end], WINDOW, options.max_pvalue, options.min_magnitude
        )
        for point in found:
            is_worse = (point.stats.mean_2 > point.stats.mean_1) == (options.better == "lower")
            if (
                is_worse
                and end - start - point.index >= options.nights
                and all(abs(start + point.index - first) > NEAR for first in raised)
            ):
                raised.append(start + point.index)
                yield end - 1, raised[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--better", choices=("lower", "higher"), required=True)
    parser.add_argument("--max-pvalue", type=float, default=0.001)
    parser.add_argument("--min-magnitude", type=float, default=0.0)
    parser.add_argument("--nights", type=int, default=1, help="that a change must have lasted")
    options, series = parser.parse_args(), defaultdict[str, dict[int, float]](dict)
    with open(options.file, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            series[row["series"]][int(row["index"])] = float(row["value"])
    events = []
    for name, points in series.items():
        indexes = sorted(points)
        events += [
            (indexes[at], name, indexes[first]) for at, first in alarms([points[i] for i in indexes], options)
        ]
    writer, findings = csv.writer(sys.stdout, lineterminator="\n"), list[int]()
    writer.writerow(["index", "finding", "event", "series", "first_index"])
    for index, name, first in sorted(events):
        if all(abs(first - other) > NEAR for other in findings):
            findings.append(first)
        writer.writerow(
            [index, min(findings, key=lambda other: abs(first - other)), "regression", name, first]
        )


if __name__ == "__main__":
    main()
