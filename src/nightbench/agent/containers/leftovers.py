"""Removes the containers of an agent that is gone. Most end with their input, but not one that is stuck."""

import os
from typing import List, Mapping

from .. import keeping
from ..state import RoundFolder, names_in, read_json, write_json
from .runtimes import ask

_SUFFIX = ".container"
# What tells a client where its daemon or its storage is. Others may be secrets.
_VARIABLES = ("PATH", "HOME", "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH")
_PREFIXES = ("DOCKER_TLS", "XDG_", "CONTAINERS_", "CONTAINER_HOST", "CONTAINER_CONNECTION")


def note(folder: RoundFolder, runner: str, name: str, removal: List[str], env: Mapping[str, str]) -> None:
    """Before it is started."""
    if removal:
        kept = {key: value for key, value in env.items() if key in _VARIABLES or key.startswith(_PREFIXES)}
        write_json(folder.path("work", name + _SUFFIX), {"runner": runner, "removal": removal, "env": kept})


def forget(folder: RoundFolder, name: str) -> None:
    keeping.unlink(folder.path("work", name + _SUFFIX))


def remove(folder: RoundFolder, name: str) -> str:
    """Returns why it may still be there, or nothing."""
    noted = read_json(folder.path("work", name + _SUFFIX))
    is_gone, said = ask(noted["removal"], noted["env"]) if noted else (True, "")
    forget(folder, name)
    if is_gone or "no such container" in said.lower() or "already in progress" in said:
        return ""
    return "the container {} may be left, since it could not be removed: {}".format(name, said)


def remove_all(folder: RoundFolder, runner: str = "") -> List[str]:
    """Of one runner, or of all. Returns notes on those that may be left."""
    found = (os.path.splitext(each) for each in names_in(folder.path("work")))
    names = [name for name, suffix in found if suffix == _SUFFIX]
    if runner:
        names = [
            n for n in names if (read_json(folder.path("work", n + _SUFFIX)) or {}).get("runner") == runner
        ]
    return list(filter(None, (remove(folder, name) for name in names)))
