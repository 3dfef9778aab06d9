"""Runs driver calls in a child process, so that one that hangs or crashes takes nothing else with it."""

import contextlib
import json
import os
import select
import signal
import time
from typing import Any, Callable, Iterator, List, Tuple

from .driver import DriverError

Send = Callable[[Any], None]
_PR_SET_PDEATHSIG = 1


class Child:
    """`work(requests, send)` in a fork. Both directions carry JSON, one value a line."""

    def __init__(self, work: Callable[[Iterator[Any], Send], None]) -> None:
        self._answers, answers = os.pipe()
        requests, self._requests = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                _detach((answers, requests))
                with open(requests, encoding="ascii") as lines:
                    work(map(json.loads, lines), lambda value: _write(answers, value))
            finally:
                os._exit(0)
        os.close(answers)
        os.close(requests)
        os.set_blocking(self._answers, False)
        self._partial = b""
        self.ended = False

    def request(self, value: Any) -> None:
        with contextlib.suppress(BrokenPipeError):  # `receive` notices the end
            _write(self._requests, value)

    def receive(self, wait_s: float = 0) -> List[Any]:
        if wait_s > 0:
            waiting = select.poll()
            waiting.register(self._answers, select.POLLIN)
            waiting.poll(wait_s * 1000)
        try:
            data = os.read(self._answers, 1 << 16)
        except BlockingIOError:
            return []
        self.ended = not data
        *lines, self._partial = (self._partial + data).split(b"\n")
        return [json.loads(line.decode("ascii")) for line in lines]

    def answer(self, deadline: float) -> Any:
        """The child's first message, by a monotonic deadline."""
        while True:
            for message in self.receive(deadline - time.monotonic()):
                return message
            if self.ended:
                raise DriverError("the driver crashed")
            if time.monotonic() >= deadline:
                raise DriverError("the driver did not answer in time")

    def kill(self) -> None:
        """Also ends the vendor's tool that it may be waiting for."""
        for send in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                send(self.pid, signal.SIGKILL)
        os.close(self._answers)
        os.close(self._requests)
        # A process stuck inside the kernel's driver may never die, so the wait is short.
        deadline = time.monotonic() + 0.1
        while not self.reaped() and time.monotonic() < deadline:
            time.sleep(0.001)

    def reaped(self) -> bool:
        try:
            return os.waitpid(self.pid, os.WNOHANG)[0] != 0
        except ChildProcessError:
            return True


def _write(descriptor: int, value: Any) -> None:
    data = json.dumps(value).encode("ascii") + b"\n"
    while data:
        data = data[os.write(descriptor, data) :]


def _detach(kept: Tuple[int, int]) -> None:
    """A child that cannot be killed must hold neither the host's lock nor an SSH session's output."""
    os.setsid()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor not in kept and descriptor != nothing:
            os.dup2(nothing, descriptor, inheritable=descriptor <= 2)
    with contextlib.suppress(ImportError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
