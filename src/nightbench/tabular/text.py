"""Bytes to text, and text into messages."""

import logging
import re
from typing import cast

# For a file with no byte-order mark. Latin-1 takes any bytes, so there is always a result and never a guess.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_TROUBLE = re.compile(
    r"error|fail|fatal|abort|not enough|cannot|can't|unable|denied|refused|not found|out of memory", re.I
)

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of lost characters in an empty file.


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252. Lines end in a line feed."""
    from bs4 import UnicodeDammit  # Slow to import, and loading a suite has no need of it.

    text = cast(str, UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup)
    # Files joined with `cat` hold marks in the middle, and Postgres stores no NUL.
    text = text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def quote(text: str, limit: int = 200) -> str:
    """Someone else's text, made short and printable for a message."""
    words = " ".join(text[: limit * 4].split())
    shown = "".join(letter if letter.isprintable() else "?" for letter in words[:limit])
    return f'"{shown}..."' if len(words) > limit or len(text) > limit * 4 else f'"{shown}"'


def ending(text: str) -> str:
    """What an output with no results says instead: a line near its end that names trouble, or its last."""
    lines = [line for line in text[-20_000:].split("\n") if any(map(str.isalnum, line))]
    for line in lines:
        if _TROUBLE.search(line) and not line.lstrip().startswith(("#", "0 ")):
            return f"the output says {quote(line)}"
    return f"the output ends with {quote(lines[-1] if lines else text[-200:])}"
