"""Linux's process table. Start times are in clock ticks since boot, which setting the clock cannot move."""

import contextlib
import os
import signal
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Process:
    pid: int
    start_ticks: int
    name: str = field(compare=False)
    parent: int = field(compare=False)
    session: int = field(compare=False)

    def is_alive(self) -> bool:
        return process(self.pid) == self

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)


def process(pid: int) -> Process | None:
    """None if it has ended, whether or not its parent has noticed."""
    try:
        stat = Path(f"/proc/{pid}/stat").read_text(errors="replace")
    except OSError:
        return None
    name, _, rest = stat.partition("(")[2].rpartition(")")
    fields = rest.split()
    # A main thread shows as a zombie while the others still hold the process's ports.
    if not fields or (fields[0] in "ZX" and int(fields[17]) <= 1):
        return None
    return Process(pid, start_ticks=int(fields[19]), name=name, parent=int(fields[1]), session=int(fields[3]))


def all_processes() -> list[Process]:
    return [found for entry in os.listdir("/proc") if entry.isdigit() and (found := process(int(entry)))]


def own_children(pid: int | None, name: str) -> list[Process]:
    """The line of descendants whose names start with `name`: a server's workers, but not what they ran."""
    candidates = [found for found in all_processes() if found.name.startswith(name)]
    family: list[Process] = []
    parents = {pid}
    while generation := [found for found in candidates if found.parent in parents]:
        family += generation
        parents = {found.pid for found in generation}
    return family


def environment_of(pid: int) -> dict[str, str]:
    """As it was started. Empty if that cannot be read."""
    try:
        entries = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
    except OSError:
        return {}
    return {name: value for name, _, value in (entry.partition("=") for entry in entries) if name}


def has_variable(pid: int, name: str, value: str) -> bool:
    return environment_of(pid).get(name) == value


def works_in(pid: int, folder: Path) -> bool:
    try:
        return os.path.samefile(f"/proc/{pid}/cwd", folder)
    except OSError:
        return False


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
