"""The embedded stack: Postgres, Airflow and the demo's sshd, on loopback. Airflow runs as subprocesses.

The servers load on first use: they need POSIX, and the API's client also runs on Windows.
"""

import importlib
from typing import TYPE_CHECKING, Any

from nightbench.stack.api import AirflowApi, ApiError

if TYPE_CHECKING:
    from nightbench.stack.postgres import Postgres
    from nightbench.stack.sshd import Sshd
    from nightbench.stack.stack import PARTS, Stack

__all__ = ["PARTS", "AirflowApi", "ApiError", "Postgres", "Sshd", "Stack"]

_MODULES = {"PARTS": "stack", "Postgres": "postgres", "Sshd": "sshd", "Stack": "stack"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
