"""Connections and Variables outside Airflow: from the environment, or else from the embedded stack."""

import asyncio
import os
from functools import cache
from typing import Any

from nightbench.agent.reasons import Reason
from nightbench.backends.connections import StoredConnection, connect_ssh, parse_connection
from nightbench.cli.stack import embedded_stack
from nightbench.errors import NightbenchError, TargetError
from nightbench.steps.credentials import Credentials


@cache  # asking the stack's Airflow takes seconds
def _stack_connection(connection_id: str) -> str | None:
    return embedded_stack().connection(connection_id)


@cache
def _stack_variable(name: str) -> str | None:
    return embedded_stack().variable(name)


def stored_connection(connection_id: str) -> StoredConnection:
    variable = f"AIRFLOW_CONN_{connection_id.upper()}"
    text = os.environ.get(variable) or _stack_connection(connection_id)
    if not text:
        raise NightbenchError(
            f'there is no connection "{connection_id}"; set {variable} in nightbench.env, '
            "or add it in Airflow after `nightbench up`"
        )
    try:
        return parse_connection(text)
    except ValueError:
        raise NightbenchError(
            f"{variable} is neither a URI nor JSON; write it as Airflow's manual shows"
        ) from None


async def _connect_ssh(connection_id: str) -> Any:
    try:
        connection = await asyncio.to_thread(stored_connection, connection_id)
    except NightbenchError as error:
        raise TargetError(str(error), Reason.CONNECTION, permanent=True) from None
    return await connect_ssh(connection)


async def _variable(name: str) -> str | None:
    return os.environ.get(f"AIRFLOW_VAR_{name.upper()}") or await asyncio.to_thread(_stack_variable, name)


OUTSIDE_AIRFLOW = Credentials(_connect_ssh, _variable, connection=stored_connection)
