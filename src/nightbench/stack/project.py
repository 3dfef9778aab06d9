"""A project folder's copies of the files that nightbench ships: making them, and keeping them up to date."""

import contextlib
import enum
import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from nightbench import locations
from nightbench.errors import NightbenchError

_FOLDERS = ("dags", "plugins", "include/suites", "include/workloads")
# The rest of include/sql/ is read from the package, so a copy would only mislead.
_FILES = ("include/sql/reader_role.sql",)
_LEFT_OUT = {"__pycache__", ".gitkeep"}
COPIED = (*_FOLDERS, *_FILES)
# A project keeps no record of its copies, so one that was not edited is known by its content.
VERSIONS = Path(__file__).with_name("shipped_versions.txt")


class State(enum.Enum):
    CURRENT = enum.auto()
    OUTDATED = enum.auto()
    """As an earlier version of nightbench shipped it."""
    EDITED = enum.auto()
    MISSING = enum.auto()


def shipped_names() -> list[str]:
    shipped = locations.shipped()
    found = [path.relative_to(shipped) for name in _FOLDERS for path in sorted((shipped / name).rglob("*"))]
    return [*(str(p) for p in found if (shipped / p).is_file() and _LEFT_OUT.isdisjoint(p.parts)), *_FILES]


def version_of(name: str, content: bytes) -> str:
    """A line of `VERSIONS`."""
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def create_project(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files that it wrote, and those that it left alone because they exist."""
    with _writing_to(folder):
        for name in _FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
    names = shipped_names()
    missing = [name for name in names if not os.path.lexists(folder / name)]
    copy_in(folder, missing)
    return [folder / name for name in missing], [folder / name for name in names if name not in missing]


def states_in(folder: Path) -> dict[str, State]:
    known = set(VERSIONS.read_text("utf-8").splitlines())

    def state(name: str) -> State:
        path = folder / name
        if not os.path.lexists(path):
            return State.MISSING
        content = _content(path)
        if content == (locations.shipped() / name).read_bytes():
            return State.CURRENT
        # A link is the user's own arrangement, and what it leads to may serve others.
        is_as_shipped = not path.is_symlink() and version_of(name, content) in known
        return State.OUTDATED if is_as_shipped else State.EDITED

    return {name: state(name) for name in shipped_names()}


def due_in(folder: Path, states: Mapping[str, State]) -> list[str]:
    """What an update writes. A missing file may have been deleted, so it comes only if a suite newly needs it."""
    outdated = [name for name, state in states.items() if state is State.OUTDATED]
    missing = [name for name, state in states.items() if state is State.MISSING]
    needed = {
        used
        for name in outdated
        for used in _named_in(locations.shipped() / name, missing) - _named_in(folder / name, missing)
    }
    # Suites come last, so that an update that is cut short leaves none without its files.
    return sorted([*needed, *outdated], key=lambda name: (Path(name).parent.name == "suites", name))


def mixed_suites(folder: Path, states: Mapping[str, State], updated: Collection[str]) -> list[Path]:
    """Those that, with their files, are in part the user's work and in part updated."""
    found = []
    for path in sorted((folder / "include/suites").glob("*.y*ml")):
        parts = {str(path.relative_to(folder)), *_named_in(path, states)}
        if not parts.isdisjoint(updated) and State.EDITED in (states.get(p, State.EDITED) for p in parts):
            found.append(path)
    return found


def copy_in(folder: Path, names: Collection[str]) -> None:
    with _writing_to(folder):
        for name in names:
            source, target = locations.shipped() / name, folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            # A half-written file would pass for an edited one, and Airflow may read it at any time.
            partial = target.with_name(f".{target.name}.partial")
            shutil.copyfile(source, partial)
            if target.exists():
                shutil.copymode(target, partial)
            if source.stat().st_mode & 0o100:
                partial.chmod(partial.stat().st_mode | 0o111)
            partial.rename(target)


def _named_in(suite: Path, names: Collection[str]) -> set[str]:
    """Goes by the text, since a suite that does not load may be mended by this very update."""
    words = set(re.findall(r"[\w./-]+", _content(suite).decode(errors="replace")))
    paths = {os.path.normpath(f"include/suites/{word}") for word in words} - {"include/suites"}
    return {name for name in names if not paths.isdisjoint((name, os.path.dirname(name)))}


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        return path.read_bytes()
    return b""


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NightbenchError(
            f"cannot make a project in {folder}: {error}. Choose a folder that you can write to."
        ) from error
