"""A pod's manifest: read from a template, with a case's values put into its fields."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import yaml

from nightbench.agent.containers.spec import PLACEHOLDER
from nightbench.errors import SuiteError
from nightbench.suite.document import Document
from nightbench.suite.values import UNIT_SCALES, quantity, suggestion

Manifest = dict[str, Any]

_SCALES = {unit: scale for unit, scale in UNIT_SCALES.items() if unit != "K" and not unit.endswith("B")}
_SCALES |= {"u": Decimal("1e-6"), "n": Decimal("1e-9"), "E": Decimal(1000**6), "Ei": Decimal(1024**6)}
# The API refuses text in a field that holds a number or a switch, and the other way round.
_MAPS_OF_TEXT = ("annotations", "labels", "matchLabels", "nodeSelector", "volumeAttributes", "options")
_MAPS_OF_QUANTITIES = ("requests", "limits", "overhead")
_WHOLE_NUMBER = re.compile(
    r"\w+(Seconds|Threshold|Port)|port|runAs(User|Group)|fsGroup|supplementalGroups|priority|weight"
    r"|maxSkew|minDomains|mode|defaultMode|partition|lun"
)
_SWITCH = re.compile(
    r"readOnly(RootFilesystem)?|privileged|optional|host(Network|PID|IPC|Users)|runAsNonRoot|stdin(Once)?|tty"
    r"|allowPrivilegeEscalation|automountServiceAccountToken|shareProcessNamespace|enableServiceLinks"
    r"|setHostnameAsFQDN"
)


def parse_template(text: str, name: str) -> Manifest:
    """A copy of its own for each caller. Raises `ValueError`."""
    return dict(json.loads(_as_json(text, name)))


@lru_cache(maxsize=32)
def _as_json(text: str, name: str) -> str:
    try:
        Document(text, name)  # for its errors, which name the line, and its limit on aliases
        pod = next(yaml.safe_load_all(text), None)
    except (SuiteError, yaml.YAMLError) as error:
        raise ValueError(str(error)) from None
    if not isinstance(pod, dict) or pod.get("kind", "Pod") != "Pod":
        raise ValueError(f"{name} is not a Pod; give it kind: Pod, metadata and spec, as for kubectl")
    check_shape(pod, name)
    return json.dumps(pod, default=str)


def check_shape(pod: Manifest, name: str) -> None:
    """The parts that nightbench itself reads or adds to. The cluster checks the rest."""
    spec = _part(pod, "spec", dict, name)
    metadata = _part(pod, "metadata", dict, name)
    for key in ("labels", "annotations"):
        _part(metadata, key, dict, name)
    if not _part(spec, "containers", list, name):
        raise ValueError(f"{name} has no spec.containers; add one with a name and an image")
    _part(spec, "activeDeadlineSeconds", int, name)
    _part(spec, "volumes", list, name)
    for container in (*spec["containers"], *_part(spec, "initContainers", list, name)):
        if not isinstance(container, dict) or not isinstance(container.get("name"), str):
            raise ValueError(f"{name} has a container without a name; give each one")
        for key in ("env", "volumeMounts"):
            _part(container, key, list, name)
    for _, resources in _resources(pod, name):
        for key in ("requests", "limits"):
            _part(resources, key, dict, name)


def _part(parent: Manifest, key: str, kind: type, name: str) -> Any:
    """A key with nothing after it is dropped."""
    if parent.get(key) is None:
        parent.pop(key, None)
        return kind()
    if not isinstance(parent[key], kind):
        wanted = {dict: "keys and values", list: "a list", int: "a whole number"}[kind]
        raise ValueError(f'in {name}, "{key}" must be {wanted}; correct it')
    return parent[key]


def all_containers(pod: Manifest) -> list[Manifest]:
    return [*pod["spec"]["containers"], *pod["spec"].get("initContainers", ())]


def main_container(pod: Manifest) -> Manifest:
    """The one that kubectl would choose."""
    containers: list[Manifest] = pod["spec"]["containers"]
    named = pod.get("metadata", {}).get("annotations", {}).get("kubectl.kubernetes.io/default-container")
    return next((each for each in containers if each["name"] == named), containers[0])


def interpolated(text: str, values: Mapping[str, str]) -> str:
    """`${name}` takes a value, and `$${name}` stays as `${name}`."""

    def value(match: re.Match[str]) -> str:
        if match[1]:
            return match[0][1:]
        if match[2] not in values:
            hint = f"{suggestion(match[2], values)} (for plain text, write ${match[0]})"
            raise ValueError(f'"{match[0]}" is not a matrix key or variable; {hint}')
        return values[match[2]]

    return PLACEHOLDER.sub(value, text)


def pointer_parts(pointer: str) -> list[str]:
    if not re.fullmatch(r"/(metadata|spec)(/([^/~]|~[01])+)+", pointer):
        raise ValueError(
            f'"{pointer}" is not a JSON pointer into a pod; write one such as /spec/containers/0/image, '
            "with ~1 for a / inside a key"
        )
    return [part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:]]


def put(pod: Manifest, pointer: str, text: str) -> None:
    """Sets one scalar, making the mappings above it. An index one past a list's end, or `-`, appends."""
    parts = pointer_parts(pointer)
    parent: Any = pod
    try:
        for part, inner in itertools.pairwise(parts):
            key = _slot(parent, part)
            if parent[key] is None:
                is_list = (inner.isdecimal() or inner == "-") and part not in _MAPS_OF_TEXT
                parent[key] = [] if is_list else {}
            parent = parent[key]
        key = _slot(parent, parts[-1])
        parent[key] = _typed(text, parts, parent[key])
    except ValueError as error:
        raise ValueError(f"set {pointer}: {error}") from None


