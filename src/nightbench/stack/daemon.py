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
from pathlib import Path
from typing import Any

from nightbench.errors import NightbenchError
from nightbench.stack.processes import Process, all_processes, boot_id, has_variable, process
from nightbench.stack.state import write_private

_MARK = "NIGHTBENCH_DAEMON"
_LARGEST_LOG_BYTES = 20_000_000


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

    def start(self, command: Sequence[str | Path], environment: Mapping[str, str], **options: Any) -> None:
        """`options` are Popen's."""
        self.stop(grace_s=0)
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.log.exists() and self.log.stat().st_size > _LARGEST_LOG_BYTES:
            self.log.replace(self.log.with_suffix(".log.1"))
        mark = secrets.token_hex(8)
        with self.log.open("ab") as log:
            child = subprocess.Popen(
                command,
                # Without SPT_NOENV, setproctitle overwrites the environment, and the mark with it.
                env={**environment, _MARK: mark, "SPT_NOENV": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        try:
            if started := process(child.pid):
                record = _Record(child.pid, started.start_ticks, boot_id(), os.uname().nodename, mark)
                write_private(self._pid_file, json.dumps(asdict(record)))
        except BaseException:
            child.kill()  # Unrecorded, it could never be stopped.
            raise
        finally:
            threading.Thread(target=child.wait, daemon=True).start()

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

    def _record(self) -> _Record | None:
        record = self._last_record()
        return record if record and record.boot_id == boot_id() else None

    def _last_record(self) -> _Record | None:
        try:
            return _Record(**json.loads(self._pid_file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None
