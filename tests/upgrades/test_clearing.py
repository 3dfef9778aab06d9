"""A run that a release measured can be cleared."""

import pytest
import yaml

from nightbench.run.executions import read_outcome
from nightbench.run.record import SUITE_FILE
from nightbench.steps.load import load
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow


def test_a_released_run_is_mended_and_keeps_its_attempts(release, upgraded, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "home"))
    run = next(each for each in release.runs if each.info.suite == "nightly")
    before, suite = read_outcome(run.folder), yaml.safe_load(run.folder.read(SUITE_FILE))
    bench = Bench(tmp_path, local_target(tmp_path))
    benchmarks = {"timed": suite["benchmarks"]["timed"], "crash": {"command": "true"}}
    run = bench.clear(run, benchmarks, name="nightly", source=suite["source"])
    outcome = bench.measure(run)
    load(run, outcome, upgraded)
    assert [(e.key, e.reason_code) for e in outcome.executions] == [
        *((e.key, e.reason_code) for e in before.executions),
        (("rig", "", "crash", 2), None),
    ]
    with upgraded.cursor() as cursor:
        cursor.execute("SELECT status FROM nightbench.runs WHERE run_id = %s", [run.info.run_id])
        assert cursor.fetchall() == [("passed",)]
