"""Advisory locks on files. The kernel frees one however its holder ends."""

import contextlib
import fcntl
import os
from typing import IO, Union

from .reasons import Reason
from .state import Unmeasured
from .text import expanded


def try_lock(file: Union[int, IO[bytes]]) -> bool:
    """False if another holds it. Closing the file releases it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def open_host_lock(path: str) -> int:
    """The file whose lock keeps two suites, of any users, from measuring on one host at once."""
    try:
        return _open(expanded(path))
    except OSError as error:
        reason = "cannot open the host lock {}: {}; set lock to another path, or to false"
        raise Unmeasured(Reason.HOST_LOCK, reason.format(path, error.strerror)) from None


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
