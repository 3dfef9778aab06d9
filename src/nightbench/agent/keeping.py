"""Which of a case's files outlive its working folder, and how much of them."""

import contextlib
import glob
import os
import shutil
import stat
from typing import BinaryIO, Collection, Dict, List, Sequence, Tuple

from .plan import Json
from .secrets import masked
from .text import native, readable

MAX_FILE_BYTES = 100_000_000
END_BYTES = 2_000_000
MAX_FILES = 2000
_LONGEST_PART_LINE = 1 << 16


def fresh_folder(path: str, template: str = "") -> None:
    remove(path)
    if template:
        shutil.copytree(template, path, symlinks=True)
    else:
        os.makedirs(path)


def remove(path: str) -> None:
    with contextlib.suppress(OSError):  # most are empty
        os.rmdir(path)
    if not os.path.lexists(path):
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.isdir(path):  # it holds folders that are read-only
        for parent, folders, _ in os.walk(path):
            for name in folders:
                with contextlib.suppress(OSError):
                    if not os.path.islink(os.path.join(parent, name)):
                        os.chmod(os.path.join(parent, name), stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)


def unlink(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def matching(folder: str, pattern: str) -> List[str]:
    """Paths for a glob that is relative to `folder`, or absolute. An exact name wins over its meaning as a glob."""
    pattern = os.path.expanduser(native(pattern))
    exact = os.path.join(folder, pattern)
    if os.path.exists(exact):
        return [exact]
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True))


def remove_stale(folder: str, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        for path in matching(folder, pattern):
            if not os.path.isdir(path):
                os.remove(path)


def ends(file: BinaryIO, start: int, end: int) -> Tuple[bytes, bytes]:
    """In whole lines where it can be, since half a number is a number too, and half a secret is not masked."""
    head, tail = (os.pread(file.fileno(), END_BYTES, at) for at in (start, end - END_BYTES))
    last = head.rfind(b"\n", END_BYTES - _LONGEST_PART_LINE)
    return head[:last] if last > 0 else head, tail[tail.find(b"\n", 0, _LONGEST_PART_LINE) + 1 :]


def left_out_line(count: int) -> bytes:
    return "\n[{:,} bytes left out]\n".format(count).encode("ascii")


def copy_part(source: str, destination: str, start: int = 0) -> int:
    """From `start` to the end; of more than the limit, only both ends. Returns where it ended."""
    with open(source, "rb") as file, open(destination, "ab") as copy:
        end = os.fstat(file.fileno()).st_size
        file.seek(start)
        if end - start > MAX_FILE_BYTES:
            head, tail = ends(file, start, end)
            copy.write(head + left_out_line(end - start - len(head) - len(tail)) + tail)
            return end
        while file.tell() < end:
            data = file.read(min(1 << 20, end - file.tell()))
            if not data:
                break
            copy.write(data)
    return end


def files_at(path: str) -> List[str]:
    """All that a folder holds but folders, or else the path itself."""
    if not os.path.isdir(path):
        return [path]
    return [os.path.join(parent, name) for parent, _, names in os.walk(path) for name in sorted(names)]


def unkept_notes(artifacts: Sequence[Json]) -> List[str]:
    """For entries as `keep` gives them."""
    note = "the artifact {name} ({bytes:,} bytes) was not kept; raise artifacts_max_size"
    return [note.format(**entry) for entry in artifacts if "kept" not in entry]


class Keeper:
    """Copies files into a case's folder. `notes` says what was left behind."""

    def __init__(self, case_folder: str, secrets: Collection[str]) -> None:
        self._case_folder, self._secrets = case_folder, secrets
        self._sources: Dict[str, str] = {}
        self.notes: List[str] = []

    def keep(
        self, folder: str, found: Sequence[Tuple[str, str]], under: str, budget: float = float("inf")
    ) -> List[Json]:
        """Of what `found_by` gave. Each entry has `pattern`, `name`, `bytes`, and `kept` if it was."""
        if len(found) > MAX_FILES:
            note = "{:,} of the {} were not kept, beyond the limit of {:,} files; pack them into one"
            self.notes.append(note.format(len(found) - MAX_FILES, under, MAX_FILES))
        entries = []
        for pattern, path in found[:MAX_FILES]:
            inside, size = os.path.relpath(path, folder), os.path.getsize(path)
            name = masked(readable(path if inside.startswith("..") else inside), self._secrets)
            entry = {"pattern": pattern, "name": name, "bytes": size}
            entries.append(entry)
            if size > budget:
                self.notes += unkept_notes([entry])
                continue
            budget -= size
            try:
                entry["kept"] = self._copy(
                    path, os.path.join(under, os.path.normpath("/" + name).lstrip("/"))
                )
            except PermissionError:
                self.notes.append("{} was not kept; make it readable for the target's user".format(name))
        return entries

    def _copy(self, path: str, kept: str) -> str:
        # Two names may differ only in a secret, or in bytes that are not text.
        while self._sources.setdefault(kept, path) != path:
            kept += "_"
        destination = os.path.join(self._case_folder, native(kept))
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        if not os.path.exists(destination):
            copy_part(path, destination)
        return kept


def found_by(folder: str, patterns: Sequence[str]) -> List[Tuple[str, str]]:
    """Each file that a pattern finds, with that pattern."""
    return [
        (pattern, path)
        for pattern in sorted(set(patterns), key=list(patterns).index)
        for match in matching(folder, pattern)
        for path in files_at(match)
        if os.path.isfile(path)
    ]
