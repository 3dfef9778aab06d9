"""Runs `nightbench check` within the test's process."""

import json
import re

import pytest
import yaml


class Checked:
    def __init__(self, code, rows):
        self.code, self.rows = code, rows

    def row(self, check, target="", host=None):
        (found,) = (
            each
            for each in self.rows
            if (each["check"], each["target"]) == (check, target) and host in (None, each["host"])
        )
        return found

    def results(self, target, host=None):
        return {r["check"]: r["ok"] for r in self.rows if r["target"] == target and host in (None, r["host"])}


def pasted(row, start):
    """The remedy between backticks that starts so."""
    (found,) = (each for each in re.findall(r"`([^`]+)`", row["detail"]) if each.startswith(start))
    return found


@pytest.fixture
def check(run_command, tmp_path, monkeypatch):
    """Writes a suite into a project with no stack, and checks it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NIGHTBENCH_HOME", str(tmp_path / "state"))
    for name in ("NIGHTBENCH_RUNS", "AIRFLOW_HOME", "AIRFLOW_CONN_NIGHTBENCH_DB"):
        monkeypatch.delenv(name, raising=False)

    def call(targets, benchmarks=None, *flags, **settings):
        suite = {
            "name": "suite",
            "targets": targets,
            "benchmarks": benchmarks or {"b": {"command": "sleep 1"}},
        }
        (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite | settings, sort_keys=False))
        code, printed, errors = run_command("check", "suite.yaml", "--json", *flags)
        assert code in (0, 1), errors
        return Checked(code, json.loads(printed))

    return call
