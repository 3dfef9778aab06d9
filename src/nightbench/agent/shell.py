"""Runs a user's shell text, within a time limit and under watch."""

import contextlib
import os
import re
import signal
import time
from functools import partial
from typing import Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from .keeping import unlink
from .logs import Logs
from .processes import ProcessControl
from .reasons import Reason
from .state import Unmeasured
from .text import last_lines

# Raises to end the command, and returns True when it has more to do at once.
Watch = Callable[[], bool]

TICK_S = 0.05
# A hook may download a model or drop caches, so a short timeout for the repeats does not bind it.
HOOK_LIMIT_S = 3600.0
LOGIN_REMEDY = (
    "in ~/.bash_profile, ~/.profile or ~/.bashrc on the target, keep exec, exit and read "
    "for interactive shells, as in: [[ $- != *i* ]] || exec zsh"
)
_KEEP = "NIGHTBENCH_KEEP_"
# A profile may change the folder, drop entries of PATH and overwrite or unset any name. This puts them back.
_AFTER_PROFILE = """
IFS=: read -ra NIGHTBENCH_ENTRIES <<<"$NIGHTBENCH_PATH"; NIGHTBENCH_PATH=
for NIGHTBENCH_NAME in "${NIGHTBENCH_ENTRIES[@]}"; do
  [[ :$PATH: == *":$NIGHTBENCH_NAME:"* ]] || NIGHTBENCH_PATH+=$NIGHTBENCH_NAME:
done
PATH=$NIGHTBENCH_PATH$PATH; unset NIGHTBENCH_PATH
for NIGHTBENCH_NAME in ${!NIGHTBENCH_KEEP_@}; do
  export "${NIGHTBENCH_NAME#NIGHTBENCH_KEEP_}=${!NIGHTBENCH_NAME}"; unset "$NIGHTBENCH_NAME"
done
cd "$1"; NIGHTBENCH_SCRIPT=$2 NIGHTBENCH_EXPORTS=$3; : >|"$4"; set --
"""
_SCRIPT = """
nightbench_save() { command -p env -0 >|"$NIGHTBENCH_EXPORTS"; }
trap nightbench_save EXIT
set -e -o pipefail
eval "$NIGHTBENCH_SCRIPT"
nightbench_save
"""
# There `exit` does not run ~/.bash_logout, which may fail. The outer shell's word on a signal would quote all this.
_IN_SUBSHELL = "{ (" + _SCRIPT + ") 2>&9 9>&-; } 9>&2 2>/dev/null"
# For an image without bash, where no login profile is read.
_IN_SH = """(set -o pipefail) 2>/dev/null && set -o pipefail
NIGHTBENCH_SCRIPT=$1 NIGHTBENCH_EXPORTS=$2; : >"$3"; set --
[ "$NIGHTBENCH_EXPORTS" = /dev/null ] || trap 'cat /proc/self/environ >"$NIGHTBENCH_EXPORTS"' EXIT
set -e; eval "$NIGHTBENCH_SCRIPT"
"""
_PER_SHELL = ("_", "SHLVL", "PWD", "OLDPWD", "SHELLOPTS", "BASHOPTS")


class Environment(NamedTuple):
    """`pinned` is the part of `values` that a login profile must not change."""

    values: Dict[str, str]
    pinned: Dict[str, str]

    def plus(self, more: Mapping[str, str]) -> "Environment":
        return Environment({**self.values, **more}, {**self.pinned, **more})


class Command(NamedTuple):
    name: str
    script: str
    scope: str
    cwd: str
    env: Environment
    out: str
    err: str
    login: bool = False

    @property
    def login_mark(self) -> str:
        """A file that shows that the login scripts came to an end, and the script began."""
        return self.out + ".login"


class Ran(NamedTuple):
    """`why` is None when it exited 0 by itself."""

    exit_code: Optional[int]
    started_at: float
    wall_s: float
    why: Optional[Unmeasured]

    def as_json(self) -> Dict[str, object]:
        return {"started_at": self.started_at, "wall_s": self.wall_s, "exit_code": self.exit_code}


