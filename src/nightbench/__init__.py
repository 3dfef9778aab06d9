"""Nightly GPU and HPC benchmarks on Apache Airflow.

The public names are these and those of `nightbench.airflow`. They load on first use, to keep commands quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from nightbench.errors import NightbenchError, ReadError, SuiteError

if TYPE_CHECKING:
    from nightbench.readers import Measurement, ReaderOptions, Reading

__all__ = ["Measurement", "NightbenchError", "ReadError", "ReaderOptions", "Reading", "SuiteError"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("nightbench.readers"), name)
