"""The embedded stack of the current folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nightbench import locations

if TYPE_CHECKING:
    from nightbench.stack import Stack


def embedded_stack() -> "Stack":
    from nightbench.stack import Stack

    return Stack(locations.home(), Path.cwd())


@contextlib.contextmanager
def running(stack: "Stack") -> Iterator[None]:
    """Leaves it as it was found."""
    started = stack.up()
    try:
        yield
    finally:
        if started:
            stack.down(started)
