"""The keys of a Slurm target."""

import contextlib
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, WithJsonSchema, model_validator

from nightbench.agent.plan import Step
from nightbench.agent.slurm.notation import node_names
from nightbench.agent.slurm.placement import JobPlacement
from nightbench.suite import sbatch
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.container import layered
from nightbench.suite.section import at_key
from nightbench.suite.slurm_keys import (
    MOST_NODES_FOR_ALL,
    SBATCH_KEYS,
    Resources,
    SlurmKeys,
    time_minutes,
    too_many_for_all,
)
from nightbench.suite.targets import ReachedOverSsh

_SRUN = re.compile(r"(^|[;&|(])\s*(\w+=\S*\s+|(exec|time|do|then)\s+)*srun\s", re.MULTILINE)
_DEFAULT_MAX_JOBS = 4
# No node is in two jobs of `each_pair`, which is limit enough: this is a whole round of 1,000 nodes.
_DEFAULT_MAX_PAIR_JOBS = 500


def _no_lock(given: object) -> None:
    if str(given).lower() not in ("false", "no", "off"):
        raise ValueError("Slurm gives out the nodes, so there is no lock; use exclusive: true")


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


class SlurmTarget(Resources, SlurmLogin):
    follows_matrix: ClassVar[frozenset[str]] = frozenset(
        {*SBATCH_KEYS, "exclusive", "extra_args", "container"}
    )
    own_keys: ClassVar[frozenset[str]] = frozenset({*SlurmKeys.model_fields, "container"})
    allocates_once_for_a_pair: ClassVar[bool] = True

    backend: Literal["slurm"]

    def objection(self, benchmark: Benchmark, values: Mapping[str, str]) -> str | None:
        own = benchmark.slurm
        if own.script is None:
            super().objection(benchmark, values)
        elif benchmark.command or benchmark.pytest:
            raise ValueError("slurm.script takes the place of command and pytest; keep one")
        if layered(self.container, benchmark.container):
            self._check_container(benchmark)
        if self.node_pairs(benchmark):
            self._check_node_pairs(benchmark)
        elif self.runs_on_each_node(benchmark):
            if (own.nodes or 1) > 1:
                raise ValueError("each_node runs a case on one node at a time; remove nodes")
            if self._options(benchmark).get("partition") != self.options().get("partition"):
                raise ValueError("each_node lists the nodes of the target's partition; set partition there")
        return None

    def _check_container(self, benchmark: Benchmark) -> None:
        nodes = "1" if self.runs_on_each_node(benchmark) else self._options(benchmark).get("nodes", "1")
        scripts = (benchmark.command, benchmark.setup, benchmark.before_each, benchmark.teardown)
        for is_so, what in (
            (benchmark.slurm.script, "a batch script starts its own steps"),
            (self.node_pairs(benchmark) or nodes not in ("1", "1-1"), "this job has several nodes"),
            (any(_SRUN.search(each or "") for each in scripts), "srun cannot be called in it"),
        ):
            if is_so:
                raise ValueError(
                    f"a container is one task on one node, and {what}; set container: false, and start the tasks "
                    "with `srun --container-image=IMAGE ...` or `srun apptainer exec IMAGE ...`"
                )

    def _check_node_pairs(self, benchmark: Benchmark) -> None:
        options = self._options(benchmark)
        # A target's `nodes` may be meant for its other benchmarks.
        beside = benchmark.slurm.options({} if benchmark.scheduling("each_pair") else self.options())
        if self.runs_on_each_node(benchmark):
            raise ValueError("each_node and each_pair are both set; set one to false, or make two benchmarks")
        if benchmark.best:
            raise ValueError(
                "each_pair compares node pairs at one load, and best would pick one for each; keep one"
            )
        if beside.get("nodes", "2") != "2":
            raise ValueError("each_pair runs a case on two nodes at a time; remove nodes")
        if "nodelist" in options:
            raise ValueError("each_pair names the nodes of each job; remove --nodelist, and use constraint")
        if options.get("partition") != self.options().get("partition"):
            raise ValueError("each_pair lists the nodes of the target's partition; set partition there")
        expected = self.expect.nodes if self.expect else None
        if self.node_pairs(benchmark) == "all" and expected and expected > MOST_NODES_FOR_ALL:
            raise ValueError(too_many_for_all(expected))

    def node_pairs(self, benchmark: Benchmark) -> bool | Literal["all"]:
        setting = self._setting(benchmark, "each_pair")
        return "all" if setting == "all" else bool(setting)

    def excluded_nodes(self, benchmark: Benchmark) -> list[str]:
        with contextlib.suppress(ValueError):  # Slurm will say what is wrong with it
            return node_names(self._options(benchmark).get("exclude") or "")
        return []

    def runs_on_each_node(self, benchmark: Benchmark) -> bool:
        return bool(self._setting(benchmark, "each_node"))

    def placement(self, benchmark: Benchmark, values: Mapping[str, str]) -> JobPlacement:
        options, script = self._options(benchmark), benchmark.slurm.script
        time = options.pop("time", None)
        in_turn = self.parallel is False and not benchmark.scheduling("parallel")
        at_once = 1 if benchmark.scheduling("parallel") is False else benchmark.scheduling("max_jobs")
        each_pair = bool(self.node_pairs(benchmark))
        max_jobs = self.max_jobs or (_DEFAULT_MAX_PAIR_JOBS if each_pair else _DEFAULT_MAX_JOBS)
        return JobPlacement(
            options=options,
            minutes=time_minutes(time) if time else None,
            # A script's own limit was written for it, where the limits of a case are mostly defaults.
            exact_time=bool(script and time and "time" not in benchmark.slurm.options(self.options())),
            gpus=None if sbatch.asks_for_gpus(options) else _gpus_needed(benchmark),
            each_node=self.runs_on_each_node(benchmark),
            pack=script is None and self._setting(benchmark, "pack") is not False,
            max_jobs=1 if in_turn else max(max_jobs, at_once or 0),
            at_once=at_once,
            script=script.text if script else None,
            chdir=script.chdir if script else None,
            each_pair=each_pair,
        )

    def script(self, step: Step) -> str | None:
        return JobPlacement.of(step).script

    def _options(self, benchmark: Benchmark) -> sbatch.Options:
        script = benchmark.slurm.script
        return benchmark.slurm.options(self.options(script.options if script else None))

    def _setting(self, benchmark: Benchmark, key: str) -> Any:
        own = benchmark.scheduling(key)
        return getattr(self, key) if own is None else own


def _gpus_needed(benchmark: Benchmark) -> int:
    wanted = benchmark.requires
    if wanted is None:
        return benchmark.gpus or 0
    described = bool(wanted.gpu_vendor or wanted.gpu_model or wanted.gpu_memory)
    return max(benchmark.gpus or 0, int(described) if wanted.gpus is None else wanted.gpus)
