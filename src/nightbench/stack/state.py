"""What a server keeps between starts, in files that only its owner can read: secrets and a port."""

import os
import random
import secrets
import socket
import tempfile
from base64 import urlsafe_b64encode
from pathlib import Path

from nightbench.errors import NightbenchError

LOOPBACK = "127.0.0.1"
# Below the range that Linux hands to outgoing connections, so a kept port is rarely taken meanwhile.
_PORTS = range(20000, 32000)


def write_private(path: Path, text: str, *, replace: bool = True) -> None:
    """Readers see the whole file or none. Without `replace`, the first writer wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    if replace:
        os.replace(temporary, path)
        return
    try:
        os.link(temporary, path)
    except FileExistsError:
        pass
    finally:
        os.unlink(temporary)


def kept_secret(path: Path, size_bytes: int = 16) -> str:
    """A secret of letters and digits, safe in any URL."""
    return _kept(path, secrets.token_hex(size_bytes))


def kept_key(path: Path) -> str:
    """32 random bytes, in the form that Fernet asks for."""
    return _kept(path, urlsafe_b64encode(secrets.token_bytes(32)).decode())


def _kept(path: Path, new: str) -> str:
    if not path.exists():
        write_private(path, new, replace=False)
    return path.read_text(encoding="utf-8").strip()


class KeptPort:
    """A loopback port that stays the same between starts for as long as it is free."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @property
    def number(self) -> int:
        try:
            return int(self._path.read_text())
        except (FileNotFoundError, ValueError):
            return self._move()

    def claim(self) -> int:
        """The port for a server that is about to start."""
        return self.number if _is_free(self.number) else self._move()

    def _move(self) -> int:
        for port in random.SystemRandom().sample(_PORTS, 200):
            if _is_free(port):
                write_private(self._path, str(port))
                return port
        raise NightbenchError(f"no free port on {LOOPBACK}; check that the loopback interface is up")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True