def _slot(parent: Any, part: str) -> str | int:
    if isinstance(parent, dict):
        if len(parent) and part not in parent and any(str(key).startswith(f"{part}/") for key in parent):
            raise ValueError(f'"{part}" is only the start of a key; write ~1 for a / inside a key')
        parent.setdefault(part, None)
        return part
    if not isinstance(parent, list):
        raise ValueError(f'"{part}" lies under a single value; correct the pointer')
    index = len(parent) if part == "-" else int(part) if part.isdecimal() else -1
    if not 0 <= index <= len(parent):
        raise ValueError(f'"{part}" is no place in a list of {len(parent)}; count from 0, or append with -')
    parent += [None] * (index == len(parent))
    return index


def _typed(text: str, parts: list[str], present: Any) -> str | int | bool:
    if isinstance(present, dict | list):
        raise ValueError("this is not a single value; point at one of the fields inside it")
    textual = (*_MAPS_OF_TEXT, *_MAPS_OF_QUANTITIES)
    if len(parts) > 2 and parts[-3] in textual:
        raise ValueError(f"{parts[-3]} hold single values; write ~1 for a / inside a key")
    field = parts[-2] if parts[-1].isdecimal() or parts[-1] == "-" else parts[-1]
    if parts[-2] in textual:
        return text
    if _SWITCH.fullmatch(field):
        if text.lower() not in ("true", "false"):
            raise ValueError(f'found "{text}", but the field is true or false')
        return text.lower() == "true"
    if _WHOLE_NUMBER.fullmatch(field) and re.fullmatch(r"-?[0-9]+", text):
        return int(text, 8 if field.lower().endswith("mode") and re.fullmatch("0[0-7]+", text) else 10)
    if _WHOLE_NUMBER.fullmatch(field) and field != "port":  # a port may also be a name
        raise ValueError(f'found "{text}", but the field is a whole number')
    return text


def _resources(pod: Manifest, name: str) -> Iterator[tuple[str, Manifest]]:
    yield "the pod", _part(pod["spec"], "resources", dict, name)
    for container in all_containers(pod):
        yield f'the container "{container["name"]}"', _part(container, "resources", dict, name)


def request_over_limit(pod: Manifest) -> str | None:
    for owner, resources in _resources(pod, "the pod"):
        requests, limits = resources.get("requests", {}), resources.get("limits", {})
        most = {name: _amount(given, name) for name, given in limits.items()}
        for name, given in requests.items():
            if _amount(given, name) > most.get(name, Decimal("Infinity")):
                return f"{owner} requests {given} of {name}, over its limit of {limits[name]}"
    return None


def _amount(given: object, resource: str) -> Decimal:
    try:
        number, unit = quantity(str(given))
        return number * _SCALES[unit]
    except (ValueError, KeyError):
        raise ValueError(
            f'"{given}" is not a quantity of {resource}; write one such as 2, 250m, 512Mi or 4G'
        ) from None
