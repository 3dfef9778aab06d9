"""A real one-node Kubernetes cluster in private namespaces, with no Docker and no registry.

Only its API server can be reached from outside, on loopback and with a token. Its two GPUs are a number in the
node's capacity, with no device behind them.
"""

import base64
import contextlib
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psutil
import yaml

from tests.rigs.kubernetes_images import BUSYBOX, write_images
from tests.rigs.programs import from_conda, missing
from tests.rigs.waiting import wait_until

NODE = "labnode"
_HERE = Path(__file__).parent
_ROLE = _HERE.parents[1] / "include/kubernetes/rbac.yaml"
_CNI = Path("/usr/lib/cni")
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_RBAC = "/apis/rbac.authorization.k8s.io/v1"
_CONTAINERD = """version = 2
root = "{state}/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.zfs", "io.containerd.snapshotter.v1.devmapper"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{sandbox}"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "{cni}"
  conf_dir = "{state}/cni"
"""
_KUBELET = """apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {{anonymous: {{enabled: true}}, webhook: {{enabled: false}}}}
authorization: {{mode: AlwaysAllow}}
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: 20000
resolvConf: ""
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100
evictionHard: {{memory.available: "0%", nodefs.available: "0%", nodefs.inodesFree: "0%", imagefs.available: "0%"}}
podLogsDir: {state}/podlogs
volumePluginDir: {state}/plugins
"""


def _check_machine():
    if os.geteuid() != 0:
        missing("the test cluster needs root")
    if not Path("/sys/fs/cgroup/memory/cgroup.procs").exists():
        missing("the test cluster needs control groups of version 1")
    for program in ("containerd", "runc", "busybox", "ip", "openssl", "unshare", "nsenter"):
        if not shutil.which(program, path=_PATH):
            missing(f"the test cluster needs {program}; .ci/run lists the packages")
    if not (_CNI / "bridge").exists():
        missing("the test cluster needs the package containernetworking-plugins")


