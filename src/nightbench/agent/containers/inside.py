"""Starts and ends processes in a container, through a shell in there that reads its standard input.

So all runtimes are alike, starting the container is no part of a repeat, and no value is on a command line.
When the agent dies the input ends, and with it the shell and the container.
"""

import contextlib
import os
import re
import select
import shlex
import signal
import time
from typing import Callable, Dict, List, Mapping, Optional, Sequence, Set, Tuple

from ..processes import SCOPE_VARIABLE, ProcessControl, Processes, end_found
from ..reasons import Reason
from ..shell import TICK_S, Watch, exit_reason
from ..state import Unmeasured
from ..text import encoded

_PATIENCE_S = 60.0
_LOOK_EVERY_S = 1.0
# The first shell stays, to reap orphans. With --posix, bash leaves the image's BASH_ENV to the commands.
_FIRST = 'if command -v bash >/dev/null; then bash --posix -s "$0"; else /bin/sh -s "$0"; fi; exit $?'
# Without `set -m` a command would ignore SIGINT. A shell's word on a signal would quote the secrets.
_GREETING = r"""
[ -z "$BASH_VERSION" ] || set +o posix -m
exec 2>/dev/null
trap exit TERM
echo # after what the image's own start may have printed
nightbench_say() { printf 'nightbench %s\n' "$*"; }
nightbench_list() {
  [ -z "$nightbench_began" ] || nightbench_say began "$nightbench_began"
  grep -aoHs 'NIGHTBENCH_SCOPE=[[:alnum:]/_.-]*' /proc/[0-9]*/environ </dev/null
  for nightbench_each in /proc/[0-9]*; do
    read -r nightbench_line <"$nightbench_each/stat" && nightbench_say stat "$nightbench_line"
  done
}
nightbench_say fact pid $$
for nightbench_each in bash setsid env; do nightbench_say fact $nightbench_each "$(command -v $nightbench_each)"; done
"""
# Its pid is told later, since over srun's TCP one more line would hold back that of its exit for 40 ms.
_JOB = """nightbench_job() {{
  (
    trap : HUP INT QUIT TERM
    (cd {cwd} || exit; {variables}; exec {argv}) </dev/null >>{out} 2>>{err}
    nightbench_say exit {number} $?
  ) &
  nightbench_began="{number} $!"
}}
[ -z "$nightbench_began" ] || nightbench_say began "$nightbench_began"
"""
_TAG = re.compile(r"/proc/(\d+)/environ:NIGHTBENCH_SCOPE=(.*)")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*$")


def shell_args(scope: str) -> List[str]:
    """The sampler can read the scope here, even of a process that is another user's."""
    return ["-c", _FIRST, "{}={}".format(SCOPE_VARIABLE, scope)]


