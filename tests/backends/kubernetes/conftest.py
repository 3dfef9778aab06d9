import dataclasses
import json

import pytest
import yaml

from tests.rigs.kubernetes import running_cluster
from tests.rigs.kubernetes_images import PYTHON
from tests.rigs.runs import Bench
from tests.rigs.waiting import wait_until


@dataclasses.dataclass
class PodBench(Bench):
    cluster: object = None
    kubeconfig: str = ""

    def path(self, resource):
        group = "apis/batch/v1" if resource.startswith("jobs") else "api/v1"
        return f"/{group}/namespaces/{self.target['namespace']}/{resource}"

    def objects(self, resource, selector="app.kubernetes.io/managed-by=nightbench"):
        return self.cluster.get(f"{self.path(resource)}?labelSelector={selector}")["items"]

    def template(self, name, container=None, **spec):
        """A pod that sees `shared`."""
        mount = {"name": "shared", "mountPath": str(self.shared)}
        main = {"name": "main", "image": PYTHON, "imagePullPolicy": "Never", "volumeMounts": [mount]}
        spec["containers"] = [main | (container or {}), *spec.get("containers", ())]
        spec["volumes"] = [
            {"name": "shared", "hostPath": {"path": str(self.shared)}},
            *spec.get("volumes", ()),
        ]
        (self.folder / name).write_text(yaml.safe_dump({"kind": "Pod", "spec": spec}))
        return name

    def text(self, case, name):
        return self.last.folder.read(f"{case.folder}/{name}").decode()

    def described(self, case):
        return yaml.safe_load(self.text(case, "case.yaml"))

    def leftovers(self):
        kinds = ("pods", "jobs", "configmaps", "secrets")
        return [each["metadata"]["name"] for kind in kinds for each in self.objects(kind)]

    def assert_all_removed(self):
        wait_until(lambda: not self.leftovers(), 60, 0.2)


@pytest.fixture(scope="session")
def cluster():
    with running_cluster() as running:
        yield running


@pytest.fixture
def bench(cluster, tmp_path, monkeypatch):
    """A namespace of its own, reached through a connection that has only the shipped role."""
    namespace, kubeconfig = cluster.namespace()
    connection = {"conn_type": "kubernetes", "extra": {"kube_config": kubeconfig}}
    monkeypatch.setenv("AIRFLOW_CONN_CLUSTER", json.dumps(connection))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no kubeconfig"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    target = {"backend": "kubernetes", "namespace": namespace, "connection": "cluster"}
    made = PodBench(tmp_path, target, cluster=cluster, kubeconfig=kubeconfig)
    made.benchmark_defaults = {"pod": made.template("pod.yaml")}
    yield made
    cluster.admin.delete(f"/api/v1/namespaces/{namespace}")
