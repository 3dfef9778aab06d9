"""Reads the small files of /proc and /sys, any of which may be missing or forbidden."""

from typing import Optional


def read_text(path: str) -> Optional[str]:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode("utf-8", "replace").strip("\0 \n") or None
    except OSError:
        return None
