"""Keeps a `local` target on one machine. On another, the agent would find no work and start it all again."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from nightbench.agent.reasons import Reason
from nightbench.errors import TargetError
from nightbench.run.record import Run


def refusal(run: Run, target: str) -> str | None:
    """Why this process must leave the target alone. The first step that asks makes its machine the target's."""
    # A later snapshot starts afresh, and may have another workdir.
    name = f"rounds/{target}/machine{f'-{run.info.snapshot}' if run.info.snapshot > 1 else ''}.txt"
    here = _place(run.suite.settings.targets[target].workdir)
    if not run.folder.exists(name):
        run.folder.create(name, here.encode(errors="replace"))
    first = run.folder.read(name)
    if first == here.encode(errors="replace"):
        return None
    return (
        f'the local target "{target}" needs every task and the triggerer on one machine, but this run began on '
        f"{first.decode()}, and a later step ran on {here}; make it an ssh target"
    )


def _place(workdir: str) -> str:
    # Host names repeat, and so do the machine ids of containers. The id itself is meant to stay private.
    machine_id = Path("/etc/machine-id").read_bytes() if os.access("/etc/machine-id", os.R_OK) else b""
    machine = hashlib.sha256(b"nightbench" + machine_id).hexdigest()[:6]
    folder = os.path.join(os.path.expanduser("~"), os.path.expanduser(os.path.expandvars(workdir)))
    return f"{os.uname().nodename} (machine {machine}, user {os.getuid()}, workdir {folder})"


@dataclass(frozen=True)
class Refusing:
    """Takes the place of the back end, so that each step treats the target as it does any lost host."""

    reason: str

    async def _refuse(self, *_arguments: object, **_keywords: object) -> NoReturn:
        raise TargetError(self.reason, Reason.OTHER_MACHINE, permanent=True)

    probe = check = advance = cancel = fetch = prune = _refuse

    def checks(self, needs: object) -> list[str]:
        return []

    async def close(self) -> None:
        return
