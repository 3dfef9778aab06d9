"""A round on a plain host: one runner in the background, started again if it dies."""

import contextlib
import os
import time
from typing import Iterator, Optional

from . import keeping, secrets
from .launch import agent_command, detach
from .locks import try_lock
from .plan import Json
from .progress import progress
from .reasons import Reason
from .state import RoundFolder, Unmeasured, cancelled, disk_full, names_in
from .text import last_lines

_MAX_IDLE_STARTS = 3
_CANCEL_PATIENCE_S = 75.0


@contextlib.contextmanager
def _sole(folder: RoundFolder) -> Iterator[Optional[int]]:
    """The lock that a live runner holds, or None if one does."""
    descriptor = os.open(folder.path("runner.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor if try_lock(descriptor) else None
    finally:
        os.close(descriptor)


def advance(folder: RoundFolder, request: Json) -> Json:
    until = time.monotonic() + request.get("wait_s", 0)
    while not folder.is_finished():
        with _sole(folder) as lock:
            if lock is not None and not folder.is_finished():
                _start(folder, lock)
        if time.monotonic() >= until:
            break
        time.sleep(0.1)
    return progress(folder)


def cancel(folder: RoundFolder, _request: Json) -> Json:
    until = time.monotonic() + _CANCEL_PATIENCE_S
    while not folder.is_finished():
        with _sole(folder) as lock:
            if lock is not None or time.monotonic() > until:
                _recover(folder)
                wind_up(folder, cancelled())
        time.sleep(0.05)
    return {}


def _start(folder: RoundFolder, lock: int) -> None:
    starts = len(names_in(folder.path("runners")))
    if starts:
        _recover(folder)
    if folder.is_cancelled():
        wind_up(folder, cancelled())
    elif starts and len(folder.done()) == folder.limits()["total"] > 0:
        wind_up(folder, None)
    elif starts - len(folder.done()) >= _MAX_IDLE_STARTS and folder.met_full_disk(starts):
        wind_up(folder, disk_full())
    elif starts - len(folder.done()) >= _MAX_IDLE_STARTS:
        reason = "the agent keeps dying on the target: " + (
            last_lines(folder.path("logs", "agent.log")) or "killed"
        )
        wind_up(folder, Unmeasured(Reason.AGENT_DIED, reason))
    else:
        folder.require_room()
        os.mkdir(folder.path("runners", starts + 1))
        detach(
            agent_command("detached.run", folder.root, starts + 1), folder.path("logs", "agent.log"), [lock]
        )


def _recover(folder: RoundFolder) -> None:
    """A case that was running when its agent died is broken, never run again."""
    from .containers import leftovers  # which every other request would pay for

    left = leftovers.end_all(folder)
    keeping.remove(folder.path("work"))
    os.makedirs(folder.path("work"), exist_ok=True)
    said = last_lines(folder.path("logs", "agent.log"), 1)
    reason = "the agent died while this case ran: " + (said or "it was killed, or the host restarted")
    reason = "; ".join([reason, *left])
    for number in folder.claimed() - folder.done():
        was_full = folder.met_full_disk(len(names_in(folder.path("runners"))))
        folder.abandon(number, disk_full() if was_full else Unmeasured(Reason.AGENT_DIED, reason))


def wind_up(folder: RoundFolder, why: Optional[Unmeasured]) -> None:
    for name in ("work", "files", "sources"):
        keeping.remove(folder.path(name))
    secrets.seal(folder)
    folder.finish(why)


def run(root: str, name: str) -> None:
    from .runner import Runner

    folder = RoundFolder(root)
    with folder.noting_full_disk(name):
        why = Runner(folder, name).run()
    if why is None or why.code != Reason.TERMINATED:
        wind_up(folder, why)
