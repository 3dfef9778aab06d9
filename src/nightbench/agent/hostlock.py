"""An advisory lock that keeps two suites, of any users, from measuring on one host at once."""

import contextlib
import fcntl
import os

from .reasons import Reason
from .state import Unmeasured
from .text import expanded


class HostLock:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._descriptor = _open(expanded(path))
        except OSError as error:
            reason = "cannot open the host lock {}: {}; set lock to another path, or to false"
            raise Unmeasured(Reason.HOST_LOCK, reason.format(path, error.strerror)) from None

    def acquire(self) -> bool:
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        os.close(self._descriptor)


def _open(path: str) -> int:
    # Reading is enough to lock, and O_CREAT on another user's file in a sticky folder is refused.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(FileExistsError):
        mask = os.umask(0)
        try:
            return os.open(path, flags | os.O_CREAT | os.O_EXCL, 0o644)
        finally:
            os.umask(mask)
    return os.open(path, flags)
