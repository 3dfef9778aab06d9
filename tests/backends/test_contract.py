import json

import pytest

from tests.backends.contract import BackendContract
from tests.backends.queued import QueuedBackend
from tests.rigs.runs import Bench, local_target

pytestmark = pytest.mark.slow


class TestLocal(BackendContract):
    @pytest.fixture
    def bench(self, tmp_path):
        return Bench(tmp_path, local_target(tmp_path))


class TestSystemSshUnderPython36(BackendContract):
    @pytest.fixture
    def bench(self, tmp_path, sshd, python36):
        reach = {"backend": "ssh", "hosts": [sshd.alias], "ssh_config": str(sshd.config_file)}
        python = tmp_path / "python"
        python.write_text(f'#!/bin/sh\nLC_ALL=C exec "{python36}" "$@"\n')
        python.chmod(0o755)
        return Bench(tmp_path, local_target(tmp_path) | reach | {"python": str(python)})


class TestSshConnection(BackendContract):
    @pytest.fixture
    def bench(self, tmp_path, sshd, monkeypatch):
        extra = {"key_file": str(sshd.key_file), "host_key": sshd.host_key}
        connection = {
            "conn_type": "ssh",
            "host": sshd.host,
            "port": sshd.port,
            "login": sshd.user,
            "extra": extra,
        }
        monkeypatch.setenv("AIRFLOW_CONN_RIG", json.dumps(connection))
        return Bench(tmp_path, local_target(tmp_path) | {"backend": "ssh", "connection": "rig"})


class TestQueuedDouble(BackendContract):
    @pytest.fixture
    def bench(self, tmp_path, monkeypatch):
        monkeypatch.setattr("nightbench.steps.sites.open_backend", QueuedBackend)
        return Bench(tmp_path, local_target(tmp_path))

    def test_two_cases_run_at_once_each_with_its_own_hardware(self, bench):
        meet = 'touch "$shared/$n"; until [ -e "$shared/1" ] && [ -e "$shared/2" ]; do sleep 0.05; done'
        cases = bench.run({"b": {"command": meet, "matrix": {"n": [1, 2, 3]}, "timeout": "60s"}})
        assert [(each.status, each.node, each.kind) for each in cases.values()] == [
            ("passed", f"node-{job}", f"CPU of {job}") for job in range(3)
        ]
