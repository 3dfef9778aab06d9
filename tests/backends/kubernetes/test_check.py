"""`nightbench check` on a real cluster."""

import json

import pytest

from tests.rigs.kubernetes_images import BUSYBOX

pytestmark = pytest.mark.slow


def test_rights_and_a_dry_run_of_each_pod_which_makes_nothing(bench, check, monkeypatch):
    expired = {"extra": {"kube_config": bench.cluster.kubeconfig(bench.cluster.url, "expired")}}
    monkeypatch.setenv("AIRFLOW_CONN_EXPIRED", json.dumps(expired))
    differing = {
        "good": {},
        "bad": {},
        "elsewhere": {"namespace": "default"},
        "expired": {"connection": "expired"},
    }
    plain = {"command": "true", "image": BUSYBOX}
    benchmarks = {
        "plain": plain,
        "misspelt": plain | {"targets": ["bad"], "pod": bench.template("bad.yaml", nodeSelektor={"a": "b"})},
        "gpu": plain | {"targets": ["bad"], "gpus": 1},
    }
    found = check({name: bench.target | keys for name, keys in differing.items()}, benchmarks)
    fine = {"login": True, "rights": True, "kubernetes": True, "hardware": True, "programs": None}
    assert found.results("good") == fine
    assert found.results("bad") == fine | {"kubernetes": False, "hardware": None}
    assert found.row("kubernetes", "bad")["detail"].startswith("misspelt: the cluster refuses the pod")
    assert "nodeSelektor" in found.row("kubernetes", "bad")["detail"]
    assert found.results("elsewhere") == dict.fromkeys(fine) | {"login": True, "rights": False}
    assert "`kubectl apply --namespace default --filename /" in found.row("rights", "elsewhere")["detail"]
    assert found.results("expired") == dict.fromkeys(fine) | {"login": False}
    assert bench.objects("jobs") + bench.objects("pods") == []
