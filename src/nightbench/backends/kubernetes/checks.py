"""What the cluster would say to a round. Each object is sent as a dry run, so none is made."""

import json
import shlex
from collections.abc import Mapping

from nightbench.agent.checks.rows import Part, by_outcome, row
from nightbench.agent.plan import Json, Plan, Step
from nightbench.agent.reasons import Reason
from nightbench.backends.checks import Checklist, Needs, node_count
from nightbench.backends.kubernetes import manifests
from nightbench.backends.kubernetes.api import ROLE_REMEDY, Api, Refusal
from nightbench.backends.kubernetes.inventory import check_access, list_nodes
from nightbench.backends.kubernetes.ledger import Ledger
from nightbench.backends.protocol import Payload, Work
from nightbench.errors import TargetError
from nightbench.locations import shipped
from nightbench.suite.kubernetes import KubernetesTarget, PodPlacement
from nightbench.suite.pod_template import main_container

_IN_A_POD = "not tried, since that needs a pod: {}; `nightbench try` starts one"


def names(target: KubernetesTarget, needs: Needs) -> list[str]:
    nodes, secrets = (
        ["nodes"] * bool(target.expect and target.expect.nodes),
        ["secrets"] * bool(needs.secrets),
    )
    return ["login", "rights", *nodes, "kubernetes", "hardware", "programs", *secrets]


async def check(api: Api, target: KubernetesTarget, needs: Needs, found: Checklist) -> None:
    assert needs.plan_for is not None  # Only ssh targets are sampled from outside.
    plan, expected = needs.plan_for({}), target.expect.nodes if target.expect else None
    logged_in = f"the cluster answers for the namespace {api.namespace}"
    try:
        await check_access(api, secrets=any(_gets_secrets(plan, step) for step in plan.steps))
    except TargetError as error:
        if error.code == Reason.CONNECTION and target.connection:
            value = json.dumps({"conn_type": "kubernetes", "extra": {"kube_config_path": "FILE"}})
            line = f"AIRFLOW_CONN_{target.connection.upper()}='{value}'"
            raise TargetError(f"{error}; a line for it is `{line}`") from None
        if error.code != Reason.FORBIDDEN:
            raise
        found.add("login", True, logged_in)
        raise TargetError(str(error).replace(ROLE_REMEDY, _role_remedy(api.namespace))) from None
    found.add("login", True, logged_in)
    found.add("rights", True, "this user has all that a run needs")
    nodes = await list_nodes(api, target.gpu_resource, bool(expected))
    if expected:
        found.add_rows([node_count(nodes, expected)])
    found.add_rows([row("kubernetes", await _dry_runs(api, target, plan))])
    fits = [(step.benchmark, _fit(step, plan, target, nodes)) for step in plan.steps]
    found.add_rows([row("hardware", by_outcome(fits))])
    found.add("programs", None, _IN_A_POD.format("the image is not pulled, nor looked into"))
    if needs.secrets:
        found.add_rows([row("secrets", [_secret(source, plan) for source in needs.secrets])])


def _role_remedy(namespace: str) -> str:
    role = shlex.quote(str(shipped() / "include/kubernetes/rbac.yaml"))
    return (
        f"as an administrator run `kubectl apply --namespace {namespace} --filename {role}`, which serves the "
        "service account nightbench, and for another user then `kubectl create rolebinding nightbench-user "
        f"--namespace {namespace} --role nightbench --user USER`"
    )


def _gets_secrets(plan: Plan, step: Step) -> bool:
    """From a Secret. The agent's are sent to it."""
    return manifests.is_timed(step) and bool(plan.secrets or step.secrets)


async def _no_payload() -> Payload:
    return Payload(b"")


async def _dry_runs(api: Api, target: KubernetesTarget, plan: Plan) -> list[Part]:
    ledger, answers = Ledger(api, Work(plan, _no_payload)), dict[str, Part]()
    metadata = {"name": f"{ledger.name}-1", "labels": ledger.labels()}
    try:
        await ledger.try_out(manifests.pods_of(plan, target, {"labels": ledger.labels()}))
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        return [(False, f"{refusal.said}; run `kubectl create namespace {api.namespace}`")]
    for step in plan.steps:
        if repr(step.placement) not in answers:
            (pod,) = manifests.pods_of(plan._replace(steps=[step]), target, metadata)
            answers[repr(step.placement)] = await _dry_run(api, pod)
    return by_outcome((step.benchmark, answers[repr(step.placement)]) for step in plan.steps)


async def _dry_run(api: Api, pod: Json) -> Part:
    try:
        await api.create("pods", pod, dryRun="All", fieldValidation="Strict")
    except Refusal as refusal:
        if refusal.is_over_quota():
            quota = f"kubectl describe resourcequota --namespace {api.namespace}"
            return False, f"the pod would wait: {refusal.said}; ask for less, or free what `{quota}` shows"
        if not refusal.is_of_content():
            raise
        return False, f"the cluster refuses the pod: {refusal.said}; correct its `pod` or `set`"
    return True, "the pod is accepted"


def _fit(step: Step, plan: Plan, target: KubernetesTarget, nodes: Mapping[str, Json]) -> Part:
    resources = main_container(PodPlacement.of(step).pod).get("resources", {})
    asked = str({**resources.get("requests", {}), **resources.get("limits", {})}.get(target.gpu_resource, 0))
    most = max((int(n["gpus"]) for n in nodes.values() if str(n["gpus"]).isdigit()), default=0)
    if asked != "0" and not (nodes and asked.isdigit()):
        return None, f"it asks for {asked} {target.gpu_resource}, and this user sees no nodes"
    if int(asked) > most:
        return False, (
            f"it asks for {asked} {target.gpu_resource}, and no node now has over {most}; "
            "lower `gpus` or correct `gpu_resource`, unless an autoscaler adds such a node"
        )
    if step.requires or plan.expect:
        return None, _IN_A_POD.format("requires and expect")
    return True, f"a node has {most} {target.gpu_resource}" if int(asked) else "requires nothing"


def _secret(source: str, plan: Plan) -> Part:
    kind, _, name = source.partition(":")
    timed = [step for step in plan.steps if manifests.is_timed(step)]
    if kind == "env" and any(source in {**plan.secrets, **step.secrets}.values() for step in timed):
        return False, f"{name} is not set here; add the line `{name}=VALUE` to nightbench.env"
    return None, _IN_A_POD.format(f"{name} is read there")
