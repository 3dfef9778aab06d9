"""Where benchmarks run."""

import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from nightbench.agent.plan import Step
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.container import ContainerSetting
from nightbench.suite.hardware import Expectation, IdleWait
from nightbench.suite.section import Section, at_key
from nightbench.suite.values import SWITCH_OR_TEXT, Many, Name, Number, PositiveSeconds, Shell, Text, switch

HOST_LOCK = "/tmp/nightbench.lock"


def _host(host: str) -> str:
    if not re.fullmatch(r"[\w\[][\w.@:%/\[\]+-]*", host):
        raise ValueError(f'"{host}" is not a host; write gpu01, ci@gpu01 or ssh://ci@gpu01:2222')
    return host


def _lock(given: object) -> object:
    return {True: HOST_LOCK, False: None, None: given}[switch(given)]


class Target(Section):
    """The keys that every back end has."""

    # Keys that may be `$name` of a matrix parameter, and so differ between cases.
    follows_matrix: ClassVar[frozenset[str]] = frozenset({"container"})
    # Whether it is the machine of whoever opens it, so that every step must run on the same one.
    is_callers_machine: ClassVar[bool] = False
    # Whether a caller that waits for a round may begin a measurement, which is spoilt if that caller then leaves.
    caller_measures: ClassVar[bool] = False
    # Whether its rounds stay in `workdir` until they are pruned.
    keeps_rounds: ClassVar[bool] = True
    # Whether both sides of a pair share an allocation, and so must have the same placement.
    allocates_once_for_a_pair: ClassVar[bool] = False
    # Whether its agent can start a container.
    runs_containers: ClassVar[bool] = True

    # The keys of a benchmark that this back end uses, and some other does not.
    own_keys: ClassVar[frozenset[str]] = frozenset({"container"})

    backend: str
    workdir: Text = "~/.nightbench"
    """Where the agent keeps its files on the target. `~` and `${NAME}` are expanded there."""
    python: Text | None = None
    """The agent's Python, 3.6 or later. Default: the first one found."""
    init: Shell | None = None
    """Shell that runs first, in a login shell, such as `module load slurm`."""
    container: ContainerSetting | None = None
    """The image that its benchmarks run in, or only the runtime, mounts and args for their own images."""
    lock: Annotated[str | None, BeforeValidator(_lock), SWITCH_OR_TEXT] = HOST_LOCK
    """The file whose lock keeps two suites from measuring on one host at once, or false."""
    queue_timeout: PositiveSeconds = 6 * 3600
    """How long to wait for the host's lock or in the scheduler's queue."""
    lost_after: PositiveSeconds = 600
    """How long a host with started work may stay unreachable."""
    expect: Expectation | None = None
    """Hardware that the target must have. A mismatch fails its cases."""
    wait_for_idle: IdleWait = 0
    """Hold each case while someone else uses the GPUs: true (up to 1h), or the longest wait."""
    price_per_hour: Number | None = Field(None, ge=0)
    """What an hour of the hardware that one case runs on costs, in any currency."""
    was: Many[Name] = ()
    """Earlier names of this target, whose history it takes over."""

    def host_keys(self) -> tuple[str, ...]:
        """One back end is opened for each."""
        return ("",)

    def way_in(self, host: str) -> tuple[str | None, ...]:
        """Equal for targets that log in to the same account. Empty where there is no login over SSH."""
        return ()

    def measured_hosts(self) -> tuple[str, ...]:
        """The host keys that each have series of their own. A cluster's login node is only a way in."""
        return ("",)

    def objection(self, benchmark: Benchmark, values: Mapping[str, str]) -> str | None:
        """Why this one combination could never run here. Raises `ValueError` if the benchmark is unfit."""
        if not benchmark.command and not benchmark.pytest:
            raise ValueError('"command" is missing; add the shell command to measure')
        return None

    def ignored(self) -> dict[str, str]:
        """Its own keys, set or not, that would have no effect, each with the reason."""
        return {}

    def placement(self, benchmark: Benchmark, values: Mapping[str, str]) -> "NamedTuple | None":
        """What the back end needs to know of a case beyond its commands. Its fields are stored as JSON."""
        return None

    def script(self, step: Step) -> str | None:
        """The text that the back end runs in place of the step's command."""
        return None

    def runs_on_each_node(self, benchmark: Benchmark) -> bool:
        """Whether a case is run once on every node that the probe lists."""
        return False

    def node_pairs(self, benchmark: Benchmark) -> bool | Literal["all"]:
        """Whether a case is run on pairs of the nodes that the probe lists: on enough of them, or on all."""
        return False

    def excluded_nodes(self, benchmark: Benchmark) -> list[str]:
        return []


class LocalTarget(Target):
    is_callers_machine: ClassVar[bool] = True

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

    def host_keys(self) -> tuple[str, ...]:
        return self.hosts or ("",)

    def way_in(self, host: str) -> tuple[str | None, ...]:
        return (self.connection, host, self.ssh_config) if host or self.connection else ()

    def ignored(self) -> dict[str, str]:
        return {} if self.hosts else {"ssh_config": "only the system's ssh reads it, for hosts"}


class SshTarget(ReachedOverSsh):
    backend: Literal["ssh"]

    @model_validator(mode="after")
    def _has_a_way_in(self) -> Self:
        if not self.connection and not self.hosts:
            raise ValueError("an ssh target needs connection (an Airflow connection id) or hosts (a list)")
        return self

    def measured_hosts(self) -> tuple[str, ...]:
        return self.host_keys()
