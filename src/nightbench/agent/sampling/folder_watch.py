"""Sleeps until a file appears in a folder. Waking to look for one was half of the sampler's CPU time."""

import contextlib
import os
import select

_IN_MOVED_TO, _IN_CREATE = 0x80, 0x100
# inotify says nothing of a file that another node made, so it still pays to look now and then.
_LONGEST_WATCH_S = 0.25
_POLL_S = 0.05


class FolderWatch:
    def __init__(self, folder: str) -> None:
        self._poll = select.poll()
        self._longest_s = _POLL_S
        self._events = -1
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            libc = ctypes.CDLL(None)
            self._events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            if libc.inotify_add_watch(self._events, os.fsencode(folder), _IN_MOVED_TO | _IN_CREATE) >= 0:
                self._poll.register(self._events, select.POLLIN)
                self._longest_s = _LONGEST_WATCH_S

    def sleep(self, seconds: float) -> bool:
        """May return early. True when a file is known to have appeared."""
        is_changed = self._poll.poll(1000 * max(0.0, min(seconds, self._longest_s)))
        return bool(is_changed and os.read(self._events, 1 << 16))

    def close(self) -> None:
        if self._events >= 0:
            os.close(self._events)
