"""What a team is told, night by night, on real histories: steps told, false alarms, and nights with news.

    python benchmarks/histories.py "nightbench replay" FILE:lower FILE:higher ... [--seed 1]

Each FILE is a CSV of series,index,value, all of it one suite. The command is called as `COMMAND FILE --better WORD`
and prints the CSV of `replay`. Steps and calm stretches are chosen from the data alone, so they are
model-labelled, and the same for any judge.
"""

import argparse
import csv
import io
import math
import random
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from changes_generator import Floats

from nightbench.cli.series_file import read_series

WARM_UP = 15
HORIZON = 10
SHUFFLES = 3
CALM_RUNS = 150
SIGNS = {"lower": 1, "higher": -1}

Histories = dict[str, dict[int, float]]


class Alarm(NamedTuple):
    series: str
    night: int
    first: int
    message: tuple[str, int | None]


def read(path: str) -> Histories:
    """Only the series that have logarithms."""
    return {
        f"s{at}": dict(zip(indexes.tolist(), values.tolist(), strict=True))
        for at, (_, indexes, values) in enumerate(read_series(path, None))
        if values.min() > 0
    }


def alarms(command: str, series: Histories, better: str) -> list[Alarm]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("series,index,value\n")
        file.writelines(f"{name},{at},{value!r}\n" for name in series for at, value in series[name].items())
        file.flush()
        said = subprocess.check_output([*shlex.split(command), file.name, "--better", better], text=True)
    found = []
    for row in csv.DictReader(io.StringIO(said)):
        if row["event"] in ("regression", "worse") and (night := int(row["index"])) >= WARM_UP:
            message = (row["finding"], night if row["event"] == "worse" else None)
            found.append(Alarm(row["series"], night, int(row["first_index"]), message))
    return found


def badness(values: dict[int, float], better: str) -> Floats:
    return np.asarray(np.log(list(values.values())) * SIGNS[better])


def plain_steps(logs: Floats) -> Iterator[int]:
    """5% or more for the worse, where 18 of the next 20 runs lie well beyond 18 of the last 20."""
    hits, taken = [], list[int]()
    for at in range(20, len(logs) - 19):
        old, new = np.sort(logs[at - 20 : at]), np.sort(logs[at : at + 20])
        shift = new[10] - old[10]
        if shift >= math.log(1.05) and new[2] - old[-3] > shift / 3 and logs[at] > old[10] + shift / 2:
            hits.append((new.mean() - old.mean(), at))
    for _, at in sorted(hits, reverse=True):
        if all(abs(at - other) > HORIZON for other in taken):
            taken.append(at)
            yield at


def with_steps(
    series: Histories, better: str, dice: random.Random
) -> tuple[Histories, list[list[tuple[str, int]]]]:
    """Adds lasting steps of five noise units, and at least 4%, in calm stretches at least 60 runs apart."""
    changed, planted = {}, []
    for name, values in series.items():
        nights, logs = list(values), badness(values, better)
        added, at = np.zeros(len(logs)), 45 + dice.randrange(60)
        while at < len(logs) - 15:
            thirds = [np.median(logs[start : start + 15]) for start in (at - 30, at - 15, at)]
            noise = 1.4826 * float(np.median(np.abs(logs[at - 30 : at + 15] - np.median(thirds))))
            size = max(5 * noise, math.log(1.04))
            if noise < 0.04 and np.ptp(thirds) < size / 5:
                added[at:] += size
                planted.append([(name, night) for night in nights[at : at + HORIZON]])
                at += 60
            at += 1 + dice.randrange(5)
        changed[name] = dict(zip(nights, np.exp((logs + added) * SIGNS[better]).tolist(), strict=True))
    return changed, planted


def healthy(series: Histories, dice: random.Random) -> Histories:
    """Real noise with no change in it: the last runs over their 15-run median, with whole nights shuffled."""
    end = max(max(values) for values in series.values()) + 1
    order = list(range(max(end - CALM_RUNS, 0), end))
    dice.shuffle(order)
    calm = {}
    for name, points in series.items():
        values = np.array(list(points.values()))
        starts = np.clip(np.arange(len(values)) - 7, 0, len(values) - 15)
        levels = np.median(values[starts[:, None] + np.arange(15)], axis=1)
        ratios = dict(zip(points, (values / levels).tolist(), strict=True))
        calm[name] = {new: ratios[old] for new, old in enumerate(order) if old in ratios}
    return {name: values for name, values in calm.items() if len(values) >= 30}


def count(command: str, series: Histories, better: str, dice: random.Random) -> Counter[str]:
    real = alarms(command, series, better)
    counts = Counter(
        nights=len({night for values in series.values() for night in values if night >= WARM_UP}),
        news=len({alarm.night for alarm in real}),
        messages=len({alarm.message for alarm in real}),
    )
    for name, values in series.items():
        nights = list(values)
        for at in plain_steps(badness(values, better)):
            timely = (each for each in real if each.series == name and each.night <= nights[at + HORIZON - 1])
            counts.update(real=1, told=any(nights[at - 3] <= each.first <= nights[at + 3] for each in timely))
    stepped, planted = with_steps(series, better, dice)
    told = {(alarm.series, alarm.night) for alarm in alarms(command, stepped, better)}
    for due in planted:
        counts.update(planted=1, by_3=not told.isdisjoint(due[:3]), by_10=not told.isdisjoint(due))
    for _ in range(SHUFFLES):
        calm = healthy(series, dice)
        counts["calm"] += sum(night >= WARM_UP for values in calm.values() for night in values)
        counts["false"] += len(alarms(command, calm, better))
    return counts


def described(counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> float:
        return counts[part] / counts[whole] if counts[whole] else math.nan

    return (
        f"{counts['told']} of {counts['real']} real steps told; "
        f"of {counts['planted']} planted, {share('by_3', 'planted'):.1%} by night 3 "
        f"and {share('by_10', 'planted'):.1%} by night 10; "
        f"{counts['false']} false alarms, {1000 * share('false', 'calm'):.3f} per 1,000; "
        f"news on {share('news', 'nights'):.1%} of nights; "
        f"{100 * share('messages', 'nights'):.1f} messages per 100 nights"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command")
    parser.add_argument("sources", nargs="+", metavar="FILE:BETTER")
    parser.add_argument("--seed", type=int, default=1)
    options, total = parser.parse_args(), Counter[str]()
    for source in options.sources:
        file, _, better = source.rpartition(":")
        counts = count(options.command, read(file), better, random.Random(options.seed))
        total += counts
        print(f"{file}: {described(counts)}", flush=True)
    print(f"all: {described(total)}")


if __name__ == "__main__":
    main()
