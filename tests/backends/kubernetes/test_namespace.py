"""Access to a namespace, and what is and is not removed from it."""

import json
import os
from pathlib import Path

import pytest

from tests.rigs.dags import SuiteDag, query
from tests.rigs.kubernetes_images import BUSYBOX, PYTHON
from tests.rigs.runs import SCORE, by_case, values_of
from tests.rigs.waiting import wait_until

pytestmark = pytest.mark.slow

QUICK = {"image": BUSYBOX, "command": SCORE.format(7)}


def test_bad_access_breaks_the_cases_with_the_remedy(bench, monkeypatch):
    expired = {"extra": {"kube_config": bench.cluster.kubeconfig(bench.cluster.url, "expired")}}
    monkeypatch.setenv("AIRFLOW_CONN_EXPIRED", json.dumps(expired))
    targets = {
        "elsewhere": {"namespace": "default"},
        "expired": {"connection": "expired"},
        "no_kubeconfig": {"connection": ""},
        "counted": {"expect": {"nodes": 1}},
    }
    bench.run_lanes({name: {name: QUICK} for name in targets}, targets=targets)
    assert [bench.ending(name)[1] for name in targets] == [
        "forbidden",
        "login_refused",
        "connection",
        "forbidden",
    ]
    assert "may not: create pods, get pods" in bench.cases["elsewhere"].reason
    assert "set KUBECONFIG, or give the target a connection" in bench.cases["no_kubeconfig"].reason
    assert bench.objects("jobs") == []


def test_results_outlive_their_pod_and_only_the_rounds_own_objects_are_removed(bench):
    Path(os.environ["KUBECONFIG"]).write_text(bench.kubeconfig)
    del bench.target["connection"]
    run = bench.open({"b": QUICK})
    round_ = bench.submit(run)
    (job,) = bench.objects("jobs")
    # It has the round's labels, and a name like those of its pods.
    metadata = {"name": f"{job['metadata']['name']}-0", "labels": job["metadata"]["labels"]}
    spec = {
        "containers": [{"name": "main", "image": BUSYBOX}],
        "schedulingGates": [{"name": "example.com/held"}],
    }
    foreign = bench.cluster.post(bench.path("pods"), {"metadata": metadata, "spec": spec})["metadata"]["uid"]
    assert bench.watch(run, round_)
    assert [pod["metadata"]["uid"] for pod in bench.objects("pods")] == [foreign]
    assert values_of(by_case(bench.aggregate(run))["b"], "score") == [7]
    wait_until(lambda: not bench.objects("jobs") + bench.objects("configmaps"), 60)
    assert [pod["metadata"].get("deletionTimestamp") for pod in bench.objects("pods")] == [None]


def test_a_full_quota_is_a_queue_and_an_abandoned_round_expires(bench):
    bench.cluster.post(
        bench.path("resourcequotas"), {"metadata": {"name": "one"}, "spec": {"hard": {"pods": "1"}}}
    )
    wait_until(lambda: bench.cluster.get(bench.path("resourcequotas/one"))["status"].get("used"))
    abandoned = bench.open({"b": QUICK | {"set": {"/spec/schedulingGates/0/name": "example.com/held"}}})
    bench.submit(abandoned)
    (job,) = bench.objects("jobs")
    assert len(bench.objects("pods")) == 1
    wait_until(lambda: bench.cluster.get(bench.path("resourcequotas/one"))["status"]["used"] == {"pods": "1"})
    run, said = bench.open({"b": QUICK}), []
    round_ = bench.submit(run)
    assert not bench.watch(run, round_, 0, tell=lambda _, progress: said.append(progress.waiting))
    assert "exceeded quota" in said[0]
    assert job["spec"]["activeDeadlineSeconds"] > 7 * 86400
    bench.cluster.patch(bench.path(f"jobs/{job['metadata']['name']}"), {"spec": {"activeDeadlineSeconds": 1}})
    assert by_case(bench.measure(run))["b"].status == "passed"
    bench.await_removal()


def test_a_dag_reaches_the_cluster_through_an_airflow_connection(bench, stack):
    extra = json.dumps({"kube_config": bench.kubeconfig})
    stack.api().post("connections", json={"connection_id": "lab", "conn_type": "kubernetes", "extra": extra})
    load = bench.server("load", "sleep 1")
    benchmarks = {
        "run": {"image": PYTHON, "command": SCORE.format(7)},
        "load": load | {"pod": str(bench.folder / load["pod"])},
    }
    dag = SuiteDag(stack, "in_pods", benchmarks, targets={"rig": bench.target | {"connection": "lab"}})
    run = dag.trigger()
    assert run.await_end() == "success", [each.reason for each in run.executions()]
    assert run.task("rig.submit")["operator"] == "KubernetesSubmitOperator"
    stored = dict(query(stack, "SELECT metric, value FROM nightbench.results WHERE suite = 'in_pods'"))
    assert (stored["score"], stored["scheduled_to_ready"] >= 1) == (7, True)
    bench.await_removal()
