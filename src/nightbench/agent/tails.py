"""Follows growing files, for fatal patterns and for the marks of a measured window."""

import contextlib
import glob
import os
import re
import time
from typing import Dict, Iterator, List, Mapping, Optional, Sequence, Tuple

from .reasons import Reason
from .state import Unmeasured
from .text import native

_CHUNK = 1 << 20
_LONGEST_LINE = 1 << 16


class Tail:
    def __init__(self, path: str, offset: int = 0) -> None:
        self.path, self.offset = path, offset
        self._partial = b""

    def lines(self) -> Optional[str]:
        """Whole new lines, a chunk at a time; None when the file has not grown."""
        try:
            size = os.stat(self.path).st_size
            if size < self.offset:  # written anew
                self.offset, self._partial = 0, b""
            if size == self.offset:
                return None
            with open(self.path, "rb") as file:
                file.seek(self.offset)
                data = file.read(_CHUNK)
        except OSError:
            return None
        self.offset += len(data)
        data = (self._partial + data).replace(b"\r", b"\n")
        whole, _, self._partial = data.rpartition(b"\n")
        if len(self._partial) > _LONGEST_LINE:
            whole, self._partial = data, self._partial[-1024:]
        return whole.decode("utf-8", "replace")

    def unfinished_line(self) -> str:
        return self._partial.decode("utf-8", "replace")


def matching(folder: str, pattern: str) -> List[str]:
    """Paths for a glob that is relative to `folder`, or absolute. An exact name wins over its meaning as a glob."""
    pattern = os.path.expanduser(native(pattern))
    exact = os.path.join(folder, pattern)
    if os.path.exists(exact):
        return [exact]
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True))


class FatalPatterns:
    def __init__(self, patterns: Sequence[str], folder: str, side_logs: Sequence[str] = ()) -> None:
        self._patterns = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        self._folder, self._side_logs = folder, side_logs if patterns else ()
        # What an earlier case left in a log outside the folder is not this case's fault.
        self._tails = {path: Tail(path, _size(path)) for path in self._side_paths()}

    def follow(self, *paths: str) -> None:
        if self._patterns:
            for path in paths:
                self._tails.setdefault(path, Tail(path))

    def check(self) -> bool:
        """Raises on a match. True when there may be more to read."""
        self.follow(*self._side_paths())
        more = False
        for tail in self._tails.values():
            text = tail.lines()
            more = more or text is not None
            self._search(tail.unfinished_line() if text is None else text)
        return more

    def _side_paths(self) -> Iterator[str]:
        return (path for pattern in self._side_logs for path in matching(self._folder, pattern))

    def _search(self, text: str) -> None:
        for pattern in self._patterns if text else ():
            match = pattern.search(text)
            if match:
                start = text.rfind("\n", 0, match.start()) + 1
                line = text[max(start, match.start() - 200) :].partition("\n")[0].strip()
                raise Unmeasured(Reason.FATAL_PATTERN, 'the output matched fail_on: "{}"'.format(line))


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


class WindowMarks:
    """Marks come from lines `start [TIME]` and `end [TIME]` in a file, or from patterns in the output."""

    def __init__(self, marks_file: str, patterns: Mapping[str, str], outputs: Sequence[str]) -> None:
        self._file = Tail(marks_file)
        self._patterns = {kind: re.compile(pattern) for kind, pattern in patterns.items()}
        self._outputs = [Tail(path) for path in outputs] if patterns else []
        self._marks: List[Tuple[float, str]] = []

    def check(self) -> bool:
        now, text = time.time(), self._file.lines()
        for words in map(str.split, (text or "").splitlines()):
            at = now
            with contextlib.suppress(ValueError, IndexError):
                at = float(words[1].replace(",", "."))
            self._marks.append((at, "".join(words[:1])))
        more = text is not None
        for tail in self._outputs:
            text = tail.lines()
            more = more or text is not None
            for line in (text or "").splitlines():
                self._marks += [
                    (now, kind) for kind, pattern in self._patterns.items() if pattern.search(line)
                ]
        return more

    def windows(self, started_at: float, ended_at: float) -> List[Tuple[float, float]]:
        found = []
        opened: Dict[str, float] = {}
        for at, kind in self._marks:
            at = min(max(at, started_at), ended_at)
            if kind == "start":
                opened.setdefault("at", at)
            elif kind == "end" and opened:
                found.append((opened.pop("at"), at))
        found += [(at, ended_at) for at in opened.values()]
        return [(start, end) for start, end in found if end > start]
