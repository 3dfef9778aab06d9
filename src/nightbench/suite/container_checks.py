"""What cannot work in a container, as far as the suite file shows it."""

import re
from collections.abc import Mapping

from nightbench.agent.containers.spec import ContainerSpec, mount_of, runtimes_for
from nightbench.suite.cases import Case
from nightbench.suite.model import Settings
from nightbench.suite.slurm import SlurmTarget
from nightbench.suite.values import suggestion


def check_containers(case: Case, settings: Settings) -> None:
    """Raises `ValueError`."""
    spec, service = case.spec, case.spec.service
    if not case.target_spec.runs_containers:
        if service and service.container:
            raise ValueError("a service runs in the pod's own container; remove its container")
        if spec.container and not (spec.image or spec.pod):
            raise ValueError('a pod takes its image from "image", and not from "container"; add that')
        return
    own, served = case.container, case.service_container
    if (spec.container and not own) or (service and service.container and not served):
        raise ValueError("container has no image; add one, here or on the target")
    values = {**settings.variables, **settings.env, **case.params, **spec.env}
    for each in filter(None, (own, served)):
        _check_names(each, case, settings, values)
        _check_runtime(each.replaced(lambda name: values.get(name, f"${{{name}}}")), case)
    if service and served:
        for name in set(served.names()) & case.params.keys() - set(service.per):
            raise ValueError(f'the service\'s container depends on "{name}"; add it to per')
    if own:
        _check_paths(own.replaced(lambda name: values.get(name, f"${{{name}}}")), case)


def _check_names(spec: ContainerSpec, case: Case, settings: Settings, values: Mapping[str, str]) -> None:
    secrets = [*case.spec.secrets.items(), *settings.secrets.items()]
    for name in spec.names():
        if any(name in (own, secret.env) for own, secret in secrets):
            raise ValueError(
                f'container would put the secret "{name}" on a command line; '
                "remove it, since secrets reach the container's environment anyway"
            )
        if name not in values and not name.isupper():  # those in capitals are the target's own
            hint = f"{suggestion(name, values)} (for plain text, write $${{{name}}})"
            raise ValueError(f'"${{{name}}}" in container is not a matrix key or variable; {hint}')


def _check_runtime(spec: ContainerSpec, case: Case) -> None:
    able = runtimes_for(spec.image)
    if spec.runtime and spec.runtime not in able:
        raise ValueError(f"{spec.runtime} cannot run {spec.image}; set runtime to {' or '.join(able)}")
    if spec.runtime == "pyxis" and not isinstance(case.target_spec, SlurmTarget):
        raise ValueError("pyxis is a part of Slurm; choose docker, podman or apptainer")
    for text in spec.mounts:
        mount_of(text)


def _check_paths(spec: ContainerSpec, case: Case) -> None:
    """The agent reads files from outside."""
    keys, shared = (
        case.spec,
        [each.source for each in map(mount_of, spec.mounts) if each.source == each.target],
    )
    read = [*(each.file or "" for each in keys.results), *keys.artifacts, getattr(keys.profile, "file", "")]
    read += keys.logs if not keys.service or case.service_container else ()
    for path in read:
        is_shared = any(each.startswith("$") or f"{path}/".startswith(f"{each}/") for each in shared)
        if re.match("[/~]", path) and not is_shared:
            raise ValueError(
                f'"{path}" cannot be read from outside the container; '
                "write it into the case's folder, or add its folder to mounts"
            )
    for path in (*keys.pytest.path, keys.pytest.python) if keys.pytest else ():
        if path.startswith("~"):
            raise ValueError(f'the container has a home of its own; mount "{path}", and write its whole path')
