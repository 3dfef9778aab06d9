"""Starts commands, and ends everything that they started.

Each process belongs to a scope such as ROUND/RUNNER/case/repeat/. The agent adopts orphans, so a daemon stays its
descendant, and the scope is in the environment, so another agent can find what a killed one left.
"""

import contextlib
import os
import select
import signal
import subprocess
import time
from typing import Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from .text import encoded

SCOPE_VARIABLE = "NIGHTBENCH_SCOPE"
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_S = 5.0
# A process inside a hung driver outlives SIGKILL, and must not hold up the night.
_GIVE_UP_S = 15.0


class _Process(NamedTuple):
    parent: int
    session: int
    started: int


def _table() -> Dict[int, _Process]:
    found = {}
    for name in os.listdir("/proc"):
        if name.isdigit():
            with contextlib.suppress(OSError, IndexError), open("/proc/" + name + "/stat", "rb", 0) as file:
                fields = file.read().rpartition(b")")[2].split()
                if fields[0] != b"Z" or int(fields[17]) > 1:
                    found[int(name)] = _Process(int(fields[1]), int(fields[3]), int(fields[19]))
    return found


def _tag(pid: int) -> Optional[str]:
    prefix = SCOPE_VARIABLE.encode("ascii") + b"="
    with contextlib.suppress(OSError), open("/proc/{}/environ".format(pid), "rb") as file:
        for entry in file.read().split(b"\0"):
            if entry.startswith(prefix):
                return entry[len(prefix) :].decode("ascii", "replace")
    return None


def end_found(
    find: Callable[[], List[int]], pause: Callable[[float], None], kill: Callable[[int, int], None] = os.kill
) -> None:
    began = time.monotonic()
    asked: Set[int] = set()
    while True:
        pids, waited = find(), time.monotonic() - began
        if not pids or waited > _GIVE_UP_S:
            return
        for pid in pids:
            with contextlib.suppress(OSError):
                if waited > _GRACE_S:
                    kill(pid, signal.SIGKILL)
                elif pid not in asked:
                    kill(pid, signal.SIGTERM)
                    kill(pid, signal.SIGCONT)
        asked.update(pids)
        pause(0.02)


def end_strays(scope: str) -> None:
    """Ends what an agent that is gone left running."""
    known: Dict[int, int] = {}

    def find() -> List[int]:
        table = _table()
        ours = {
            pid
            for pid in table
            if known.get(pid) == table[pid].started or (_tag(pid) or "").startswith(scope)
        }
        while True:
            related = {
                pid for pid, each in table.items() if each.parent in ours or each.session in ours
            } - ours
            if not related:
                break
            ours |= related
        known.update({pid: table[pid].started for pid in ours})
        return sorted(ours - {os.getpid()})

    end_found(find, time.sleep)


class ProcessControl:
    """Where commands run: on the host, or in a container."""

    def stage(
        self, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], out: str, err: str
    ) -> Callable[[], int]:
        """Returns what starts it and gives its pid. Only that is timed."""
        raise NotImplementedError

    def exit_code(self, pid: int) -> Optional[int]:
        """Negative for a signal, and None while it runs."""
        raise NotImplementedError

    def is_open(self, pid: int) -> bool:
        """Whether the scope that it was started in has not been ended, so that its children may live."""
        raise NotImplementedError

    def pause(self, seconds: float) -> None:
        """Returns early when a command exits or a signal arrives."""
        raise NotImplementedError

    def keep(self, scope: str) -> None:
        """What runs now and cannot be placed belongs to this scope, so that ending an inner one spares it."""
        raise NotImplementedError

    def any_in(self, scope: str) -> bool:
        """Whether anything of this scope still runs."""
        raise NotImplementedError

    def end(self, scope: str) -> None:
        raise NotImplementedError


class Processes(ProcessControl):
    """The host's. There is one in an agent, since it reaps every child."""

    def __init__(self) -> None:
        self._exits: Dict[int, Optional[int]] = {}
        self._scopes: Dict[int, str] = {}  # by pid or session
        self._has_children = False
        self._witness: Optional[int] = None
        self._adopts = False
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            self._adopts = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
        # A child's exit wakes `pause` at once, so wall times have no polling error.
        self._wake, wake = os.pipe()
        for descriptor in (self._wake, wake):
            os.set_blocking(descriptor, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake)

    def stage(
        self, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], out: str, err: str
    ) -> Callable[[], int]:
        def start() -> int:
            with open(out, "ab", 0) as stdout, open(err, "ab", 0) as stderr:
                return self._start(
                    argv, scope, cwd, env, (subprocess.DEVNULL, stdout.fileno(), stderr.fileno())
                )

        return start

    def start_piped(
        self, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], err: str
    ) -> Tuple[int, int, int]:
        """Its pid, and our ends of its input, which never blocks, and of its output."""
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        os.set_blocking(our_input, False)
        with open(its_input, "rb"), open(its_output, "wb"), open(err, "ab", 0) as stderr:
            pid = self._start(argv, scope, cwd, env, (its_input, its_output, stderr.fileno()))
        return pid, our_input, our_output

    def _start(
        self, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], streams: Tuple[int, int, int]
    ) -> int:
        child = subprocess.Popen(
            [encoded(part) for part in argv],
            cwd=cwd,
            env={encoded(name): encoded(value) for name, value in {**env, SCOPE_VARIABLE: scope}.items()},
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            start_new_session=True,
        )
        child.returncode = 0  # or subprocess would reap it behind our back
        self._exits[child.pid] = None
        self._scopes[child.pid] = scope
        return child.pid

    def exit_code(self, pid: int) -> Optional[int]:
        self._reap()
        return self._exits[pid]

    def is_open(self, pid: int) -> bool:
        return pid in self._scopes

    def pause(self, seconds: float, pipes: Sequence[int] = ()) -> None:
        """It also returns when one of `pipes` can be read."""
        if self._wake in select.select([self._wake, *pipes], [], [], max(0.0, seconds))[0]:
            os.read(self._wake, 4096)

    def keep(self, scope: str) -> None:
        self._scopes.update(self._descendants(scope))

    def any_in(self, scope: str) -> bool:
        """Cheap while the process found last time lives."""
        if self._witness is None or not os.path.exists("/proc/{}".format(self._witness)):
            self._witness = min(self._members(scope), default=None)
        return self._witness is not None

    def end(self, scope: str) -> None:
        end_found(lambda: self._members(scope), self.pause)
        if not self._adopts:
            end_strays(scope)
        self._scopes = {pid: own for pid, own in self._scopes.items() if not own.startswith(scope)}

    def _members(self, scope: str) -> List[int]:
        return [pid for pid, own in self._descendants(scope).items() if own.startswith(scope)]

    def _reap(self) -> None:
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                self._has_children = False
                return
            self._has_children = True
            if not pid:
                return
            if pid in self._exits:
                self._exits[pid] = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _descendants(self, otherwise: str) -> Dict[int, str]:
        self._reap()
        if not self._has_children:
            return {}
        table = _table()
        found: Dict[int, str] = {}
        parents = {os.getpid(): otherwise}
        while parents:
            parents = {
                pid: self._scopes.get(pid)
                or self._scopes.get(each.session)
                or _tag(pid)
                or parents[each.parent]
                for pid, each in table.items()
                if each.parent in parents
            }
            found.update(parents)
        return found
