"""Looks up the secrets that nightbench itself can see. The agent finds the rest on the target."""

import os
from collections.abc import Iterable, Mapping

from nightbench.errors import NightbenchError
from nightbench.steps.credentials import Credentials
from nightbench.suite.benchmark import Secret
from nightbench.suite.cases import Suite


def sources(secrets: Mapping[str, Secret]) -> dict[str, str]:
    """Where each comes from, such as `variable:hf_token`: all that a plan says of a secret."""
    return {name: f"{kind}:{key}" for name, secret in secrets.items() for kind, key in secret if key}


async def look_up(wanted: Iterable[str], credentials: Credentials) -> dict[str, str]:
    found = {}
    for source in dict.fromkeys(wanted):
        kind, _, name = source.partition(":")
        if kind not in ("variable", "env"):
            continue
        value = await credentials.variable(name) if kind == "variable" else os.environ.get(name)
        if value:
            found[source] = value
        elif kind == "variable":
            raise NightbenchError(
                f'a secret needs the Airflow Variable "{name}", which is missing or empty; '
                f"add it under Admin > Variables, or set AIRFLOW_VAR_{name.upper()}"
            )
    return found


async def resolve_secrets(suite: Suite, credentials: Credentials) -> dict[str, str]:
    declared = [suite.settings.secrets, *(case.spec.secrets for case in suite.cases)]
    return await look_up((source for each in declared for source in sources(each).values()), credentials)
