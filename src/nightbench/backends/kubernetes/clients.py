"""An API client without Airflow, configured the way its Kubernetes provider would."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from typing import Any

import yaml
from kubernetes_asyncio import client, config

from nightbench.agent.reasons import Reason
from nightbench.backends.protocol import Access
from nightbench.errors import NightbenchError, TargetError


def _usual_kubeconfig() -> str:
    return os.environ.get("KUBECONFIG") or "~/.kube/config"


def runs_in_a_pod() -> bool:
    """And has no kubeconfig that says otherwise."""
    paths = _usual_kubeconfig().split(os.pathsep)
    return "KUBERNETES_SERVICE_HOST" in os.environ and not any(
        os.path.exists(os.path.expanduser(path)) for path in paths
    )


@contextlib.asynccontextmanager
async def own_client(connection_id: str | None, access: Access) -> AsyncIterator[Any]:
    extras: dict[str, Any] = {} if connection_id else {"in_cluster": runs_in_a_pod()}
    if connection_id and access.connection:
        try:
            extras = (await asyncio.to_thread(access.connection, connection_id)).extra
        except NightbenchError as error:
            raise TargetError(str(error), Reason.CONNECTION, permanent=True) from None
    extras = {name.removeprefix("extra__kubernetes__"): value for name, value in extras.items()}
    settings, context = client.Configuration(), extras.get("cluster_context") or None
    if str(extras.get("in_cluster")).lower() == "true":
        config.load_incluster_config(client_configuration=settings)
    elif given := extras.get("kube_config"):
        content = yaml.safe_load(given) if isinstance(given, str) else given
        await config.load_kube_config_from_dict(content, context, settings)
    else:
        path = extras.get("kube_config_path") or _usual_kubeconfig()
        await config.load_kube_config(path, context, settings)
    async with client.ApiClient(settings) as opened:
        yield opened
