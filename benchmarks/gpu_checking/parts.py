"""Runs the check's parts in turn, each within its own time."""

import os
import signal
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nightbench.agent.processes import Processes


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    command: tuple[str, ...]
    limit_s: float
    grace_s: float = 0


@dataclass(frozen=True)
class Ending:
    part: Part
    exit_code: int | None  # None when it ran out of time
    duration_s: float
    output: str
    errors: str


class PartRunner:
    """A part may also use the time that earlier ones left over, but never a later one's."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self._folder, self._environment = folder, environment
        self._processes = Processes()
        self._deadline = time.monotonic()

    def run(self, part: Part) -> Ending:
        began = time.monotonic()
        self._deadline += part.limit_s
        print(f"{part.title}, for at most {self._deadline - began:.0f} s", file=sys.stderr)
        out, err = (self._folder / f"{part.name}.{stream}.log" for stream in ("stdout", "stderr"))
        pid = self._processes.stage(
            part.command, "gpu_check/", str(self._folder), self._environment, str(out), str(err)
        )()
        try:
            exit_code = self._wait(pid, self._deadline)
        finally:
            if self._processes.exit_code(pid) is None:
                os.kill(pid, signal.SIGTERM)
                self._wait(pid, time.monotonic() + part.grace_s)
            # Every descendant, since the agent detaches itself and would go on using the card.
            self._processes.end("")
        ended = time.monotonic()
        self._deadline = max(self._deadline, ended)
        return Ending(
            part, exit_code, ended - began, *(log.read_text(errors="replace") for log in (out, err))
        )

    def _wait(self, pid: int, deadline: float) -> int | None:
        while (code := self._processes.exit_code(pid)) is None and time.monotonic() < deadline:
            self._processes.pause(deadline - time.monotonic())
        return code