class Shell:
    def __init__(self, processes: ProcessControl, interruption: Watch, bash: Optional[str] = "bash") -> None:
        self.processes, self.interruption, self.bash = processes, interruption, bash
        self.logs = Logs()

    def elsewhere(self, processes: ProcessControl, bash: Optional[str]) -> "Shell":
        other = Shell(processes, self.interruption, bash)
        other.logs = self.logs
        return other

    def start(self, command: Command) -> int:
        return self._stage(command, os.devnull)()

    def _stage(self, command: Command, exports: str) -> Callable[[], int]:
        argv, env = self._call(command, exports)
        start = self.processes.stage(argv, command.scope, command.cwd, env, command.out, command.err)

        def start_with_logs() -> int:
            pid = start()
            for path in (command.out, command.err):
                self.logs.add(path, partial(self.processes.is_open, pid))
            return pid

        return start_with_logs

    def _call(self, command: Command, exports: str) -> Tuple[List[str], Dict[str, str]]:
        env, mark = command.env.values, command.login_mark if command.login else os.devnull
        if command.login:
            unlink(mark)
        if not self.bash:
            return ["/bin/sh", "-c", _IN_SH, "sh", command.script, exports or os.devnull, mark], env
        if not command.login:
            return [self.bash, "--norc", "-e", "-o", "pipefail", "-c", command.script], env
        # A script that notes its own process id, as before it execs a server, must be that process.
        text = _AFTER_PROFILE + (_SCRIPT if "$$" in command.script else _IN_SUBSHELL)
        env = {**env, **{_KEEP + name: value for name, value in command.env.pinned.items()}}
        env["NIGHTBENCH_PATH"] = env.get("PATH", os.defpath)
        return [self.bash, "-l", "-c", text, "bash", command.cwd, command.script, exports, mark], env

    def run(
        self, command: Command, timeout_s: float, watches: Sequence[Watch], exports: str = os.devnull
    ) -> Ran:
        """Leaves its background processes running; the caller ends the scope."""
        start, code, wall_s = self._stage(command, exports), None, 0.0
        started_at, began = time.time(), time.monotonic()
        try:
            pid = start()
            while True:
                code, wall_s = self.processes.exit_code(pid), time.monotonic() - began
                if code is not None:
                    break
                if wall_s > timeout_s:
                    raise never_began(command, "hung") or timed_out(command.name, timeout_s)
                if not self._poll(watches):
                    self.processes.pause(min(TICK_S, timeout_s - wall_s))
            self._poll([watch for watch in watches if code or watch != self.interruption])
            why = never_began(command)
            if code and not why:
                why = exit_reason(command.name, code, command.out, command.err)
        except Unmeasured as stopped:
            why = stopped
        if command.login:
            unlink(command.login_mark)
        return Ran(code, started_at, wall_s, why)

    def wait(self, seconds: float, watches: Sequence[Watch]) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            if not self._poll(watches):
                self.processes.pause(min(TICK_S, until - time.monotonic()))

    def _poll(self, watches: Sequence[Watch]) -> bool:
        return sum(watch() for watch in (*watches, self.logs.check)) > 0


def never_began(command: Command, how: str = "ended the shell or started another") -> Optional[Unmeasured]:
    if not command.login or os.path.exists(command.login_mark):
        return None
    said = last_lines(command.out)
    reason = "{} never ran, since a login script {}{}; {}".format(
        command.name, how, " (it said: {})".format(said) if said else "", LOGIN_REMEDY
    )
    return Unmeasured(Reason.LOGIN_SCRIPT, reason)


def lost_exports(title: str, path: str) -> List[str]:
    """A note, if a login script that ended well left nothing for `exported`."""
    note = "what {} exported was lost, since it ended with exec, or with exit under its own trap; let it reach its end"
    return [] if os.path.exists(path) else [note.format(title)]


def exported(path: str, before: Environment) -> Environment:
    """The environment that a login script left in `path`, which is then removed: it may hold secrets."""
    try:
        with open(path, "rb") as file:
            entries = file.read().decode("utf-8", "surrogateescape").split("\0")
        os.remove(path)
    except FileNotFoundError:
        return before
    values = {name: value for name, _, value in (entry.partition("=") for entry in entries) if name}
    for name in _PER_SHELL:
        values.pop(name, None)
    changed = {
        name: value
        for name, value in values.items()
        if (name in before.pinned or before.values.get(name) != value)
        and re.fullmatch(r"[A-Za-z_]\w*", name)
        and name != "NIGHTBENCH_SCOPE"
    }
    return Environment(values, changed)


def timed_out(title: str, limit_s: Optional[float]) -> Unmeasured:
    after = " after {:g}s".format(limit_s) if limit_s is not None else ""
    reason = "{} timed out{}; raise timeout, or see its log for where it hung".format(title, after)
    return Unmeasured(Reason.TIMEOUT, reason)


def skipped_itself(why: Unmeasured, out: str, err: str) -> Unmeasured:
    """For a command that ended with the suite's `skip_exit_code`."""
    return Unmeasured(Reason.REQUIREMENT, last_lines(err, 1) or last_lines(out, 1) or why.reason, "skipped")


def exit_reason(title: str, code: int, out: str, err: str) -> Unmeasured:
    number, kind = (-code, Reason.SIGNAL) if code < 0 else (code - 128, Reason.EXIT_CODE)
    name = None
    with contextlib.suppress(ValueError):
        name = signal.Signals(number).name
    what = "was killed by {}".format(name or number) if code < 0 else "ended with exit code {}".format(code)
    if name and code > 0:
        what, kind = "{} ({})".format(what, name), Reason.SIGNAL
    if number == signal.SIGPIPE:
        what += ": a pipe's reader, such as head, left early, and commands run with pipefail"
        kind = Reason.EXIT_CODE
    elif number == signal.SIGKILL:
        what += ", which is often the kernel's answer to running out of memory"
    said = last_lines(err) or last_lines(out)
    reason = "{} {}{}".format(title, what, "; it said: " + said if said else "")
    # A launcher such as torchrun exits 1, and names the signal that ended its worker.
    killed_by = signal.SIGKILL if "SIGKILL" in said else number if name else 0
    return Unmeasured(kind, reason, killed_by=killed_by)
