"""Asking a program for its version."""

import re
import subprocess
from pathlib import Path


def version_of(program: Path | str) -> tuple[int, ...]:
    """The first number that `program --version` prints, or () if the program does not work."""
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ()
    found = re.search(rb"\d+(\.\d+)*", done.stdout)
    return tuple(int(part) for part in found[0].split(b".")) if found else ()
