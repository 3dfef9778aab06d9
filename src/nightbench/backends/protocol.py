"""What every back end does. Its state is on the target, so any number of callers may use it at any time."""

import importlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Protocol, runtime_checkable

from pydantic import Field

from nightbench.agent.plan import Json, Plan
from nightbench.backends.checks import Checklist, Needs
from nightbench.backends.connections import StoredConnection
from nightbench.suite.identity import slug
from nightbench.suite.targets import Target


@dataclass(frozen=True)
class Payload:
    """What travels with a plan, once."""

    bundle: bytes
    """A gzipped tar of `files/` and `sources/`."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    time_left_s: float | None = None


@dataclass(frozen=True)
class Work:
    plan: Plan
    load_payload: Callable[[], Awaitable[Payload]]

    @property
    def name(self) -> str:
        """A relative path that is the same for every caller, and differs for every round."""
        plan = self.plan
        site = slug(f"{plan.target} {plan.host} {'observed' if plan.observe_s else ''}")
        return f"{plan.run_id}/{site}/round-{plan.round}"

    async def hidden(self) -> list[str]:
        """The secrets to mask."""
        return list((await self.load_payload()).secrets.values()) if self.plan.secret_sources() else []


_Seconds = Annotated[float, Field(ge=0, lt=1e12)]


@dataclass(frozen=True)
class Underway:
    """A step that runs now."""

    number: int
    elapsed_s: _Seconds
    turns_ago_s: tuple[_Seconds, ...] = ()
    """How long ago each of its warm-ups and repeats began."""


@dataclass(frozen=True)
class Timing:
    """Steps are given by their numbers."""

    done: tuple[int, ...] = ()
    took_s: tuple[tuple[int, _Seconds], ...] = ()
    """Of the latest steps that ran to their end."""
    running: tuple[Underway, ...] = ()


@dataclass(frozen=True)
class Progress:
    total: int
    done: int
    finished: bool
    running: tuple[str, ...] = ()
    waiting: str = ""
    """Why nothing runs now, such as the reason that a job is pending."""
    readings: Mapping[str, Json] = field(default_factory=dict)
    """The newest telemetry of each node."""
    measuring_s: float = 0
    """Since the first case started."""
    timing: Timing | None = None
    """None from a back end that only counts its steps, which it then runs in their order."""
    left_s: float | None = None
    """Worked out by `Watch`, once it can be."""


@dataclass(frozen=True)
class Inventory:
    hardware: Json | None
    """What the agent found. None on a cluster, whose nodes are probed as work reaches them."""
    nodes: Mapping[str, Json] = field(default_factory=dict)
    """A scheduler's nodes. One that cannot be used has the reason under `unusable`."""


@dataclass(frozen=True)
class Access:
    """What a back end is handed by the layer that knows about credentials."""

    agent: bytes
    connect_ssh: Callable[[str], Awaitable[Any]]
    """An asyncssh connection for a connection id."""
    kubernetes_client: Callable[[str | None], Any] | None = None
    """An async context manager that gives an API client for a connection id. None outside Airflow."""
    connection: Callable[[str], StoredConnection] | None = None
    """What a connection id stands for. None inside Airflow."""
    withheld: frozenset[str] = frozenset()
    """Variables of this process that an agent on this machine does not inherit."""


class Backend(Protocol):
    """One host, cluster or namespace. Every method may raise `TargetError`, and may be called again."""

    def __init__(self, target: Any, host: str, access: Access) -> None: ...

    async def probe(self) -> Inventory: ...

    def checks(self, needs: Needs) -> list[str]:
        """The names of what `check` answers, in its order."""

    async def check(self, needs: Needs, found: Checklist) -> None:
        """Tries what a run needs, and starts nothing. It is not called again after an error."""

    async def advance(self, work: Work, wait_s: float = 0) -> Progress:
        """Starts whatever is due. May take up to `wait_s`, but returns as soon as the round has finished."""

    async def cancel(self, work: Work) -> None:
        """Afterwards nothing of this round runs or will start. What finished is kept."""

    async def fetch(self, work: Work, into: Path) -> float:
        """Fills `into` like the agent's round folder. Returns how far the target's clock is ahead, in seconds."""

    async def prune(self, request: Json) -> list[tuple[str, int]]:
        """Drops old work, as `agent.prune` is asked to. Returns the path and size of all that goes."""

    async def close(self) -> None: ...


@runtime_checkable
class Releasing(Protocol):
    """A back end whose rounds are not left on the target for `prune`."""

    async def release(self, work: Work) -> None:
        """Removes the round from the target. Called once its files are safe in the run folder."""


def open_backend(target: Target, host: str, access: Access) -> Backend:
    """`backend: NAME` is the class `BACKEND` of the module or package `nightbench.backends.NAME`."""
    backend: type[Backend] = importlib.import_module(f"{__package__}.{target.backend}").BACKEND
    return backend(target, host, access)
