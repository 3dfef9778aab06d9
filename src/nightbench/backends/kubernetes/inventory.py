"""What is checked and recorded before any pod is made."""

import asyncio

from nightbench.agent.plan import Json
from nightbench.agent.reasons import Reason
from nightbench.backends.kubernetes import diagnosis
from nightbench.backends.kubernetes.api import ROLE_REMEDY, Api, Refusal
from nightbench.errors import TargetError

_NEEDED = {
    "pods": ("create", "get", "list", "watch", "delete"),
    "pods/exec": ("create", "get"),
    "pods/log": ("get",),
    "events": ("list",),
    "jobs": ("create", "get", "patch", "delete"),
    "configmaps": ("create", "get"),
}


async def check_access(api: Api, secrets: bool = False) -> None:
    """Names all that is lacking now, instead of one right at a time during the night."""

    async def lacks(verb: str, resource: str) -> str | None:
        name, _, part = resource.partition("/")
        asked = {"namespace": api.namespace, "verb": verb, "resource": name, "subresource": part}
        asked["group"] = "batch" if name == "jobs" else ""
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        answer = await api.send("POST", path, {"spec": {"resourceAttributes": asked}})
        return None if answer["status"]["allowed"] else f"{verb} {resource}"

    needed = _NEEDED | ({"secrets": ("create",)} if secrets else {})
    first, *others = ((verb, resource) for resource, verbs in needed.items() for verb in verbs)
    answers = [await lacks(*first), *await asyncio.gather(*(lacks(*each) for each in others))]
    if lacking := ", ".join(filter(None, answers)):
        text = f'in the namespace "{api.namespace}" this user may not: {lacking}; {ROLE_REMEDY}'
        raise TargetError(text, Reason.FORBIDDEN, permanent=True)


async def list_nodes(api: Api, gpu_resource: str, needed: bool) -> dict[str, Json]:
    """A role in one namespace cannot list nodes, and only `expect: {nodes}` needs them."""
    try:
        nodes = await api.items("/api/v1/nodes")
    except Refusal as refusal:
        if refusal.status != 403:
            raise
        if needed:
            text = "expect: {nodes} needs the right to list nodes; grant it with a ClusterRole"
            raise TargetError(text, Reason.FORBIDDEN, permanent=True) from None
        return {}
    return {node["metadata"]["name"]: _described(node, gpu_resource) for node in nodes}


def _described(node: Json, gpu_resource: str) -> Json:
    room = node["status"].get("allocatable", {})
    facts = {"cpus": room.get("cpu"), "memory": room.get("memory"), "gpus": room.get(gpu_resource, "0")}
    if node["spec"].get("unschedulable"):
        facts["unusable"] = "cordoned"
    elif not diagnosis.is_ready(node):
        facts["unusable"] = "not Ready"
    return facts
