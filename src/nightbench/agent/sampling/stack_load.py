"""The part of the foreign load that is nightbench's own Airflow and Postgres, when they share the machine."""

import os
from typing import AbstractSet, Set

from ..stack_marks import SERVER_FOLDER
from .process_tree import Tree, process, read_bytes


class StackLoad:
    def __init__(self, folder: str) -> None:
        self._mark = os.fsencode("\0{}={}/".format(SERVER_FOLDER, folder))
        self._tree = Tree()
        self._seen: Set[int] = set()

    def cpu_s(self, foreign: AbstractSet[int]) -> float:
        """Since the last call."""
        new, self._seen = foreign - self._seen, set(foreign)
        members = self._tree.members
        parents = {}
        for pid in new:
            if self._mark in b"\0" + read_bytes("/proc/%d/environ" % pid, 1 << 18):
                members[pid] = None
            else:
                found = process(pid)
                parents[pid] = found.parent if found else 0
        # Postgres's workers write their titles over their environment.
        members.update({pid: None for pid, parent in parents.items() if parent in members})
        return self._tree.use().cpu_s
