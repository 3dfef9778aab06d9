"""The pods that a round creates, from what the suite says of them."""

import copy
import math
import posixpath
from collections.abc import Iterator, Sequence

from nightbench.agent.plan import Json, Plan, Step
from nightbench.agent.pod.live import TERMINATING
from nightbench.agent.shell import HOOK_LIMIT_S
from nightbench.backends.kubernetes.ledger import State
from nightbench.suite.kubernetes import KubernetesTarget, PodPlacement
from nightbench.suite.pod_template import all_containers, main_container

# A pod whose work has ended waits at least this long for a caller to take its files.
_UNATTENDED_S = 3600
_LONGEST_DEADLINE_S = 2**31 - 1
_SHARED_MEMORY = "/dev/shm"
# The container idles, and work is started in it. Told to stop, it leaves a caller the time to save its files.
_IDLE = f"""trap ': > "$1/{TERMINATING}"; [ -e "$1/occupied" ] && sleep 25; exit 0' TERM
while :; do sleep 3600 & wait $! || sleep 1; done"""


def is_timed(step: Step) -> bool:
    return PodPlacement.of(step).measure == "ready"


def sharing_a_pod(steps: Sequence[Step]) -> list[Step]:
    """The first step, and those right after it that have its pod, and its server or a part in a pair."""
    first, found = steps[0], [steps[0]]
    for step in steps[1:] if first.service or first.pair else ():
        if step.placement != first.placement or not (step.pair or step.service == first.service):
            break
        found.append(step)
    return found


def command_pod(steps: Sequence[Step], plan: Plan, target: KubernetesTarget, metadata: Json) -> Json:
    # Each hook may take an hour; a deadline of the template's own is kept.
    hooks = sum(
        bool(step.setup) + bool(step.teardown) + bool(step.before_each) + 6 * bool(step.revision)
        for step in steps
    )
    longest_s = sum(step.longest_s() for step in steps) + (hooks + bool(plan.setup)) * HOOK_LIMIT_S
    pod = _pod(steps[0], metadata, target.start_timeout + longest_s + _UNATTENDED_S)
    spec, main = pod["spec"], main_container(pod)
    for key in ("args", "readinessProbe", "livenessProbe", "startupProbe"):
        main.pop(key, None)
    main["command"] = ["sh", "-c", _IDLE, "nightbench", target.workdir]
    main.setdefault("volumeMounts", []).insert(0, {"name": "nightbench", "mountPath": target.workdir})
    spec.setdefault("volumes", []).append({"name": "nightbench", "emptyDir": {}})
    # A container that ran out of memory comes back idle, with its files, so that they can be fetched.
    spec["restartPolicy"] = "OnFailure"
    _widen_shared_memory(pod)
    return pod


def _widen_shared_memory(pod: Json) -> None:
    """The runtime's 64 MB are too few for NCCL. The kubelet sizes this volume by the pod's memory limit."""
    if pod["spec"].get("hostIPC") or _has_shared_memory(main_container(pod)):
        return
    pod["spec"]["volumes"].append({"name": "nightbench-shm", "emptyDir": {"medium": "Memory"}})
    for container in all_containers(pod):  # they share the runtime's too
        if not _has_shared_memory(container):
            mount = {"name": "nightbench-shm", "mountPath": _SHARED_MEMORY}
            container.setdefault("volumeMounts", []).append(mount)


def _has_shared_memory(container: Json) -> bool:
    paths = (mount.get("mountPath") for mount in container.get("volumeMounts", ()) if isinstance(mount, dict))
    return any(posixpath.normpath(str(path)) in (_SHARED_MEMORY, "/dev") for path in paths)


def pods_of(plan: Plan, target: KubernetesTarget, metadata: Json) -> Iterator[Json]:
    """One pod for each different template of the plan."""
    seen = set()
    for step in plan.steps:
        if (key := repr(step.placement)) not in seen:
            seen.add(key)
            yield (
                timed_pod(step, plan, metadata, "", ())
                if is_timed(step)
                else command_pod([step], plan, target, metadata)
            )


def timed_pod(step: Step, plan: Plan, metadata: Json, secret: str, secret_keys: Sequence[str]) -> Json:
    """`secret_keys` are the variables that come from the Secret named `secret`."""
    pod = _pod(step, metadata, step.timeout_s + 60)
    values = {**plan.env_of(step), **step.env, "NIGHTBENCH_CASE": step.case}
    # Kubernetes would expand $(NAME) in a value.
    env: list[Json] = [{"name": name, "value": text.replace("$", "$$")} for name, text in values.items()]
    env += [
        {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": name}}} for name in secret_keys
    ]
    main = main_container(pod)
    own = {entry.get("name") for entry in main.get("env", ()) if isinstance(entry, dict)}
    main["env"] = [*(entry for entry in env if entry["name"] not in own), *main.get("env", ())]
    return pod


def keep_beside_other_side(pod: Json, steps: Sequence[Step], state: State) -> None:
    """A pod that goes on with a pair gets the node of the last one."""
    step = steps[state.done]
    goes_on = state.turns or (state.done and step.is_paired_with(steps[state.done - 1]))
    if step.pair and goes_on and state.node:
        affinity = pod["spec"].setdefault("affinity", {}).setdefault("nodeAffinity", {})
        required = affinity.setdefault("requiredDuringSchedulingIgnoredDuringExecution", {})
        for term in required.setdefault("nodeSelectorTerms", [{}]):
            term["matchFields"] = [{"key": "metadata.name", "operator": "In", "values": [state.node]}]


def _pod(step: Step, metadata: Json, deadline_s: float) -> Json:
    template = copy.deepcopy(PodPlacement.of(step).pod)
    own, spec = template.get("metadata", {}), template["spec"]
    # An autoscaler that tidies nodes would otherwise evict a measurement.
    notes = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
    notes |= {**own.get("annotations", {}), "nightbench/case": step.case}
    spec.setdefault("activeDeadlineSeconds", min(math.ceil(deadline_s), _LONGEST_DEADLINE_S))
    labels = own.get("labels", {}) | metadata["labels"]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata | {"labels": labels, "annotations": notes},
        "spec": spec,
    }