class Cluster:
    def __init__(self, state, stack):
        self.state, self._stack, self._token = state, stack, secrets.token_hex(16)
        programs = from_conda("kubernetes-server=1.34", "kubernetes-node=1.34", "etcd") / "bin"
        self._configure()
        first = self._start_node(programs)
        self.url = self._start_relay(first)
        self.admin = stack.enter_context(
            httpx.Client(
                base_url=self.url,
                headers={"Authorization": f"Bearer {self._token}"},
                verify=ssl.create_default_context(cafile=state / "tls.crt"),
                trust_env=False,
                timeout=30,
                limits=httpx.Limits(max_keepalive_connections=0),
            )
        )
        self._wait_for("/readyz")
        (state / "api-is-ready").touch()
        self._wait_for(f"/api/v1/nodes/{NODE}", lambda node: not node.json()["spec"].get("taints"))
        gpus = {"status": {"capacity": {"nvidia.com/gpu": "2"}, "allocatable": {"nvidia.com/gpu": "2"}}}
        self.patch(f"/api/v1/nodes/{NODE}/status", gpus)

    def get(self, path):
        return self.admin.get(path).raise_for_status().json()

    def post(self, path, body):
        return self.admin.post(path, json=body).raise_for_status().json()

    def patch(self, path, body):
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.admin.patch(path, json=body, headers=headers).raise_for_status().json()

    def cut_connections(self):
        self._relay.stdin.write(b"\n")
        self._relay.stdin.flush()
        self._relay.stdout.readline()  # or the cut could hit the caller's next request

    def namespace(self):
        """A new namespace with the shipped role, and a kubeconfig that has that role and nothing more."""
        name = f"bench-{secrets.token_hex(3)}"
        self.post("/api/v1/namespaces", {"metadata": {"name": name}})
        for each in yaml.safe_load_all(_ROLE.read_text()):
            group = "/api/v1" if each["apiVersion"] == "v1" else _RBAC
            self.post(f"{group}/namespaces/{name}/{each['kind'].lower()}s", each)
        self._wait_for(f"/api/v1/namespaces/{name}/serviceaccounts/default")
        self._wait_for(f"/api/v1/namespaces/{name}/configmaps/kube-root-ca.crt")
        granted = self.post(f"/api/v1/namespaces/{name}/serviceaccounts/nightbench/token", {"spec": {}})
        return name, self.kubeconfig(self.url, granted["status"]["token"])

    def kubeconfig(self, url, token):
        authority = base64.b64encode((self.state / "tls.crt").read_bytes()).decode()
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [
                {"name": "lab", "cluster": {"server": url, "certificate-authority-data": authority}}
            ],
            "users": [{"name": "lab", "user": {"token": token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        }
        return json.dumps(config)

    def _wait_for(self, path, condition=lambda _: True):
        def holds():
            assert self._node.poll() is None, (self.state / "node.log").read_text()
            with contextlib.suppress(httpx.TransportError):
                answer = self.admin.get(path)
                return answer.is_success and condition(answer)

        wait_until(holds, 180, 0.2)

    def _configure(self):
        state = self.state
        certificate = "req -x509 -newkey rsa:2048 -nodes -days 2 -keyout tls.key -out tls.crt -subj /CN=lab"
        names = "subjectAltName=IP:127.0.0.1,IP:10.250.0.1"
        subprocess.run(
            ["openssl", *certificate.split(), "-addext", names], cwd=state, check=True, capture_output=True
        )
        (state / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        (state / "inner.kubeconfig").write_text(self.kubeconfig("https://127.0.0.1:6443", self._token))
        (state / "containerd.toml").write_text(_CONTAINERD.format(state=state, sandbox=BUSYBOX, cni=_CNI))
        (state / "kubelet.yaml").write_text(_KUBELET.format(state=state))
        write_images(state, from_conda("python=3.6"))

    def _make_control_groups(self):
        """A child of this process's own group in each hierarchy."""
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            hierarchy = Path("/sys/fs/cgroup", controllers.removeprefix("name=") or "unified")
            group = hierarchy / own.lstrip("/") / self.state.name
            group.mkdir()
            self._stack.callback(wait_until, lambda group=group: _remove_group(group), 60)
            for name in ("cpuset.cpus", "cpuset.mems") if controllers == "cpuset" else ():
                (group / name).write_text((group.parent / name).read_text())
            yield group

    def _start_node(self, programs):
        """Returns the id of the namespaces' first process, whose end is the end of them all."""
        enter = (
            'script=$1; shift; for group; do echo $$ >"$group/cgroup.procs"; done; exec unshare --net --mount '
            '--pid --uts --ipc --cgroup --fork --kill-child --mount-proc bash "$script"'
        )
        with (self.state / "node.log").open("wb") as log:
            self._node = subprocess.Popen(
                ["sh", "-ec", enter, "sh", _HERE / "kubernetes_node.sh", *self._make_control_groups()],
                cwd=self.state,
                env={"PATH": f"{programs}:{_PATH}", "HOME": str(self.state)},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._stack.enter_context(self._node)
        wait_until(lambda: (self.state / "started").exists() or self._node.poll() is not None)
        if self._node.poll() is not None:
            missing(f"the test cluster cannot start here: {(self.state / 'node.log').read_text()}")
        return psutil.Process(self._node.pid).children()[0].pid

    def _start_relay(self, pid):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            relay = [sys.executable, "-I", _HERE / "kubernetes_relay.py", str(listener.fileno())]
            self._relay = subprocess.Popen(
                ["nsenter", f"--target={pid}", "--net", *relay],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
            self._stack.callback(self._relay.wait)
            self._stack.callback(self._relay.kill)
            return f"https://127.0.0.1:{listener.getsockname()[1]}"


def _remove_group(group):
    """False while the kernel still counts it as busy."""
    with contextlib.suppress(OSError):
        for folder, _, _ in os.walk(group, topdown=False):
            os.rmdir(folder)
    return not group.exists()


@contextlib.contextmanager
def running_cluster():
    _check_machine()
    with contextlib.ExitStack() as stack:
        state = stack.enter_context(tempfile.TemporaryDirectory(prefix="nightbench-k8s-"))
        yield Cluster(Path(state), stack)
