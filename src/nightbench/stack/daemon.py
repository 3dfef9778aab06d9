"""A background program that outlives the command that started it, and is found again by its pid file."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn

from nightbench.agent.stack_marks import SERVER_FOLDER
from nightbench.errors import NightbenchError
from nightbench.stack.processes import Process, all_processes, boot_id, has_variable, process
from nightbench.stack.state import write_private
from nightbench.tools.logs import rotate

_MARK = "NIGHTBENCH_DAEMON"


@dataclass(frozen=True)
class _Record:
    """A pid alone may be a stranger's by now; with the boot and the start time it names one process."""

    pid: int
    start_ticks: int
    boot_id: str
    host: str
    mark: str


class Daemon:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._pid_file = folder / f"{name}.pid.json"

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        record = self._record()
        if record and (found := process(record.pid)) and found.start_ticks == record.start_ticks:
            return record.pid
        return None

    def was_started_here(self) -> bool:
        """Whether this machine made the last start, and no stop has followed."""
        record = self._last_record()
        return record is not None and record.host == os.uname().nodename

    @property
    def started_at(self) -> datetime:
        return datetime.fromtimestamp(self._pid_file.stat().st_mtime, UTC)

    def start(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str],
        in_place: bool = False,
        **options: Any,
    ) -> None:
        """`options` are Popen's. With `in_place` this process becomes the program, so that its parent sees it die."""
        self.stop(grace_s=0)
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        rotate(self.log)
        mark = secrets.token_hex(8)
        # Without SPT_NOENV, setproctitle overwrites the environment, and the mark with it.
        environment = {**environment, _MARK: mark, SERVER_FOLDER: str(self.log.parent), "SPT_NOENV": "1"}
        if in_place:
            os.setpgid(0, os.getpgid(os.getppid()))  # The leader of a group may not begin a session.
            os.setsid()
            self._write_record(os.getpid(), mark)
            self.take_output()
            _execute(command, environment, **options)
        with self.log.open("ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options}
            child = subprocess.Popen(command, env=environment, start_new_session=True, **options)
        try:
            self._write_record(child.pid, mark)
        except BaseException:
            child.kill()  # Unrecorded, it could never be stopped.
            raise
        finally:
            threading.Thread(target=child.wait, daemon=True).start()

    def take_output(self) -> None:
        """From now on, what this process prints goes to the log."""
        with self.log.open("ab") as log, open(os.devnull) as nothing:
            for number, file in enumerate([nothing, log, log]):
                os.dup2(file.fileno(), number)

    def wait_until(self, ready: Callable[[], bool], timeout_s: float, interval_s: float = 0.05) -> None:
        deadline = time.monotonic() + timeout_s
        while True:
            self.require_running()
            if ready():
                return
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {timeout_s:.0f} s")
            time.sleep(interval_s)

    def require_running(self) -> None:
        if self.pid is None:
            raise self.failure("stopped while starting")

    def failure(self, what: str) -> NightbenchError:
        lines = self.log.read_bytes()[-4000:].decode(errors="replace").splitlines()
        return NightbenchError(f"{self.name} {what}. The end of {self.log}:\n" + "\n".join(lines[-15:]))

    def ask_to_stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)

    def kill_children(self, after_s: float) -> None:
        self._wait_for_end(after_s)
        for member in self._session():
            if member.parent == self.pid:
                member.kill()

    def stop(self, grace_s: float, also: Iterable[Process] = ()) -> None:
        """Give it `grace_s` to end, then kill what is left of its session, and `also`.

        A benchmark agent has a session of its own, so it goes on measuring.
        """
        doomed = {*self._session(), *also}
        self._wait_for_end(grace_s)
        deadline = time.monotonic() + 30
        while doomed := {member for member in doomed.union(self._session()) if member.is_alive()}:
            if time.monotonic() > deadline:
                pids = ", ".join(str(member.pid) for member in doomed)
                raise NightbenchError(f"{self.name} does not end, even when killed; look at pids {pids}")
            for member in doomed:
                member.kill()
            time.sleep(0.02)
        self._pid_file.unlink(missing_ok=True)

    def _wait_for_end(self, timeout_s: float) -> None:
        deadline = time.monotonic() + timeout_s
        while self.pid and time.monotonic() < deadline:
            time.sleep(0.02)

    def _session(self) -> list[Process]:
        record = self._record()
        if record is None:
            return []
        members = [found for found in all_processes() if found.session == record.pid]
        if self.pid:
            return members
        # With its leader gone, the session's number may have passed to a stranger.
        return [member for member in members if has_variable(member.pid, _MARK, record.mark)]

    def _write_record(self, pid: int, mark: str) -> None:
        if started := process(pid):
            record = _Record(pid, started.start_ticks, boot_id(), os.uname().nodename, mark)
            write_private(self._pid_file, json.dumps(asdict(record)))

    def _record(self) -> _Record | None:
        record = self._last_record()
        return record if record and record.boot_id == boot_id() else None

    def _last_record(self) -> _Record | None:
        try:
            return _Record(**json.loads(self._pid_file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None


def _execute(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    cwd: str | Path,
    user: int | None = None,
    group: int | None = None,
    extra_groups: Sequence[int] = (),
    pass_fds: Sequence[int] = (),
) -> NoReturn:
    """What Popen does in its child."""
    os.chdir(cwd)
    for handle in pass_fds:
        os.set_inheritable(handle, True)
    if user is not None and group is not None:
        os.setgroups(extra_groups)
        os.setgid(group)
        os.setuid(user)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(command[0], tuple(command), environment)
