"""The keys of a Kubernetes target, and of a benchmark that runs on one."""

from typing import Literal

from nightbench.suite.section import Section
from nightbench.suite.targets import Target


class PodKeys(Section):
    """What `Benchmark` has for Kubernetes."""


class KubernetesTarget(Target):
    backend: Literal["kubernetes"]
