"""Made-up executions, for what would take minutes or luck to measure."""

import random
from dataclasses import replace

import pytest

from nightbench.run.executions import Phase
from nightbench.steps.pairing.cases import PairedCase
from nightbench.steps.pairing.disturbance import disturbances
from nightbench.steps.pairing.verdicts import Verdicts
from nightbench.suite.benchmark import Benchmark
from tests.rigs.nights import load_of, measured


def ran(side, pair, **fields):
    return measured(100, side=side, pair=pair, **{"duration_s": 2, **fields})


def broken(side, pair, code, **fields):
    return ran(side, pair, **fields).with_status("broken", code, "why", values=(), trended=False)


def verdicts(*executions):
    cases = {("rig", "", "bench"): PairedCase(executions)}
    return Verdicts(cases, dict.fromkeys(cases, Benchmark(command="true")), 0.05)


@pytest.mark.parametrize(
    ("cut", "verdict", "note"),
    [
        ({"duration_s": 60}, "broken", "head had run for 60 s when the budget ended; base takes 2 s"),
        ({"duration_s": 0, "details": {"pytest_s": 60}}, "broken", "head had run for 60 s"),
        ({"duration_s": 15}, "undecided", "when the measuring ended, head was still running"),
        ({"duration_s": 61, "phases": (Phase("build", 1, 60),)}, "undecided", "head was still building"),
    ],
)
def test_a_head_that_hangs_until_the_budget_ends_is_broken(cut, verdict, note):
    [found] = verdicts(ran("base", 1), broken("head", 1, "deadline", **cut)).series()
    assert (found.verdict, found.fails, note in found.note) == (verdict, verdict == "broken", True)


def test_a_case_that_is_as_flaky_on_both_sides_hardly_ever_fails_and_always_ends():
    dice, failures = random.Random(1), 0
    for _ in range(100):
        rows = []
        while (found := verdicts(*rows)).unsettled():
            rows += [
                broken(side, pair, "exit_code") if dice.random() < 0.1 else ran(side, pair)
                for pair in range(len(rows) // 2 + 1, len(rows) // 2 + 13)
                for side in ("base", "head")
            ]
        assert len(rows) <= 2 * 108
        failures += any(each.fails for each in found.series())
    assert failures <= 2


def test_sides_that_ran_on_different_nodes_are_no_pair():
    [found] = verdicts(*(ran(side, n, node=side) for n in range(1, 13) for side in ("base", "head"))).series()
    assert (found.verdict, found.pairs, found.note) == (
        "undecided",
        0,
        "no pair gave it on both sides, on one node",
    )


def test_foreign_load_throttling_and_a_long_wait_are_named():
    telemetry = replace(load_of(1.5), throttled_s=0.4)
    assert list(disturbances([ran("base", 1, telemetry=telemetry, queued_s=300, started_at=1)])) == [
        "On rig foreign load took 1.5 cores on average; a GPU was throttled for 40% of the time; "
        "a round waited 5 min for the lock or in the queue."
    ]
