"""Follows a round in a pod, which the cluster may take away at any moment, files and all."""

import contextlib
import os
import re
import time
from typing import Dict, Iterable

from .. import detached, secrets
from ..plan import Json
from ..state import RoundFolder, names_in
from ..text import read_end, read_text

# The container's first process leaves this file in the workdir when the kubelet tells it to stop.
TERMINATING = "terminating"
TAIL_BYTES = 32768
_OOM_COUNTERS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def look(folder: RoundFolder, request: Json) -> Json:
    """Like `detached.advance`, but also returns when the pod is told to stop."""
    until, marker = time.monotonic() + request["wait_s"], os.path.join(folder.workdir, TERMINATING)
    while not folder.is_finished() and not os.path.exists(marker) and time.monotonic() < until:
        time.sleep(0.1)
    return {
        "progress": detached.advance(folder, {}),
        "terminating": os.path.exists(marker),
        "oom_kills": _oom_kills(),
        "tails": _tails(folder),
    }


def _oom_kills() -> int:
    """Unless the whole container is killed, the cluster does not hear of these."""
    counts = (re.search(r"^oom_kill (\d+)", read_text(path) or "", re.MULTILINE) for path in _OOM_COUNTERS)
    return sum(int(count.group(1)) for count in counts if count)


def _tails(folder: RoundFolder) -> Dict[str, str]:
    """The ends of the running case's newest logs."""
    running = sorted(folder.claimed() - folder.done())
    if not running:
        return {}
    case = folder.path("cases", running[0])
    paths = {name: os.path.join(case, name) for name in names_in(case) if name.endswith(".log")}
    for name in names_in(folder.path("work")):
        if name.endswith("-service.log"):
            paths["service.log"] = folder.path("work", name)
    hidden = secrets.resolve(folder, "", ()).values()
    found = []
    for name, path in paths.items():
        with contextlib.suppress(OSError):
            found.append((os.path.getmtime(path), name, presentable_tail(read_end(path, TAIL_BYTES), hidden)))
    # Once the round has ended, the secrets to mask are forgotten.
    return {} if folder.is_finished() else {name: text for _, name, text in sorted(found)[-6:] if text}


def presentable_tail(tail: bytes, hidden: Iterable[str]) -> str:
    if len(tail) >= TAIL_BYTES:  # its first line is cut, perhaps inside a secret
        tail = re.sub(b"^[^\r\n]*", b"", tail)
    return secrets.masked(tail.decode("utf-8", "replace"), hidden)
