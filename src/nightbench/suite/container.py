"""The `container` of a target, a benchmark or a service."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ValidatorFunctionWrapHandler, WrapValidator

from nightbench.agent.containers.spec import ContainerSpec, is_path, mount_of
from nightbench.suite.section import Section
from nightbench.suite.values import Many, Text, switch

_OURS = "nightbench starts and ends the container itself"
_REFUSED_ARGS = {
    **dict.fromkeys(("-d", "--detach", "-t", "--tty", "--restart", "--name"), _OURS),
    **dict.fromkeys(("--container-name", "--container-image"), _OURS),
    "--entrypoint": "the image's entrypoint is not run, so call it in command",
    "--pull": "to follow a tag, pull it in the suite's setup",
    "--gpus": "the container gets the case's GPUs, which the benchmark's gpus chooses",
    "--container-mounts": "list them under mounts",
}


def _image(image: str) -> str:
    if not is_path(image) and not re.fullmatch(r"[\w$][^\s]*", image):
        raise ValueError(f'"{image}" is not an image; write one such as ubuntu:24.04 or ~/images/torch.sif')
    return image


def _mount(text: str) -> str:
    mount_of(text)
    return text


def _args(args: tuple[str, ...]) -> tuple[str, ...]:
    for place, each in enumerate(args):
        flag = each.partition("=")[0]
        if (flag.startswith("-") and " " in flag) or not (place or flag.startswith("-")):
            raise ValueError(f'"{each}" is not one option; write a list such as [--cap-add, IPC_LOCK]')
        if flag in _REFUSED_ARGS:
            raise ValueError(f"remove {flag}; {_REFUSED_ARGS[flag]}")
        if re.fullmatch("-i*[dt][dit]*|--(rm|interactive)=.*", each):
            raise ValueError(f"remove {each}; {_OURS}")
    return args


class Container(Section):
    """`${name}` in any of these takes a parameter, a variable, or a variable of the target's environment."""

    image: Annotated[Text, AfterValidator(_image)] | None = None
    """A name in a registry, or the path of a .sif file, a .sqsh file or an unpacked folder on the target."""
    runtime: Literal["docker", "podman", "apptainer", "pyxis"] | None = None
    """Default: the first found of docker, podman and apptainer; on Slurm, of pyxis, apptainer, podman and docker."""
    mounts: Many[Annotated[Text, AfterValidator(_mount)]] = ()
    """Further paths of the target, such as /data, /data:/inside or ~/models:/models:ro."""
    args: Annotated[Many[Text], AfterValidator(_args)] = ()
    """Further options of `docker run`, `podman run`, `apptainer exec` or `srun`."""


def _one_kind(given: Any, _handler: ValidatorFunctionWrapHandler) -> Container | Literal[False]:
    """A union would complain of each of its kinds."""
    if not isinstance(given, str):
        return Container.model_validate(given)
    if switch(given):
        raise ValueError("needs an image; write container: IMAGE, or false for none")
    return False if switch(given) is False else Container(image=_image(given))


ContainerSetting = Annotated[
    Container | Literal[False],
    WrapValidator(_one_kind, json_schema_input_type=str | Container | Literal[False]),
]


def layered(*settings: Container | Literal[False] | None) -> ContainerSpec | None:
    """Each adds to those before it. `false` takes their image away, and another runtime their args."""
    spec = ContainerSpec("")
    for each in settings:
        if each is False:
            spec = spec._replace(image="")
        elif each:
            same = each.runtime is None or spec.runtime in (None, each.runtime)
            spec = ContainerSpec(
                each.image or spec.image,
                each.runtime or spec.runtime,
                (*spec.mounts, *each.mounts),
                (*(spec.args if same else ()), *each.args),
            )
    return spec if spec.image else None
