"""How often a gate is wrong, how soon it decides, and what its engine costs.

python benchmarks/gate.py recorded busy.csv overloaded.csv     wall times of one command, run back to back
python benchmarks/gate.py real SUITE --good REF --slow REF     your suite, beside a CPU hog that comes and goes
python benchmarks/gate.py overhead                             on local, and over SSH to a private sshd
"""

import argparse
import contextlib
import csv
import itertools
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

from nightbench.run.executions import Execution, Value, read_outcome
from nightbench.run.folder import RunFolder
from nightbench.run.gates import DEFAULT_MARGIN, GateSeries
from nightbench.stack.sshd import Sshd
from nightbench.steps.pairing import batches
from nightbench.steps.pairing.cases import PairedCase
from nightbench.steps.pairing.verdicts import Verdicts
from nightbench.steps.planning import Wanted
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.cases import Case
from nightbench.suite.targets import LocalTarget
from nightbench.verdict.compare import Sides, compare

NIGHTBENCH = Path(sys.executable).with_name("nightbench")
SERIES, MOST_PAIRS, OLD_REPEATS, SLOWDOWN = 10, 60, 7, 1.1
SPEC = Benchmark(command="true")


def replayed_gate(times: Iterator[float], factor: float) -> list[GateSeries]:
    """The gate's own batches and verdicts, with successive times as executions. The first case has the factor."""
    cases = [Case("rig", str(n), str(n), {}, SPEC, LocalTarget(backend="local")) for n in range(SERIES)]
    ran: dict[str, list[Execution]] = {case.id: [] for case in cases}
    while True:
        paired = {("rig", "", name): PairedCase(rows) for name, rows in ran.items()}
        verdicts = Verdicts(paired, dict.fromkeys(paired, SPEC), DEFAULT_MARGIN)
        asks = [
            batches.Ask(Wanted(cases[int(place[2])], "", ""), None, None, case, verdicts.fewest)
            for place, case in verdicts.unsettled().items()
            if case.planned < MOST_PAIRS
        ]
        if not asks:
            return sorted(verdicts.series(), key=lambda each: each.case)
        for wanted in batches.next_pairs(asks, time.time() + 86400):
            name, rows = wanted.case.id, ran[wanted.case.id]
            if len(rows) < 2 * MOST_PAIRS:
                seconds = next(times) * (factor if (name, wanted.side) == ("0", "head") else 1)
                values = (Value(1, "wall_time", "{}", seconds, "s", "lower", True),)
                place: dict[str, Any] = {
                    "side": wanted.side,
                    "pair": len(rows) // 2 + 1,
                    "duration_s": seconds,
                }
                rows.append(Execution("rig", "", name, name, "passed", values=values, trended=True, **place))


def old_recipe(times: Iterator[float], factor: float) -> list[str]:
    """All of base, then all of the candidate, then `compare`."""
    base, head = ([list(itertools.islice(times, OLD_REPEATS)) for _ in range(SERIES)] for _ in range(2))
    head[0] = [factor * each for each in head[0]]
    found = compare({n: Sides(base[n], head[n], "lower") for n in range(SERIES)})
    return [each.outcome for each in found.series.values()]


def recorded(options: argparse.Namespace) -> None:
    dice = random.Random(options.seed)
    for file in options.files:
        with open(file) as table:
            recording = [float(row["seconds"]) for row in csv.DictReader(table)]

        def trials(judge: Any, factor: float, recording: Sequence[float] = recording) -> list[Any]:
            starts = (dice.randrange(len(recording)) for _ in range(options.trials))
            return [judge(itertools.islice(itertools.cycle(recording), at, None), factor) for at in starts]

        with mock.patch.object(batches, "_COIN", dice):
            unchanged, slowed = (
                trials(replayed_gate, 1),
                [each[0] for each in trials(replayed_gate, SLOWDOWN)],
            )
        old_unchanged, old_slowed = trials(old_recipe, 1), [each[0] for each in trials(old_recipe, SLOWDOWN)]
        count, verdicts = options.trials, Counter(each.verdict for each in slowed)
        print(f"{Path(file).name}: {count} gates of {SERIES} series, at most {MOST_PAIRS} pairs each")
        print(
            f"  gate        unchanged fails {sum(any(s.fails for s in each) for each in unchanged) / count:.1%}; "
            f"10% slower is slower {verdicts['slower'] / count:.1%}, same {verdicts['same'] / count:.1%}, "
            f"undecided {verdicts['undecided'] / count:.1%}, "
            f"median {statistics.median(s.pairs for s in slowed):g} pairs, "
            f"{sum(s.pairs <= 25 and s.verdict == 'slower' for s in slowed) / count:.1%} within 25"
        )
        print(
            f"  old recipe  unchanged fails {sum('regressed' in each for each in old_unchanged) / count:.1%}; "
            f"10% slower is slower {old_slowed.count('regressed') / count:.1%}, "
            f"same {old_slowed.count('same') / count:.1%}"
        )
        shares = Counter(s.verdict for each in unchanged for s in each)
        print(
            "  unchanged series:", ", ".join(f"{n / count / SERIES:.1%} {word}" for word, n in shares.items())
        )


