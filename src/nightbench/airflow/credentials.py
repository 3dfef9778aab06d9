"""Connections and Variables, from Airflow."""

import asyncio
from typing import Any

from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from nightbench.agent.reasons import Reason
from nightbench.errors import TargetError
from nightbench.steps.credentials import Credentials


async def _connect_ssh(connection_id: str) -> Any:
    from airflow.providers.ssh.hooks.ssh import SSHHookAsync

    try:
        return await SSHHookAsync(connection_id).get_conn()
    except AirflowNotFoundException:
        message = (
            f'there is no connection "{connection_id}"; add it under Admin > Connections, with the type ssh'
        )
        raise TargetError(message, Reason.CONNECTION, permanent=True) from None


def _masked_variable(name: str) -> str | None:
    value: str | None = Variable.get(name, default=None)
    if value:
        mask_secret(value)
    return value


async def _variable(name: str) -> str | None:
    return await asyncio.to_thread(_masked_variable, name)


def _kubernetes_client(connection_id: str | None) -> Any:
    from nightbench.airflow.kubernetes import api_client

    return api_client(connection_id)


INSIDE_AIRFLOW = Credentials(_connect_ssh, _variable, _kubernetes_client)
