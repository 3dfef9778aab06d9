"""Runs suites in a namespace of the test cluster, with only the shipped role."""

import asyncio
import contextlib
import dataclasses
import json
import os
from unittest import mock

import yaml

from nightbench.steps.watch import Watch
from tests.rigs.kubernetes_images import BUSYBOX, PYTHON
from tests.rigs.runs import Bench, by_case
from tests.rigs.waiting import wait_until


@dataclasses.dataclass
class PodBench(Bench):
    cluster: object = None
    kubeconfig: str = ""

    def path(self, resource):
        group = "apis/batch/v1" if resource.startswith("jobs") else "api/v1"
        return f"/{group}/namespaces/{self.target['namespace']}/{resource}"

    def objects(self, resource):
        selector = "app.kubernetes.io/managed-by=nightbench"
        return self.cluster.get(f"{self.path(resource)}?labelSelector={selector}")["items"]

    def pod_of(self, case):
        return next(
            (p for p in self.objects("pods") if p["metadata"]["annotations"]["nightbench/case"] == case), None
        )

    def template(self, name, main=None, others=(), **spec):
        """A pod whose first container sees `shared`."""
        mount = {"name": "shared", "mountPath": str(self.shared)}
        own = {"name": "main", "image": PYTHON, "imagePullPolicy": "Never", "volumeMounts": [mount]}
        spec["containers"] = [own | (main or {}), *others]
        spec["volumes"] = [{"name": "shared", "hostPath": {"path": str(self.shared)}}]
        (self.folder / name).write_text(yaml.safe_dump({"kind": "Pod", "spec": spec}))
        return name

    def server(self, name, script, **main):
        """A benchmark that times a pod which is Ready once `script` has ended."""
        command = ["sh", "-c", f"trap exit TERM; {script}; touch /tmp/ready; sleep 600 & wait"]
        probe = {"exec": {"command": ["test", "-e", "/tmp/ready"]}, "periodSeconds": 1}
        main = {"image": BUSYBOX, "command": command, "readinessProbe": probe, **main}
        return {
            "measure": "ready",
            "pod": self.template(f"{name}.yaml", main, terminationGracePeriodSeconds=1),
        }

    def run_lanes(self, lanes, meanwhile=(), targets=None, **settings):
        """Each lane of benchmarks gets a target of its own, so that lanes run side by side, as do `meanwhile`."""
        benchmarks = {
            name: keys | {"targets": [lane]} for lane in lanes for name, keys in lanes[lane].items()
        }
        targets = {lane: self.target | (targets or {}).get(lane, {}) for lane in lanes}
        run = self.last = self.open(benchmarks, targets=targets, **settings)
        rounds = [self.submit(run, target=lane) for lane in lanes]

        async def follow():
            watches = (Watch(run, round_, self.credentials).until_ended() for round_ in rounds)
            await asyncio.wait_for(asyncio.gather(*watches, *map(asyncio.to_thread, meanwhile)), 240)

        asyncio.run(follow())
        self.cases = by_case(self.aggregate(run))

    def text(self, case, name):
        return self.last.folder.read(f"{self.cases[case].folder}/{name}").decode()

    def described(self, case):
        return yaml.safe_load(self.text(case, "case.yaml"))

    def ending(self, case):
        return self.cases[case].status, self.cases[case].reason_code

    def files_with(self, content):
        return [path for path in self.folder.rglob("*") if path.is_file() and content in path.read_bytes()]

    def await_removal(self):
        kinds = ("pods", "jobs", "configmaps", "secrets")
        wait_until(lambda: not any(map(self.objects, kinds)), 90, 0.2)


@contextlib.contextmanager
def pod_bench(cluster, folder, **environment):
    namespace, kubeconfig = cluster.namespace()
    environment["AIRFLOW_CONN_CLUSTER"] = json.dumps(
        {"conn_type": "kubernetes", "extra": {"kube_config": kubeconfig}}
    )
    # Whatever a test gets wrong, it never finds the developer's own cluster.
    environment["KUBECONFIG"] = str(folder / "kubeconfig")
    with mock.patch.dict(os.environ, environment):
        os.environ.pop("KUBERNETES_SERVICE_HOST", None)
        target = {"backend": "kubernetes", "namespace": namespace, "connection": "cluster"}
        bench = PodBench(folder, target, cluster=cluster, kubeconfig=kubeconfig)
        bench.benchmark_defaults = {"pod": bench.template("pod.yaml")}
        try:
            yield bench
        finally:
            cluster.admin.delete(f"/api/v1/namespaces/{namespace}")
