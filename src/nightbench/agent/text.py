"""Text is UTF-8 whatever the locale says. Under LC_ALL=C, Python 3.6 would otherwise refuse it."""

import os
from typing import Optional

# Stands where the start of a line was left out. A secret that was cut there is masked too.
CUT = "..."
_LAST_BYTES = 16384


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def native(text: str) -> str:
    """The form that the os module turns into this text's UTF-8 bytes."""
    return os.fsdecode(encoded(text))


def readable(name: str) -> str:
    """A name from the os module, as text."""
    return os.fsencode(name).decode("utf-8", "replace")


def expanded(path: str) -> str:
    return os.path.expanduser(os.path.expandvars(native(path)))


def read_text(path: str) -> Optional[str]:
    """For the small files of /proc and /sys, any of which may be missing or forbidden."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode("utf-8", "replace").strip("\0 \n") or None
    except OSError:
        return None


def read_end(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size)


def last_lines(path: str, count: int = 3) -> str:
    try:
        data = read_end(path, _LAST_BYTES)
    except OSError:
        return ""
    lines = (CUT * (len(data) == _LAST_BYTES) + data.decode("utf-8", "replace")).splitlines()
    return " | ".join([line.strip() for line in lines if line.strip()][-count:])
