"""Plays suites night by night through `judge_night`, as the DAG does: false alarms and delay to confirm.

    python benchmarks/nightly.py                      # every noise model
    python benchmarks/nightly.py --model half --nights 100

Each series has 30 nights of history and 1% noise from night to night. A healthy suite is judged for ten
nights and then replaced by a new one, so that its histories stay short, which is the hard case.
"""

import argparse
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from nightbench.verdict.baseline import Nights
from nightbench.verdict.nightly import judge_night
from nightbench.verdict.nights import History, Judgement, Memory
from nightbench.verdict.noise import SuiteNoise, learn_suite_noise
from nightbench.verdict.scale import median_variance

NOISE = 0.01
STEP = 0.05
HISTORY = 30


@dataclass(frozen=True)
class Model:
    lasting_shares: tuple[float, ...]
    """The share of the variance that lasts the whole night; series take these in turn."""
    wild_executions: float = 0.0
    wild_nights: float = 0.0
    """The chance that an execution, or a whole night, is 5 to 30 noise units slow."""


MODELS = {
    "independent": Model((0.0,)),
    "half": Model((0.5,)),
    "lasting": Model((1.0,)),
    "mixed": Model((0.0, 0.0, 0.5, 0.95)),
    "wild-executions": Model((0.5,), wild_executions=0.02),
    "wild-nights": Model((0.5,), wild_nights=0.02),
}


@dataclass
class Series:
    rng: np.random.Generator
    model: Model
    lasting: float
    repeats: int
    values: list[float] = field(default_factory=list)
    repeated: dict[int, list[float]] = field(default_factory=dict)
    remeasured: dict[int, list[float]] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)

    def wild(self, chance: float) -> float:
        return self.rng.uniform(5, 30) if chance and self.rng.random() < chance else 0.0

    def night(self) -> float:
        return math.sqrt(self.lasting) * self.rng.standard_normal() + self.wild(self.model.wild_nights)

    def execute(self, level: float, night: float) -> tuple[float, list[float]]:
        spread = math.sqrt((1 - self.lasting) / median_variance(self.repeats))
        noise = self.rng.normal(night + self.wild(self.model.wild_executions), spread, self.repeats)
        repeats = sorted((level * np.exp(NOISE * noise)).tolist())
        return repeats[self.repeats // 2], repeats

    def history(self) -> History:
        return History(np.arange(len(self.values)), np.array(self.values), (), self.remeasured, self.repeated)

    def begin(self, level: float) -> tuple[int, float]:
        """A night's first execution. Returns its number, and the noise that lasts it."""
        number, night = len(self.values), self.night()
        value, self.repeated[number] = self.execute(level, night)
        self.values.append(value)
        return number, night

    def live(self, level: float, suite: SuiteNoise, budget: int) -> Judgement:
        number, night = self.begin(level)
        while True:
            judged = judge_night(self.history(), better="lower", memory=self.memory, noise=suite)
            if not judged.remeasure or len(self.remeasured.get(number, ())) >= budget:
                break
            self.remeasured.setdefault(number, []).append(self.execute(level, night)[0])
        self.memory = judged.memory
        return judged


def new_suite(rng: np.random.Generator, model: Model, size: int, repeats: int) -> list[Series]:
    shares = model.lasting_shares
    suite = [Series(rng, model, shares[number % len(shares)], repeats) for number in range(size)]
    for series in suite:
        for _ in range(HISTORY):
            number, night = series.begin(100)
            # A night that was far out would have been a suspect, and so been measured once more.
            if abs(series.values[-1] / 100 - 1) > 3 * NOISE:
                series.remeasured[number] = [series.execute(100, night)[0]]
    return suite


def learn(suite: list[Series], args: argparse.Namespace) -> SuiteNoise:
    return (
        SuiteNoise()
        if args.alone
        else learn_suite_noise(Nights(each.history(), each.memory) for each in suite)
    )


def delays(rng: np.random.Generator, model: Model, args: argparse.Namespace) -> str:
    """Every series is one trial. The suite's noise is learnt before the step, as if it alone had one."""
    suite = new_suite(rng, model, args.series, args.repeats)
    noise = learn(suite, args)
    regressed: Counter[int] = Counter()
    for series in suite:
        for night in range(1, 6):
            regressed[night] += series.live(100 * (1 + STEP), noise, args.budget).state == "regressed"
    return "regressed on night " + ", ".join(
        f"{n}: {count / len(suite):.1%}" for n, count in regressed.items()
    )


def false_alarms(rng: np.random.Generator, model: Model, args: argparse.Namespace) -> str:
    red = confirmed = executions = 0
    for night in range(args.nights):
        if night % args.lifetime == 0:
            suite = new_suite(rng, model, args.series, args.repeats)
            noise = learn(suite, args)
        failed = [j for series in suite if (j := series.live(100, noise, args.budget)).state == "regressed"]
        red += bool(failed)
        confirmed += sum(judged.confirmation == "confirmed" for judged in failed)
        executions += sum(len(series.remeasured.get(len(series.values) - 1, ())) for series in suite)
    total = args.nights * args.series
    return (
        f"healthy suite red on {red} of {args.nights} nights, {1000 * confirmed / total:.4f} false "
        f"confirmations and {1000 * executions / total:.0f} re-measurements per 1000"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate the nightly judgement.")
    parser.add_argument("--model", choices=MODELS, action="append")
    parser.add_argument("--seed", type=int, default=1, help="0 was used for tuning")
    parser.add_argument("--series", type=int, default=2000)
    parser.add_argument("--nights", type=int, default=200, help="of the healthy suite")
    parser.add_argument("--lifetime", type=int, default=10, help="nights until a healthy suite is replaced")
    parser.add_argument("--repeats", type=int, default=3, choices=(1, 3, 5, 7))
    parser.add_argument("--budget", type=int, default=6, help="re-measurements of one series in one night")
    parser.add_argument("--alone", action="store_true", help="learn nothing from the other series")
    args = parser.parse_args()
    for name in args.model or MODELS:
        rng = np.random.default_rng([args.seed, list(MODELS).index(name)])
        print(f"{name}: {delays(rng, MODELS[name], args)}", flush=True)
        if args.nights:
            print(f"{name}: {false_alarms(rng, MODELS[name], args)}", flush=True)


if __name__ == "__main__":
    main()
