"""The CPU time and memory of the benchmark's own processes, and of the sampler's."""

import functools
import os
import time
from typing import Dict, NamedTuple, Optional, Set

_TICK_S = 1 / os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
# Between fork and exec, a process of an srun step still has slurmstepd's environment.
_UNDECIDED_S = 2.0
_MARKED_IN = ("/proc/%d/environ", "/proc/%d/cmdline")


class Process(NamedTuple):
    parent: int
    started: int
    ticks: int
    reaped_ticks: int
    pages: int
    is_zombie: bool


class Use(NamedTuple):
    cpu_s: float
    memory_bytes: int


def read_bytes(path: str, limit: int = 4096) -> bytes:
    """Nothing when the file is gone. This is the sampler's inner loop, hence no file object."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, limit)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


@functools.lru_cache(maxsize=None)
def _kept_open(path: str) -> int:
    return os.open(path, os.O_RDONLY)


def read_system(name: str) -> bytes:
    """The start of one of /proc's own files, which stay open because they are read at every sample."""
    try:
        return os.pread(_kept_open("/proc/" + name), 256, 0)
    except OSError:
        return b""


def process(pid: int) -> Optional[Process]:
    fields = read_bytes("/proc/%d/stat" % pid).rpartition(b")")[2].split(None, 22)
    if len(fields) < 22:
        return None
    own, reaped = int(fields[11]) + int(fields[12]), int(fields[13]) + int(fields[14])
    return Process(int(fields[1]), int(fields[19]), own, reaped, int(fields[21]), fields[0] == b"Z")


class Tree:
    """A set of processes whose CPU time is counted once, also when they end between two samples."""

    def __init__(self) -> None:
        self.members: Dict[int, Optional[Process]] = {}
        self._owed_ticks = 0

    def use(self) -> Use:
        """CPU time since the last call, and memory now."""
        before = self.members
        now: Dict[int, Optional[Process]] = {}
        ticks = reaped = pages = 0
        for pid, old in before.items():
            new = process(pid)
            if new is not None and (old is None or old.started == new.started):
                now[pid] = new
                ticks += new.ticks - (old.ticks if old else 0)
                reaped += new.reaped_ticks - (old.reaped_ticks if old else 0)
                pages += new.pages
        self.members = now
        # A parent inherits the whole time of a child it reaps, and most of that was counted already.
        # It may show one sample late, or never if the parent ignores its children.
        counted = sum(
            old.ticks + old.reaped_ticks
            for pid, old in before.items()
            if old and pid not in now and self._has_heir(old, before)
        )
        reaped = max(0, reaped - self._owed_ticks)
        self._owed_ticks = max(0, counted - reaped)
        return Use((ticks + max(0, reaped - counted)) * _TICK_S, pages * _PAGE_BYTES)

    def _has_heir(self, ended: Optional[Process], before: Dict[int, Optional[Process]]) -> bool:
        for _ in before:
            if ended is None or ended.parent in self.members:
                break
            ended = before.get(ended.parent)
        return ended is not None


class Census:
    """Sorts each new process, once, into the benchmark's, the sampler's or everyone else's."""

    def __init__(self, owner_pid: Optional[int], scope: Optional[str]) -> None:
        self.own, self.sampler = Tree(), Tree()
        self.sampler.members[os.getpid()] = None
        if owner_pid is not None:
            self.own.members[owner_pid] = None
        self._mark = b"\0NIGHTBENCH_SCOPE=" + os.fsencode(scope) if scope else None
        self._others: Set[int] = set()
        self._undecided: Dict[int, float] = {}
        self._newest_pid = b""

    @property
    def others(self) -> Set[int]:
        return self._others

    def refresh(self) -> None:
        newest_pid = read_system("loadavg").rpartition(b" ")[2]
        now = time.monotonic()
        waiting = set(self._undecided)
        # Sandboxes such as gVisor always report 0.
        if newest_pid != self._newest_pid or newest_pid.strip() in (b"", b"0"):
            alive = set(map(int, filter(str.isdigit, os.listdir("/proc"))))
            self._others &= alive
            new = alive.difference(self._others, self.own.members, self.sampler.members)
            if self._mark and self._newest_pid:
                self._undecided.update(dict.fromkeys(new, now + _UNDECIDED_S))
            self._newest_pid = newest_pid
            waiting |= new
        self._others -= waiting
        for pid in sorted(waiting):
            self._place(pid)
        self._undecided = {
            pid: until for pid, until in self._undecided.items() if until > now and pid in self._others
        }

    def _place(self, pid: int) -> Optional[Tree]:
        for known in (self.sampler, self.own):
            if pid in known.members:
                return known
        if pid in self._others:
            return None
        self._others.add(pid)
        found = process(pid)
        tree = self._place(found.parent) if found and found.parent else None
        if tree is None and self._mark and self._is_marked(pid, self._mark):
            tree = self.own
        if tree is not None:
            self._others.remove(pid)
            tree.members[pid] = None
        return tree

    @staticmethod
    def _is_marked(pid: int, mark: bytes) -> bool:
        """A container's first process has the mark as an argument, since it may be another user's."""
        return any(mark in b"\0" + read_bytes(path % pid, 1 << 18) for path in _MARKED_IN)
