"""The keys of a Slurm target, and of a benchmark that runs on one."""

from typing import Literal

from nightbench.suite.section import Section
from nightbench.suite.targets import ReachedOverSsh


class SlurmKeys(Section):
    """What `Benchmark` has for Slurm."""


class SlurmTarget(ReachedOverSsh):
    backend: Literal["slurm"]
