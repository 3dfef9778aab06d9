"""The formats there are, built in or from installed packages, and the reader of each."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

ENTRY_POINT_GROUP = "nightbench.readers"


@cache
def built_in() -> frozenset[str]:
    folder = Path(__file__).with_name("builtin")
    return frozenset(module.name.replace("_", "-") for module in pkgutil.iter_modules([str(folder)]))


def formats() -> list[str]:
    """Every format's name: the built-in ones and those from installed packages."""
    return sorted(built_in() | entry_points(group=ENTRY_POINT_GROUP).names)


@cache
def find_reader(name: str) -> Callable[..., Any]:
    """The format's `read`. The `builtin` package says what each kind takes and gives."""
    reader: Callable[..., Any] = (
        importlib.import_module(f"nightbench.readers.builtin.{name.replace('-', '_')}").read
        if name in built_in()
        else entry_points(group=ENTRY_POINT_GROUP)[name].load()
    )
    return reader
