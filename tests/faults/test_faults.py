"""A few injections of the harness. `python -m tests.faults` runs them all."""

import os

import pytest

from tests.faults.harness import carry_out, quick_injections
from tests.faults.night import Ground
from tests.rigs.programs import missing
from tests.rigs.slurm import started

pytestmark = pytest.mark.slow

INJECTIONS = quick_injections(int(os.environ.get("NIGHTBENCH_TEST_SEED", "1")))


@pytest.fixture(scope="module")
def injected(stack):
    if os.geteuid():
        missing("a disk that can be filled needs root")
    with started(nodes=1, accounting=False) as slurm:
        carry_out(Ground(stack, slurm, outage_s=5), INJECTIONS, len(INJECTIONS))


@pytest.mark.parametrize("injection", INJECTIONS, ids=str)
def test_every_promise_holds(injected, injection):
    assert (injection.landed, injection.problems) == (True, [])
