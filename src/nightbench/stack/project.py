"""A new project folder, filled from the files that nightbench ships."""

import os
import shutil
from pathlib import Path

from nightbench import locations
from nightbench.errors import NightbenchError

_FOLDERS = ("dags", "plugins", "include/suites", "include/workloads")
# The rest of include/sql/ is read from the package, so a copy would only mislead.
_FILES = ("include/sql/reader_role.sql",)
_LEFT_OUT = {"__pycache__", ".gitkeep"}


def create_project(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files that it wrote, and those that it left alone because they exist."""
    written: list[Path] = []
    kept: list[Path] = []
    shipped = locations.shipped()
    sources = [source for name in _FOLDERS for source in sorted((shipped / name).rglob("*"))]
    try:
        for name in _FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for source in (*sources, *(shipped / name for name in _FILES)):
            relative = source.relative_to(shipped)
            if source.is_file() and _LEFT_OUT.isdisjoint(relative.parts):
                (written if _copy_new(source, folder / relative) else kept).append(folder / relative)
    except OSError as error:
        raise NightbenchError(
            f"cannot make a project in {folder}: {error}. Choose a folder that you can write to."
        ) from error
    return written, kept


def _copy_new(source: Path, target: Path) -> bool:
    if os.path.lexists(target):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    # A half-written file would be kept by the next `init`.
    partial = target.with_name(f".{target.name}.partial")
    shutil.copyfile(source, partial)
    if source.stat().st_mode & 0o100:
        partial.chmod(partial.stat().st_mode | 0o111)
    partial.rename(target)
    return True
