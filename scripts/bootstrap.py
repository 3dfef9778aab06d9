"""Make or refresh the checkout's `.venv` from the pinned requirements, with the standard library alone.

Usage: bootstrap.py [REQUIREMENTS_FILE ...], naming what to install beyond requirements.txt.
"""

import compileall
import fcntl
import hashlib
import os
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / "bin" / "python"
STAMPS = VENV / "installed"
PACKAGE = "pyproject.toml"


def fingerprint(name: str) -> str:
    return hashlib.sha256((CHECKOUT / name).read_bytes()).hexdigest()


def stamp(name: str) -> str | None:
    try:
        return (STAMPS / name).read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return None


def write_stamp(name: str, text: str) -> None:
    STAMPS.mkdir(exist_ok=True)
    (STAMPS / name).write_text(text, encoding="utf-8", errors="surrogateescape")


def place() -> str:
    """A venv works only in the folder, and with the minor version of Python, that it was made for."""
    return f"{CHECKOUT} {sys.version_info[:2]}"


def is_usable() -> bool:
    return PYTHON.exists() and stamp("place") in (None, place())


def outdated(names: list[str]) -> list[str]:
    return [name for name in names if not is_usable() or stamp(name) != fingerprint(name)]


def refresh(names: list[str]) -> None:
    # Imported late: most starts find nothing to do, and should cost nothing.
    import venv

    from installers import install

    if not is_usable():
        venv.create(VENV, clear=True, symlinks=True)
    write_stamp("place", place())
    for name in names:
        print(f"Installing {'nightbench' if name == PACKAGE else name} into {VENV}", file=sys.stderr)
        wanted = fingerprint(name)
        (STAMPS / name).unlink(missing_ok=True)
        if name == PACKAGE:
            install(VENV, ["--no-build-isolation", "--editable", str(CHECKOUT)])
            # Where PYTHONDONTWRITEBYTECODE is set, every task would otherwise compile the package again.
            compileall.compile_dir(CHECKOUT / "src", quiet=2)
        else:
            install(VENV, ["--requirement", str(CHECKOUT / name)])
        write_stamp(name, wanted)


def main() -> int:
    names = ["requirements.txt", *sys.argv[1:], PACKAGE]
    try:
        if outdated(names):
            # This file is the lock, since the venv may not exist yet. Installers inherit it, so that one
            # that outlives us still keeps others out.
            lock = os.open(__file__, os.O_RDWR)
            os.set_inheritable(lock, True)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if names := outdated(names):
                refresh(names)
    except (OSError, RuntimeError) as error:
        print(f"nightbench: cannot set up {VENV}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