class Line:
    """The pipes to that shell."""

    def __init__(
        self, host: Processes, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], log: str
    ) -> None:
        self._host, self._log = host, log
        self.client, self._input, self._output = host.start_piped(argv, scope, cwd, env, log)
        self._unread, self._asked, self._answered = b"", 0, 0
        self._lines: List[str] = []
        self._lost: Optional[Unmeasured] = None
        self.exits: Dict[int, int] = {}
        self.pids: Dict[int, int] = {}
        """Both by the number of the job."""

    def require(self) -> None:
        self._hear()
        code = self._host.exit_code(self.client)
        if code is not None and not self._lost:
            self._lost = exit_reason("the container", code, self._log, self._log).under(
                Reason.CONTAINER_FAILED
            )
        if self._lost:
            raise self._lost

    def tell(self, script: str, patience_s: float = _PATIENCE_S, watch: Optional[Watch] = None) -> None:
        data, until = encoded(script + "\n"), time.monotonic() + patience_s
        while data and not self._lost:
            with contextlib.suppress(BlockingIOError, BrokenPipeError):
                data = data[os.write(self._input, data) :]
            if data:
                self._wait(until, watch, 0.002)

    def ask(self, script: str, patience_s: float = _PATIENCE_S, watch: Optional[Watch] = None) -> List[str]:
        """What it printed."""
        self._asked, self._lines, until = self._asked + 1, [], time.monotonic() + patience_s
        self.tell("{}\nnightbench_say done {}".format(script, self._asked), patience_s, watch)
        while self._answered < self._asked:
            self._wait(until, watch, TICK_S)
        return self._lines

    def pause(self, seconds: float) -> None:
        self._host.pause(seconds, [self._output] if self._output >= 0 else [])
        self._hear()

    def close(self, has_daemon: bool) -> bool:
        """Whether the container ended well, and only now. A client may exit 0 and leave it running."""
        os.close(self._input)
        # A daemon goes on creating a container when its client is killed, and cannot remove it meanwhile.
        was_lost, patience_s = bool(self._lost), _PATIENCE_S if self._answered or has_daemon else 1
        until = time.monotonic() + (0 if was_lost else patience_s)
        while self._host.exit_code(self.client) is None and time.monotonic() < until:
            self.pause(TICK_S)
        if self._output >= 0:
            os.close(self._output)
        self._output, self._lost = -1, Unmeasured(Reason.CONTAINER_FAILED, "the container was closed")
        return not was_lost and self._host.exit_code(self.client) == 0

    def _wait(self, until: float, watch: Optional[Watch], seconds: float) -> None:
        if watch:
            watch()
        if time.monotonic() > until and not self._lost:
            reason = "the container stopped answering; see container.log, and the log of its runtime"
            self._lost = Unmeasured(Reason.CONTAINER_FAILED, reason)
        self.pause(0 if self._lost else seconds)
        self.require()

    def _hear(self) -> None:
        while self._output >= 0 and select.select([self._output], [], [], 0)[0]:
            data = os.read(self._output, 1 << 16)
            if not data:
                os.close(self._output)
                self._output = -1
            *lines, self._unread = (self._unread + data).split(b"\n")
            for line in lines:
                self._take(line.decode("utf-8", "surrogateescape"))

    def _take(self, line: str) -> None:
        said = re.fullmatch(r"nightbench (done|began|exit) (\d+) ?(\d*)", line)
        if not said:
            self._lines.append(line)
        elif said.group(1) == "done":
            self._answered = int(said.group(2))
        else:
            (self.pids if said.group(1) == "began" else self.exits)[int(said.group(2))] = int(said.group(3))


