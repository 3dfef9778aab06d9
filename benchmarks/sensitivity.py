"""Whether "would show 4% within three nights" is true: plants steps of the stated size in real histories.

    python benchmarks/sensitivity.py FILE:lower FILE:higher ...      # CSV files of series,index,value

On every tenth night, a random eighth of the series is made worse by what each had just stated, and the three
or ten nights that it named are judged. No stretch is left out for being rough, or for holding a real change.
"""

import argparse
import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from nightbench.cli.series_file import read_series
from nightbench.tabular.units import Better
from nightbench.verdict.nights import History, Memory
from nightbench.verdict.replay import Recorded, replay
from nightbench.verdict.scale import worse_sign
from nightbench.verdict.suite_night import SuiteNight, Watched

EVERY = 10
LENGTHS = (3, 10)
PLANTED_SHARE = 1 / 8
DIRECTIONS: dict[str, Better] = {"lower": "lower", "higher": "higher"}


def caught(
    series: Sequence[Recorded], memories: dict[int, Memory], nights: Sequence[int], sizes: Mapping[int, float]
) -> set[int]:
    found = set()
    for night in nights:
        watched = {}
        for key, one in enumerate(series):
            numbers, values = one.history.numbers, one.history.values
            if night in numbers and key in memories:
                values = values * (1 + worse_sign(one.better) * sizes.get(key, 0) * (numbers >= nights[0]))
                history = History(numbers[numbers <= night], values[numbers <= night])
                watched[key] = Watched(one.site, history, one.better, None, memories[key])
        for key, judged in SuiteNight(watched, lambda _: {}).judge().items():
            memories[key] = judged.memory
            if key in sizes and any(each.kind == "regression" and each.news for each in judged.notices):
                found.add(key)
    return found


def trials(series: Sequence[Recorded], dice: random.Random) -> Counter[str]:
    runs = np.unique(np.concatenate([one.history.numbers for one in series])).tolist()
    counts: Counter[str] = Counter()
    for at, night in enumerate(replay(series)):
        if at % EVERY:
            continue
        stated = night.sensitivities()
        counts.update(series=len(stated), noisy=sum(bool(each.advice) for each in stated.values()))
        for length in LENGTHS:
            coming = runs[at + 1 : at + 1 + length]
            sizes = {
                key: each.size
                for key, each in stated.items()
                if each.size and each.nights == length and dice.random() < PLANTED_SHARE
                if np.isin(coming, series[key].history.numbers).sum() == length
            }
            memories = {key: each.memory for key, each in night.judgements.items()}
            counts[f"planted {length}"] += len(sizes)
            counts[f"caught {length}"] += len(caught(series, memories, coming, sizes)) if sizes else 0
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="FILE:BETTER")
    parser.add_argument("--seed", type=int, default=1)
    options, total = parser.parse_args(), Counter[str]()
    for source in [*options.sources, "all"]:
        counts = total
        if source != "all":
            file, _, word = source.rpartition(":")
            better = DIRECTIONS[word]
            series = [Recorded(("", ""), History(*found[1:]), better) for found in read_series(file, None)]
            total = total + (counts := trials(series, random.Random(options.seed)))
        said = [
            f"{counts[f'caught {n}']} of {counts[f'planted {n}']} caught within {n} nights" for n in LENGTHS
        ]
        print(f"{source}: {', '.join(said)}; {counts['noisy'] / counts['series']:.0%} too noisy", flush=True)


if __name__ == "__main__":
    main()
