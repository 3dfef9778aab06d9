"""The keys of a Slurm target, and of a benchmark that runs on one."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from nightbench.agent.slurm.notation import limit_minutes
from nightbench.suite import sbatch
from nightbench.suite.section import Section, at_key
from nightbench.suite.targets import ReachedOverSsh
from nightbench.suite.values import Many, Text, seconds

if TYPE_CHECKING:
    from nightbench.suite.benchmark import Benchmark

_DEFAULT_MAX_JOBS = 4
_A_YEAR_MINUTES = 365 * 24 * 60
_SBATCH_KEYS = (
    "partition",
    "account",
    "qos",
    "constraint",
    "reservation",
    "nodes",
    "gpus_per_node",
    "ntasks_per_node",
    "cpus_per_task",
    "mem",
    "time",
)


def _minutes(given: object) -> int:
    text = str(given).strip()
    try:
        if re.fullmatch(r"[\d:-]+|infinite|unlimited", text, re.IGNORECASE):
            return limit_minutes(text) or _A_YEAR_MINUTES
        if not re.fullmatch(r"[\d.]+", text):
            return max(1, math.ceil(seconds(text) / 60))
    except ValueError:
        pass
    raise ValueError(f'"{text}" is not a time limit; write 4h or 90m, or as sbatch does: 90, 4:00:00 or 1-12')


def _memory(text: str) -> str:
    match = re.fullmatch(r"(\d+) ?(?:([KMGT])i?B?)?", text, re.IGNORECASE)
    if not match:
        raise ValueError(f'"{text}" is not an amount of memory; write 64G or 500M, or 0 for all of a node\'s')
    return match[1] + (match[2] or "").upper()


def _gpus(text: str) -> str:
    if not re.fullmatch(r"([\w.-]+:)?\d+(,([\w.-]+:)?\d+)*", text):
        raise ValueError(f'"{text}" is not a number of GPUs; write 8, or with a type, h100:8')
    return text


def _extra_args(arguments: tuple[str, ...]) -> tuple[str, ...]:
    sbatch.extra_options(arguments)
    return arguments


def _no_lock(given: object) -> None:
    if str(given).lower() not in ("false", "no", "off"):
        raise ValueError("Slurm gives out the nodes, so there is no lock; use exclusive: true")


def _script(name: object, info: ValidationInfo) -> sbatch.BatchScript:
    if not isinstance(name, str):
        raise ValueError("expected the name of one file, relative to the suite file")
    assert info.context is not None
    text = info.context["read"](name)
    try:
        return sbatch.batch_script(text)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


class Scheduling(Section):
    """How cases are dealt to jobs. These keys may stand on a target, on a benchmark, or under its `slurm`."""

    max_jobs: int | None = Field(None, ge=1, le=1000)
    """Slurm: the most jobs that are pending or running at once. Default 4."""
    pack: bool | None = None
    """Slurm: false gives each case a job of its own."""
    parallel: bool | None = None
    """Slurm: false runs one job at a time, so that cases do not compete for the fabric."""
    each_node: bool | None = None
    """Slurm: run each case once on every node of the target's partition."""


class Resources(Scheduling):
    """What a job asks for, under sbatch's own names."""

    partition: Text | None = None
    account: Text | None = None
    qos: Text | None = None
    constraint: Text | None = None
    reservation: Text | None = None
    nodes: int | None = Field(None, ge=1)
    gpus_per_node: Annotated[Text, AfterValidator(_gpus)] | None = None
    """Default: what the benchmark's gpus or requires, or the target's expect, calls for."""
    ntasks_per_node: int | None = Field(None, ge=1)
    cpus_per_task: int | None = Field(None, ge=1)
    mem: Annotated[Text, AfterValidator(_memory)] | None = None
    exclusive: bool | None = None
    time: (
        Annotated[int, BeforeValidator(_minutes), WithJsonSchema({"type": ["string", "integer"]})] | None
    ) = None
    """Of one job; a bare number is minutes. Default 4h; raised to fit the longest case, capped by the partition."""
    extra_args: Annotated[Many[Text], AfterValidator(_extra_args)] = ()
    """Further options of sbatch, such as --switches=1."""

    def options(self, base: Mapping[str, str | None] | None = None) -> sbatch.Options:
        """These keys as sbatch's options, in place of those in `base` that they contradict."""
        named = {key.replace("_", "-"): getattr(self, key) for key in _SBATCH_KEYS}
        options = sbatch.overridden(base or {}, sbatch.extra_options(self.extra_args))
        options = sbatch.overridden(options, {k: str(v) for k, v in named.items() if v is not None})
        if self.exclusive:
            options.pop("oversubscribe", None)
            options["exclusive"] = None
        elif self.exclusive is not None:
            options.pop("exclusive", None)
        return options


