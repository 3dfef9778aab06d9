"""Sides that need pods of their own, on the real cluster."""

import pytest

from nightbench.run.executions import read_outcome
from tests.rigs.kubernetes import NODE
from tests.rigs.kubernetes_images import BUSYBOX, PYTHON
from tests.rigs.runs import SCORE

pytestmark = pytest.mark.slow


def test_two_images_take_turns_and_the_second_of_a_pair_is_kept_on_the_first_ones_node(bench, monkeypatch):
    monkeypatch.setattr("nightbench.steps.pairing.verdicts.MOST_PAIRS", 2)
    monkeypatch.setattr("nightbench.steps.pairing.verdicts.fewest_pairs", lambda error: 1)
    score = '"$(command -v bash > /dev/null && echo 100 || echo 50)"'
    benchmark = {"command": f'echo "$image" >> "$shared/images"; {SCORE.format(score)}', "image": "$image"}
    benchmark["metrics"] = {"score": {"better": "higher"}}
    gate = bench.gate({"bench": benchmark}, head={"image": BUSYBOX}, variables={"image": PYTHON})
    assert [(each.pairs, each.base, each.head) for each in gate.series] == [(2, 100, 50)]
    ran = read_outcome(bench.last.folder).executions
    assert bench.lines("images") == [PYTHON if each.side == "base" else BUSYBOX for each in ran]
    pinned = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [NODE]}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [pinned]}}
    affinities = [each.details["pod"]["spec"].get("affinity") for each in ran]
    assert (affinities[0], affinities[1], affinities[3]) == (None, *[{"nodeAffinity": required}] * 2)
