"""A cluster's API client, from Airflow's own Kubernetes provider."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from airflow.sdk.exceptions import AirflowException

from nightbench.agent.reasons import Reason
from nightbench.errors import TargetError


@contextlib.asynccontextmanager
async def api_client(connection_id: str | None) -> AsyncIterator[Any]:
    """Without a connection: the usual kubeconfig, or else the service account of the pod that Airflow runs in."""
    from nightbench.backends.kubernetes.clients import runs_in_a_pod

    try:
        from airflow.providers.cncf.kubernetes.hooks.kubernetes import AsyncKubernetesHook
    except ImportError:
        raise TargetError(
            "Airflow has no Kubernetes provider; install nightbench's extra `kubernetes`",
            Reason.CONNECTION,
            permanent=True,
        ) from None

    extras = None if connection_id else {"in_cluster": runs_in_a_pod()}
    hook = AsyncKubernetesHook(conn_id=connection_id, connection_extras=extras)
    async with contextlib.AsyncExitStack() as stack:
        if hasattr(hook, "close"):  # older providers keep no client
            stack.push_async_callback(hook.close)
        try:
            client = await stack.enter_async_context(hook.get_conn())
        except AirflowException as error:
            raise TargetError(
                f'the connection "{connection_id}" cannot be used: {error}; see Admin > Connections',
                Reason.CONNECTION,
                permanent=True,
            ) from None
        yield client
