"""The keys of a benchmark that runs on Kubernetes."""

from typing import Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from nightbench.suite import pod_template
from nightbench.suite.pod_template import Manifest
from nightbench.suite.section import Section, at_key
from nightbench.suite.values import Text


class PodKeys(Section):
    """What `Benchmark` has for Kubernetes."""

    image: Text | None = None
    """On Kubernetes, the image that the command runs in. It may hold `${name}`."""
    pod: Text | None = None
    """On Kubernetes, a file with a Pod's manifest, relative to the suite file."""
    set: dict[str, Text] = Field(default_factory=dict)
    """Fields of the pod, as JSON pointers, and their text, in which `${name}` takes a value."""
    measure: Literal["command", "ready"] = "command"
    """`ready` times the pod from its creation until it is Ready, and runs no command."""

    _template: str = PrivateAttr("")

    @model_validator(mode="after")
    def _read_template(self, info: ValidationInfo) -> Self:
        try:
            if self.pod and info.context:
                self._template = info.context["read"](self.pod)
                self.template()
        except ValueError as error:
            raise at_key("pod", str(error)) from None
        try:
            for pointer in self.set:
                pod_template.pointer_parts(pointer)
        except ValueError as error:
            raise at_key("set", str(error)) from None
        return self

    def template(self) -> Manifest:
        if self.pod:
            return pod_template.parse_template(self._template, self.pod)
        return {"spec": {"containers": [{"name": "benchmark"}]}}