class BenchmarkResources(Resources):
    """These override the target's."""

    script: (
        Annotated[sbatch.BatchScript, PlainValidator(_script), WithJsonSchema({"type": "string"})] | None
    ) = None
    """A batch script, relative to the suite file, to run in place of a command."""


class SlurmKeys(Scheduling):
    """What `Benchmark` has for Slurm."""

    slurm: BenchmarkResources = Field(default_factory=BenchmarkResources)

    @model_validator(mode="after")
    def _set_once(self) -> Self:
        for key in Scheduling.model_fields:
            if None not in (getattr(self, key), getattr(self.slurm, key)):
                raise at_key(key, f"{key} is also set under slurm; remove one")
        return self

    def scheduling(self, key: str) -> Any:
        return getattr(self.slurm, key) if getattr(self, key) is None else getattr(self, key)


class SlurmLogin(ReachedOverSsh):
    """Where Slurm's commands are. With neither `connection` nor `hosts`, that is this machine."""

    lock: Annotated[None, BeforeValidator(_no_lock), WithJsonSchema({"const": False})] = None

    @model_validator(mode="after")
    def _one_login_node(self) -> Self:
        if len(self.hosts) > 1:
            raise at_key(
                "hosts", "Slurm is reached through one login node; keep one, and list each cluster apart"
            )
        return self

    def host_keys(self) -> tuple[str, ...]:
        return self.hosts or ("",)


class SlurmTarget(Resources, SlurmLogin):
    follows_matrix: ClassVar[frozenset[str]] = frozenset({*_SBATCH_KEYS, "exclusive", "extra_args"})

    backend: Literal["slurm"]

    def objection(self, benchmark: "Benchmark", values: Mapping[str, str]) -> str | None:
        own = benchmark.slurm
        if own.script is None:
            super().objection(benchmark, values)
        elif benchmark.command or benchmark.pytest:
            raise ValueError("slurm.script takes the place of command and pytest; keep one")
        if self.runs_on_each_node(benchmark):
            if (own.nodes or 1) > 1:
                raise ValueError("each_node runs a case on one node at a time; remove nodes")
            if self._options(benchmark).get("partition") != self.options().get("partition"):
                raise ValueError("each_node lists the nodes of the target's partition; set partition there")
        return None

    def runs_on_each_node(self, benchmark: "Benchmark") -> bool:
        return bool(self._setting(benchmark, "each_node"))

    def placement(self, benchmark: "Benchmark", values: Mapping[str, str]) -> dict[str, Any]:
        options, script = self._options(benchmark), benchmark.slurm.script
        time = options.pop("time", None)
        in_turn = self.parallel is False and not benchmark.scheduling("parallel")
        at_once = 1 if benchmark.scheduling("parallel") is False else benchmark.scheduling("max_jobs")
        return {
            "options": options,
            "minutes": time and _minutes(time),
            # A script's own limit was written for it, where the limits of a case are mostly defaults.
            "exact_time": bool(script and time and "time" not in benchmark.slurm.options(self.options())),
            "gpus": None if sbatch.asks_for_gpus(options) else _gpus_needed(benchmark),
            "each_node": self.runs_on_each_node(benchmark),
            "pack": script is None and self._setting(benchmark, "pack") is not False,
            "max_jobs": 1 if in_turn else max(self.max_jobs or _DEFAULT_MAX_JOBS, at_once or 0),
            "at_once": at_once,
            "script": script and script.text,
            "chdir": script and script.chdir,
        }

    def _options(self, benchmark: "Benchmark") -> sbatch.Options:
        script = benchmark.slurm.script
        return benchmark.slurm.options(self.options(script.options if script else None))

    def _setting(self, benchmark: "Benchmark", key: str) -> Any:
        own = benchmark.scheduling(key)
        return getattr(self, key) if own is None else own


def _gpus_needed(benchmark: "Benchmark") -> int:
    wanted = benchmark.requires
    if wanted is None:
        return benchmark.gpus or 0
    described = bool(wanted.gpu_vendor or wanted.gpu_model or wanted.gpu_memory)
    return max(benchmark.gpus or 0, int(described) if wanted.gpus is None else wanted.gpus)