class Inside(ProcessControl):
    """What it calls a pid is the number of a job."""

    def __init__(self, line: Line, scope: str, patience_s: float, watch: Watch) -> None:
        self._line, self._scope = line, scope
        said = (each.split(" ", 3) for each in line.ask(_GREETING, patience_s, watch))
        self.facts = {each[2]: each[3] for each in said if each[:2] == ["nightbench", "fact"]}
        self.image_env: Dict[str, str] = {}
        self.after_each = ""
        """Shell that is run when commands have ended."""
        self._jobs: Dict[int, str] = {}
        self._count = 0
        self._kept: Dict[int, str] = {}
        self._looked: Tuple[float, bool] = (0, False)
        parents, _ = self._table()
        self._own: Set[int] = set()
        pid = int(self.facts["pid"])
        while pid in parents:
            self._own.add(pid)
            pid = parents[pid]
        # Only where it sees no other process is every orphan its own.
        self._adopts = 1 in self._own and self._own == set(parents)

    def stage(
        self, argv: Sequence[str], scope: str, cwd: str, env: Mapping[str, str], out: str, err: str
    ) -> Callable[[], int]:
        env = {**env, SCOPE_VARIABLE: scope}
        changed = {name: value for name, value in env.items() if self.image_env.get(name) != value}
        gone = [name for name in self.image_env if name not in env and _NAME.match(name)]
        variables = ["unset " + name for name in gone]
        variables += ["export {}={}".format(n, shlex.quote(v)) for n, v in changed.items() if _NAME.match(n)]
        # A shell cannot set these, which are exported functions.
        odd = [name + "=" + value for name, value in changed.items() if not _NAME.match(name)]
        words = [*filter(None, [self.facts["setsid"]]), *([self.facts["env"], *odd] if odd else ()), *argv]
        for path in (out, err):
            open(path, "ab").close()
        self._count += 1
        number, paths = (
            self._count,
            {"cwd": shlex.quote(cwd), "out": shlex.quote(out), "err": shlex.quote(err)},
        )
        self._line.ask(
            _JOB.format(
                number=number, variables="; ".join(variables), argv=" ".join(map(shlex.quote, words)), **paths
            )
        )

        def start() -> int:
            self._jobs[number] = scope
            self._line.tell("nightbench_job")
            return number

        return start

    def exit_code(self, pid: int) -> Optional[int]:
        """Raises if the container has ended first."""
        if pid not in self._line.exits:
            self._line.require()
        return self._line.exits.get(pid)

    def is_open(self, pid: int) -> bool:
        return pid in self._jobs

    def pause(self, seconds: float) -> None:
        self._line.pause(seconds)

    def keep(self, scope: str) -> None:
        self._kept = self._placed(scope)
        self._tidy()

    def any_in(self, scope: str) -> bool:
        self._line.require()
        if time.monotonic() > self._looked[0]:
            self._looked = (time.monotonic() + _LOOK_EVERY_S, bool(self._members(scope)))
        return self._looked[1]

    def end(self, scope: str) -> None:
        end_found(lambda: self._members(scope), self.pause, self._kill)
        self._jobs = {number: own for number, own in self._jobs.items() if not own.startswith(scope)}
        self._tidy()

    def _tidy(self) -> None:
        with contextlib.suppress(Unmeasured):
            if self.after_each:
                self._line.ask(self.after_each, 10 * _PATIENCE_S)

    def _kill(self, pid: int, number: int) -> None:
        with contextlib.suppress(Unmeasured):
            self._line.tell("kill -s {} {}".format(signal.Signals(number).name[3:], pid))

    def _members(self, scope: str) -> List[int]:
        placed = self._placed(scope)
        # Once its parent has ended, a process that cleared its environment could not be placed again.
        self._kept.update(placed)
        return [pid for pid, own in placed.items() if own.startswith(scope)]

    def _placed(self, otherwise: str) -> Dict[int, str]:
        """The scope of each process that a command started."""
        try:
            parents, tags = self._table()
        except Unmeasured:  # the next command will say so
            return {}
        self._kept = {pid: own for pid, own in self._kept.items() if pid in parents}
        running = {n: scope for n, scope in self._jobs.items() if n not in self._line.exits}
        known = {**tags, **self._kept, **{self._line.pids[n]: scope for n, scope in running.items()}}

        def place(pid: int) -> Optional[str]:
            while pid in parents and pid not in self._own and pid not in known:
                if parents[pid] == 1 and self._adopts:
                    return otherwise
                pid = parents[pid]
            return None if pid in self._own else known.get(pid)

        return {pid: scope for pid, scope in ((pid, place(pid)) for pid in parents) if scope}

    def _table(self) -> Tuple[Dict[int, int], Dict[int, str]]:
        """The parent of each living process, and the scope of those that name one."""
        parents, tags = {}, {}
        for line in self._line.ask("nightbench_list"):
            tag, fields = _TAG.match(line), line.rpartition(")")[2].split()
            if tag and tag.group(2) != self._scope:
                tags[int(tag.group(1))] = tag.group(2)
            elif (
                line.startswith("nightbench stat ")
                and len(fields) > 17
                and (fields[0], fields[17]) != ("Z", "1")
            ):
                parents[int(line.split()[2])] = int(fields[1])
        return parents, tags
