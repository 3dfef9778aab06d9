"""Bytes to text, and text into messages."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_TROUBLE = re.compile(
    r"error|fail|fatal|abort|not enough|cannot|can't|unable|denied|refused|not found|out of memory", re.I
)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 with or without a mark, else Windows-1252. Lines end in a line feed."""
    text = _characters(data)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` hold marks in the middle, and Postgres stores no NUL.
    return text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if b"\0" in (head := data[:400]):
        even, odd = head[::2].count(0), head[1::2].count(0)
        if abs(even - odd) > len(head) / 4:
            return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
    # A stray byte in a UTF-8 log should not change how its other characters are read.
    is_partly_utf8 = not text.replace("\ufffd", "").isascii()
    return text if is_partly_utf8 else data.decode("cp1252", "replace")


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