def _hog(seed: int) -> None:
    dice = random.Random(seed)
    while True:
        time.sleep(dice.uniform(1, 8))
        until = time.monotonic() + dice.uniform(1, 8)
        while time.monotonic() < until:
            pass


@contextlib.contextmanager
def hogs() -> Iterator[None]:
    """One for each core, each on and off for 1 to 8 s at a time."""
    started = [multiprocessing.Process(target=_hog, args=(n,)) for n in os.sched_getaffinity(0)]
    for each in started:
        each.start()
    try:
        yield
    finally:
        for each in started:
            each.kill()


def run(*arguments: object) -> tuple[subprocess.CompletedProcess[str], float]:
    began = time.perf_counter()
    done = subprocess.run([NIGHTBENCH, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stdout + done.stderr)
    return done, time.perf_counter() - began


def real(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder, hogs():
        for name, head, count in (("unchanged", options.good, 20), ("slowed", options.slow, 10)):
            verdicts, minutes, old_failures = Counter[str](), [], 0
            for _ in range(count):
                asked = (
                    "--base",
                    options.good,
                    "--head",
                    head,
                    "--budget",
                    options.budget,
                    "--format",
                    "json",
                )
                done, took_s = run("gate", options.suite, *asked, "--out", f"{folder}/gate")
                gate = json.loads(done.stdout)
                verdicts[gate["verdict"]] += 1
                minutes.append(took_s / 60)
                said = "; ".join(
                    f"{s['metric']} {s['verdict']} {s['size']:+.1%}, {s['pairs']} pairs"
                    for s in gate["series"]
                )
                print(f"  {took_s:.0f} s: {said}", flush=True)
                for side, ref in (("base", options.good), ("head", head)):
                    run(
                        "try",
                        options.suite,
                        "--ref",
                        ref,
                        "--repeats",
                        OLD_REPEATS,
                        "--out",
                        f"{folder}/{side}",
                    )
                old_failures += run("compare", f"{folder}/base", f"{folder}/head")[0].returncode
            print(
                f"{name}: {dict(verdicts)} in a median of {statistics.median(minutes):.1f} min, "
                f"at most {max(minutes):.1f}; "
                f"the old recipe failed {old_failures} of {count}",
                flush=True,
            )


def overhead(_options: argparse.Namespace) -> None:
    """All of the command's time but that of the benchmark itself. A random score needs many rounds."""
    steady = 'sleep 0.05; printf "score\\n100\\n" > "$NIGHTBENCH_RESULTS"'
    noisy = steady.replace('100\\n"', '%s\\n" $((10000 + RANDOM % 2000))')
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sshd = Sshd(folder / "sshd")
        sshd.start()
        extra = {"key_file": str(sshd.key_file), "host_key": sshd.host_key}
        connection = {
            "conn_type": "ssh",
            "host": "127.0.0.1",
            "port": sshd.port,
            "login": sshd.user,
            "extra": extra,
        }
        os.environ["AIRFLOW_CONN_RIG"] = json.dumps(connection)
        targets: dict[str, dict[str, object]] = {
            "local": {"backend": "local"},
            "ssh, connection": {"backend": "ssh", "connection": "rig"},
            "ssh, hosts": {"backend": "ssh", "hosts": [sshd.alias], "ssh_config": str(sshd.config_file)},
        }
        try:
            for (title, target), (cases, command) in itertools.product(
                targets.items(), ((10, noisy), (10, steady), (1, noisy), (1, steady))
            ):
                benchmark = {
                    "command": command,
                    "matrix": {"n": list(range(cases))},
                    "metrics": {"score": {"better": "higher"}},
                }
                rig = target | {"lock": False, "workdir": str(folder / "work")}
                suite = {
                    "name": "cost",
                    "variables": {"v": "1"},
                    "targets": {"rig": rig},
                    "benchmarks": {"b": benchmark},
                }
                (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
                _, took_s = run("gate", folder / "suite.yaml", "--head-var", "v=2", "--out", folder / "out")
                outcome = read_outcome(RunFolder(folder / "out"))
                assert outcome is not None
                pairs, rounds = (
                    len(outcome.executions) // 2,
                    len(list(folder.glob("out/rounds/rig/*/round.json"))),
                )
                added_s = took_s - sum(phase.wall_s for each in outcome.executions for phase in each.phases)
                print(
                    f"{title:16} {cases:2} {'noisy ' if command == noisy else 'steady'} cases: {pairs:3} pairs in "
                    f"{rounds} rounds, {added_s:.1f} s added, {added_s / pairs:.3f} s a pair"
                )
        finally:
            sshd.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("recorded")
    part.add_argument("files", nargs="+")
    part.add_argument("--trials", type=int, default=1000)
    part.add_argument("--seed", type=int, default=1)
    part.set_defaults(run=recorded)
    part = parts.add_parser("real")
    part.add_argument("suite")
    part.add_argument("--good", required=True)
    part.add_argument("--slow", required=True)
    part.add_argument("--budget", default="3m")
    part.set_defaults(run=real)
    parts.add_parser("overhead").set_defaults(run=overhead)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
