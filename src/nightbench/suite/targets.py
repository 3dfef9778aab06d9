"""Where benchmarks run."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from nightbench.suite.section import Section, at_key
from nightbench.suite.values import Bytes, Many, Name, PositiveSeconds, Shell, Text, seconds

if TYPE_CHECKING:
    from nightbench.suite.benchmark import Benchmark

HOST_LOCK = "/tmp/nightbench.lock"
_DEFAULT_IDLE_WAIT_S = 3600.0


def _host(host: str) -> str:
    if not re.fullmatch(r"[\w\[][\w.@:%/\[\]+-]*", host):
        raise ValueError(f'"{host}" is not a host; write gpu01, ci@gpu01 or ssh://ci@gpu01:2222')
    return host


def _switch(given: object) -> bool | None:
    word = str(given).lower()
    return True if word in ("true", "yes", "on") else False if word in ("false", "no", "off") else None


def _lock(given: object) -> object:
    return {True: HOST_LOCK, False: None, None: given}[_switch(given)]


def _idle_wait(given: object) -> float:
    switch = _switch(given)
    return seconds(given) if switch is None else _DEFAULT_IDLE_WAIT_S * switch


_SWITCH_OR_TEXT = WithJsonSchema({"type": ["boolean", "string", "number"]})
IdleWait = Annotated[float, BeforeValidator(_idle_wait), _SWITCH_OR_TEXT]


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


class Target(Section):
    """The keys that every back end has."""

    # Keys that may be `$name` of a matrix parameter, and so differ between cases.
    follows_matrix: ClassVar[frozenset[str]] = frozenset()

    backend: str
    workdir: Text = "~/.nightbench"
    """Where the agent keeps its files on the target. `~` and `${NAME}` are expanded there."""
    python: Text | None = None
    """The agent's Python, 3.6 or later. Default: the first one found."""
    init: Shell | None = None
    """Shell that runs first, in a login shell, such as `module load slurm`."""
    lock: Annotated[str | None, BeforeValidator(_lock), _SWITCH_OR_TEXT] = HOST_LOCK
    """The file whose lock keeps two suites from measuring on one host at once, or false."""
    queue_timeout: PositiveSeconds = 6 * 3600
    """How long to wait for the host's lock or in the scheduler's queue."""
    lost_after: PositiveSeconds = 600
    """How long a host with started work may stay unreachable."""
    expect: Expectation | None = None
    """Hardware that the target must have. A mismatch fails its cases."""
    wait_for_idle: IdleWait = 0
    """Hold each case while someone else uses the GPUs: true (up to 1h), or the longest wait."""
    was: Many[Name] = ()
    """Earlier names of this target, whose history it takes over."""

    def host_keys(self) -> tuple[str, ...]:
        """One back end is opened for each."""
        return ("",)

    def objection(self, benchmark: "Benchmark", values: Mapping[str, str]) -> str | None:
        """Why this one combination could never run here. Raises `ValueError` if the benchmark is unfit."""
        if not benchmark.command and not benchmark.pytest:
            raise ValueError('"command" is missing; add the shell command to measure')
        return None

    def placement(self, benchmark: "Benchmark", values: Mapping[str, str]) -> dict[str, Any]:
        """What the back end needs to know of a case beyond its commands, as JSON."""
        return {}

    def runs_on_each_node(self, benchmark: "Benchmark") -> bool:
        """Whether a case is run once on every node that the probe lists."""
        return False


class LocalTarget(Target):
    backend: Literal["local"]


class ReachedOverSsh(Target):
    connection: Text | None = None
    """An Airflow connection of the type ssh."""
    hosts: Many[Annotated[str, AfterValidator(_host)]] = ()
    """Names for the system's ssh."""
    ssh_config: Text | None = None
    """A file that the system's ssh reads in place of ~/.ssh/config."""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.connection and self.hosts:
            raise at_key("hosts", "connection and hosts are both set; keep one, or make two targets")
        if len(set(self.hosts)) < len(self.hosts):
            raise at_key("hosts", "a host is listed twice; remove one")
        return self


class SshTarget(ReachedOverSsh):
    backend: Literal["ssh"]

    @model_validator(mode="after")
    def _has_a_way_in(self) -> Self:
        if not self.connection and not self.hosts:
            raise ValueError("an ssh target needs connection (an Airflow connection id) or hosts (a list)")
        return self

    def host_keys(self) -> tuple[str, ...]:
        return self.hosts or ("",)
