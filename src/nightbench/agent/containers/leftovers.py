"""Ends what an agent that is gone left. Its containers end with their input, unless they are stuck."""

import os
import time
from typing import List, Mapping, Optional

from .. import keeping
from ..plan import Json
from ..processes import end_strays
from ..sampling.process_tree import process
from ..state import RoundFolder, names_in, read_json, write_json
from .runtimes import ask

_SUFFIX = ".container"
_PATIENCE_S = 15.0
# What tells a client where its daemon or its storage is. Others may be secrets.
_VARIABLES = ("PATH", "HOME", "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH")
_PREFIXES = ("DOCKER_TLS", "XDG_", "CONTAINERS_", "CONTAINER_HOST", "CONTAINER_CONNECTION")


def note(
    folder: RoundFolder, runner: str, name: str, client: int, removal: List[str], env: Mapping[str, str]
) -> None:
    """`client` is the process that runs it."""
    kept = {key: value for key, value in env.items() if key in _VARIABLES or key.startswith(_PREFIXES)}
    noted = {"runner": runner, "client": client, "since": _since(client), "removal": removal, "env": kept}
    write_json(folder.path("work", name + _SUFFIX), noted)


def forget(folder: RoundFolder, name: str) -> None:
    keeping.unlink(folder.path("work", name + _SUFFIX))


def remove(folder: RoundFolder, name: str) -> str:
    """Returns why it may still be there, or nothing."""
    noted = _noted(folder, name)
    is_gone, said = ask(noted["removal"], noted["env"]) if noted.get("removal") else (True, "")
    forget(folder, name)
    if is_gone or "no such container" in said.lower() or "already in progress" in said:
        return ""
    return "the container {} may be left, since it could not be removed: {}".format(name, said)


def end_all(folder: RoundFolder, runner: str = "") -> List[str]:
    """The processes and containers of one runner, or of all. Returns notes on those that may be left."""
    files = map(os.path.splitext, names_in(folder.path("work")))
    found = {name: _noted(folder, name) for name, suffix in files if suffix == _SUFFIX}
    found = {name: each for name, each in found.items() if each and runner in ("", each["runner"])}
    # A runtime that is interrupted while it tidies up leaves its unpacked image behind.
    until = time.monotonic() + _PATIENCE_S
    while time.monotonic() < until and any(map(_is_running, found.values())):
        time.sleep(0.1)
    end_strays(folder.scope + (runner and runner + "/"))
    return list(filter(None, (remove(folder, name) for name in found)))


def _noted(folder: RoundFolder, name: str) -> Json:
    return read_json(folder.path("work", name + _SUFFIX)) or {}


def _since(pid: int) -> Optional[int]:
    found = process(pid)
    return found.started if found and not found.is_zombie else None


def _is_running(noted: Json) -> bool:
    return noted["since"] is not None and _since(noted["client"]) == noted["since"]
