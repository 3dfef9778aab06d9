"""The digest of an image that is a file or an unpacked folder."""

import contextlib
import hashlib
import os
import stat
from typing import Callable, Iterator, Tuple

from ..state import read_json, write_json


def digest_of(image: str, folder: str, pause: Callable[[], object]) -> str:
    """It is read again only when a file's size or time has changed. `pause` may raise to end the reading."""
    files = list(_files(os.path.realpath(image)))
    times = repr([(path, info.st_size, info.st_ctime_ns) for path, info in files])
    state = hashlib.sha256(times.encode("ascii", "backslashreplace")).hexdigest()
    memory = os.path.join(folder, hashlib.sha256(os.fsencode(image)).hexdigest()[:16] + ".digest")
    known = read_json(memory) or {}
    if known.get("state") != state:
        digest = hashlib.sha256()
        for path, info in files:
            if os.path.isdir(image):
                name = os.fsencode(os.path.relpath(path, os.path.realpath(image)))
                digest.update(b"\0%s\0%d\0" % (name, info.st_size))
            for piece in _content(path, info):
                pause()
                digest.update(piece)
        known = {"state": state, "digest": "sha256:" + digest.hexdigest()}
        os.makedirs(folder, exist_ok=True)
        write_json(memory, known)
    return str(known["digest"])


def _files(path: str) -> Iterator[Tuple[str, os.stat_result]]:
    info = os.lstat(path)
    if not stat.S_ISDIR(info.st_mode):
        yield path, info
    elif os.access(path, os.R_OK | os.X_OK):
        for name in sorted(os.listdir(path)):
            yield from _files(os.path.join(path, name))


def _content(path: str, info: os.stat_result) -> Iterator[bytes]:
    if stat.S_ISLNK(info.st_mode):
        yield os.fsencode(os.readlink(path))
    elif stat.S_ISREG(info.st_mode):
        with contextlib.suppress(PermissionError), open(path, "rb") as file:  # nor can the benchmark read it
            yield from iter(lambda: file.read(1 << 22), b"")
