"""A `local` target whose steps land on different machines. Another home folder stands for another machine."""

import pytest

from tests.rigs.runs import SCORE, Bench, by_case, values_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow


def test_work_is_neither_doubled_nor_lost_and_its_own_machine_can_still_fetch_it(tmp_path, monkeypatch):
    bench = Bench(tmp_path, {"backend": "local", "lock": False})
    monkeypatch.setenv("HOME", str(tmp_path / "first"))
    run = bench.open({"b": {"command": 'echo ran >> "$shared/executions"; ' + SCORE.format(7)}})
    round_ = bench.submit(run)
    wait_until(lambda: list((tmp_path / "first").rglob("finished.json")), 120)

    monkeypatch.setenv("HOME", str(tmp_path / "second"))
    bench.watch(run, round_)
    refused = by_case(bench.aggregate(run))["b"]
    assert (refused.status, refused.reason_code) == ("broken", "other_machine")
    assert "needs every task and the triggerer on one machine" in refused.reason
    assert not (tmp_path / "second/.nightbench").exists()

    monkeypatch.setenv("HOME", str(tmp_path / "first"))
    fetched = by_case(bench.aggregate(run))["b"]
    assert (fetched.status, values_of(fetched, "score")) == ("passed", [7])
    assert bench.lines("executions") == ["ran"]
