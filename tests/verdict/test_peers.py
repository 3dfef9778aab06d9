import numpy as np
import pytest

from nightbench.verdict.peers import find_outliers


def fleet(count, seed=0, spread=1.0):
    rng = np.random.default_rng(seed)
    return dict(enumerate(rng.normal(100, spread, (count, 1)) + rng.normal(0, 0.5, (count, 3))))


@pytest.mark.parametrize("count", [3, 4, 8, 300])
def test_one_slow_peer_is_named_with_its_gap(count):
    peers = fleet(count)
    peers[1] *= 0.75
    [slow] = find_outliers(peers, better="higher")
    assert (slow.peer, slow.size) == (1, pytest.approx(-0.25, abs=0.025))


def test_several_slow_peers_do_not_hide_each_other():
    peers = fleet(8)
    for peer, factor in ((2, 1.2), (5, 3), (6, 1.3)):
        peers[peer] *= factor
    assert [slow.peer for slow in find_outliers(peers, better="lower")] == [5, 6, 2]


def test_a_fast_peer_is_named_only_with_no_direction():
    peers = {"a": [100], "b": [101], "c": [99], "d": [50]}
    assert find_outliers(peers, better="lower") == []
    assert [odd.peer for odd in find_outliers(peers, better=None)] == ["d"]


@pytest.mark.parametrize(("count", "spread"), [(3, 2), (4, 2), (8, 2), (40, 5)])
def test_healthy_groups_are_seldom_accused(count, spread):
    assert sum(bool(find_outliers(fleet(count, seed, spread), better="lower")) for seed in range(100)) <= 2


def test_noisy_repeats_excuse_a_gap():
    peers = {"a": [70, 100, 140], "b": [60, 101, 130], "c": [80, 125, 150]}
    assert find_outliers(peers, better="lower") == []


def test_two_peers_have_no_majority():
    assert find_outliers({"a": [1], "b": [9], "c": [None]}, better="lower") == []


def test_a_dead_peer_and_a_gap_from_zero_are_named():
    assert find_outliers({"a": [9], "b": [9.1], "c": [0]}, better="higher")[0].size == pytest.approx(-1)
    assert find_outliers({"a": [0], "b": [0], "c": [4]}, better="lower")[0].size is None
