"""The keys of a Kubernetes target."""

import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import AfterValidator, Field

from nightbench.agent.plan import Step
from nightbench.suite import pod_template
from nightbench.suite.benchmark import Benchmark
from nightbench.suite.pod_keys import PodKeys
from nightbench.suite.pod_template import Manifest
from nightbench.suite.targets import Target
from nightbench.suite.values import Bytes, PositiveSeconds, Text

COLD_READY = "cold_scheduled_to_ready"
# With `measure: ready` the pod runs as its template says, and nothing is run inside it.
_NEED_A_COMMAND = (
    *("command", "pytest", "files", "setup", "before_each", "teardown", "service", "results", "logs"),
    *("artifacts", "requires", "window", "work", "skip_exit_code", "wait_for_idle", "profile"),
)


def _namespace(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise ValueError(f'"{name}" cannot name a namespace; use up to 63 small letters, digits and -')
    return name


def _mount_path(path: str) -> str:
    if not re.fullmatch(r"(/[\w-][\w.-]*)+", path):
        raise ValueError(f'"{path}" cannot be mounted in a pod; write a plain path such as /nightbench')
    return path


class PodPlacement(NamedTuple):
    measure: Literal["command", "ready"]
    pod: Manifest

    @staticmethod
    def of(step: Step) -> "PodPlacement":
        return PodPlacement(**step.placement)


class KubernetesTarget(Target):
    follows_matrix: ClassVar[frozenset[str]] = frozenset({"image", "gpus"})
    own_keys: ClassVar[frozenset[str]] = frozenset(PodKeys.model_fields)
    caller_measures: ClassVar[bool] = True
    keeps_rounds: ClassVar[bool] = False
    runs_containers: ClassVar[bool] = False

    backend: Literal["kubernetes"]
    namespace: Annotated[str, AfterValidator(_namespace)]
    connection: Text | None = None
    """An Airflow connection of the type kubernetes. Default: the usual kubeconfig."""
    image: Text | None = None
    """For benchmarks that name no image of their own."""
    gpus: int | None = Field(None, ge=0)
    """GPUs for each pod whose benchmark and template ask for none."""
    gpu_resource: Text = "nvidia.com/gpu"
    """The resource that `gpus` asks for."""
    start_timeout: PositiveSeconds = 1800
    """How long a scheduled pod may take to start the container for a command, image pull included."""
    max_result_size: Annotated[Bytes, Field(ge=100_000)] = 20_000_000
    """The most that one pod's files may take, compressed, while they wait in the cluster."""
    workdir: Annotated[str, AfterValidator(_mount_path)] = "/nightbench"
    """Where an emptyDir for the agent's files is mounted."""

    def objection(self, benchmark: Benchmark, values: Mapping[str, str]) -> str | None:
        if self.container:
            raise ValueError(
                'a pod takes its image from "image"; write that in place of the target\'s container'
            )
        if benchmark.measure == "ready":
            _check_timed(benchmark)
        else:
            super().objection(benchmark, values)
        return pod_template.request_over_limit(self._pod(benchmark, values))

    def ignored(self) -> dict[str, str]:
        return {"lock": "keep other pods away with requests, taints or affinity"} if self.lock else {}

    def placement(self, benchmark: Benchmark, values: Mapping[str, str]) -> PodPlacement:
        return PodPlacement(benchmark.measure, self._pod(benchmark, values))

    def _pod(self, benchmark: Benchmark, values: Mapping[str, str]) -> Manifest:
        pod = benchmark.template()
        for pointer, text in benchmark.set.items():
            pod_template.put(pod, pointer, pod_template.interpolated(text, values))
        pod_template.check_shape(pod, "the pod that set makes")
        main = pod_template.main_container(pod)
        if image := benchmark.image or (None if main.get("image") else self.image):
            main["image"] = pod_template.interpolated(image, values)
        if not main.get("image"):
            raise ValueError('"image" is missing; add it, or a pod template that has one')
        own = main.get("resources", {})
        asks_itself = any(self.gpu_resource in own.get(key, ()) for key in ("requests", "limits"))
        gpus = benchmark.gpus if benchmark.gpus is not None or asks_itself else self.gpus
        for key in ("requests", "limits") if gpus or (gpus == 0 and asks_itself) else ():
            main.setdefault("resources", {}).setdefault(key, {})[self.gpu_resource] = str(gpus)
        return pod


def _check_timed(benchmark: Benchmark) -> None:
    for key in _NEED_A_COMMAND:
        if getattr(benchmark, key):
            raise ValueError(f'measure: ready runs the pod as its template says; remove "{key}"')
    for name, secret in benchmark.secrets.items():
        if secret.file:
            raise ValueError(f'with measure: ready the secret "{name}" cannot be a file; use variable or env')
