"""Looks up the secrets that nightbench itself can see. The agent finds the rest on the target."""

import os
from collections.abc import Iterable, Mapping

from nightbench.agent.secrets import looks_secret
from nightbench.backends.transport import FORGE_TOKEN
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
    return await look_up(declared_sources(suite), credentials)


def declared_sources(suite: Suite) -> list[str]:
    return list(dict.fromkeys(source for each in _declared(suite) for source in each.values()))


def declared_secrets(suite: Suite) -> list[str]:
    """The names under which commands get them."""
    return sorted({name for each in _declared(suite) for name in each})


def kept_from_strangers(suite: Suite) -> frozenset[str]:
    """The variables of this process that a gate's commands must not inherit."""
    own = {
        *declared_secrets(suite),
        *(s.partition(":")[2] for each in _declared(suite) for s in each.values()),
    }
    token = os.environ.get(FORGE_TOKEN)
    return frozenset(
        name
        for name, value in os.environ.items()
        if name in own or looks_secret(name, value) or (token and token in value)
    )


def _declared(suite: Suite) -> list[dict[str, str]]:
    return [sources(suite.settings.secrets), *(sources(case.spec.secrets) for case in suite.cases)]
