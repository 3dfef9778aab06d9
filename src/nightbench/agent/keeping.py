"""Which of a case's files outlive its working folder, and how much of them."""

import contextlib
import os
import shutil
import stat
from typing import List, Sequence

from .plan import Json
from .tails import matching
from .text import readable

MAX_FILE_BYTES = 100_000_000
_END_BYTES = 2_000_000
_MAX_FILES = 2000


def fresh_folder(path: str, template: str = "") -> None:
    remove(path)
    if template:
        shutil.copytree(template, path, symlinks=True)
    else:
        os.makedirs(path)


def remove(path: str) -> None:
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


def remove_stale(folder: str, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        for path in matching(folder, pattern):
            if not os.path.isdir(path):
                os.remove(path)


def copy_part(source: str, destination: str, start: int = 0) -> int:
    """From `start` to the end; of more than the limit, only both ends. Returns where it ended."""
    with open(source, "rb") as file, open(destination, "ab") as copy:
        end = os.fstat(file.fileno()).st_size
        file.seek(start)
        if end - start > MAX_FILE_BYTES:
            copy.write(file.read(_END_BYTES))
            copy.write("\n[{:,} bytes left out]\n".format(end - start - 2 * _END_BYTES).encode("ascii"))
            file.seek(end - _END_BYTES)
        while file.tell() < end:
            data = file.read(min(1 << 20, end - file.tell()))
            if not data:
                break
            copy.write(data)
    return end


def tidy(paths: Sequence[str]) -> List[str]:
    """Removes the empty files and cuts the huge ones, whose names it returns."""
    cut = []
    for path in paths:
        with contextlib.suppress(OSError):
            size = os.stat(path).st_size
            if not size:
                os.remove(path)
            elif size > MAX_FILE_BYTES:
                cut.append(os.path.basename(path))
                copy_part(path, path + ".ends")
                os.replace(path + ".ends", path)
    return cut


def files_at(path: str) -> List[str]:
    """All that a folder holds but folders, or else the path itself."""
    if not os.path.isdir(path):
        return [path]
    return [os.path.join(parent, name) for parent, _, names in os.walk(path) for name in sorted(names)]


def unkept_notes(artifacts: Sequence[Json]) -> List[str]:
    """For entries as `keep` gives them."""
    note = "the artifact {name} ({bytes:,} bytes) was not kept; raise artifacts_max_size"
    return [note.format(**entry) for entry in artifacts if "kept" not in entry]


def keep(
    folder: str, patterns: Sequence[str], case_folder: str, under: str, budget: float = float("inf")
) -> List[Json]:
    """Copies what the patterns match. Each entry has `pattern`, `name`, `bytes`, and `kept` if it was."""
    entries: List[Json] = []
    for pattern in patterns:
        paths = (path for match in matching(folder, pattern) for path in files_at(match))
        for path in filter(os.path.isfile, paths):
            inside = os.path.relpath(path, folder)
            name = path if inside.startswith("..") else inside
            entry = {"pattern": pattern, "name": readable(name), "bytes": os.path.getsize(path)}
            if len(entries) == _MAX_FILES:
                return entries
            entries.append(entry)
            if os.path.getsize(path) <= budget:
                budget -= os.path.getsize(path)
                kept = os.path.join(under, os.path.normpath("/" + name).lstrip("/"))
                os.makedirs(os.path.dirname(os.path.join(case_folder, kept)), exist_ok=True)
                with contextlib.suppress(PermissionError):
                    if not os.path.exists(os.path.join(case_folder, kept)):
                        copy_part(path, os.path.join(case_folder, kept))
                    entry["kept"] = readable(kept)
    return entries
