"""What a target or a benchmark asks of a node's hardware."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from nightbench.suite.section import Section
from nightbench.suite.values import SWITCH_OR_TEXT, Bytes, Text, seconds, switch

_DEFAULT_IDLE_WAIT_S = 3600.0


def _idle_wait(given: object) -> float:
    on = switch(given)
    return seconds(given) if on is None else _DEFAULT_IDLE_WAIT_S * on


IdleWait = Annotated[float, BeforeValidator(_idle_wait), SWITCH_OR_TEXT]


class Hardware(Section):
    """What each node must have."""

    gpus: int | None = Field(None, ge=0)
    gpu_vendor: Text | None = None
    gpu_model: Text | None = None
    """Text that the model's name holds, in any letter case, such as H100."""
    gpu_memory: Bytes | None = None
    """The least memory of each GPU."""
    cpus: int | None = Field(None, ge=1)
    """The least number of hardware threads."""
    memory: Bytes | None = None


class Expectation(Hardware):
    nodes: int | None = Field(None, ge=1)
    """How many hosts, or usable nodes, the target has."""
