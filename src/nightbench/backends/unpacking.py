"""Unpacks what a target sent. None of it is trusted."""

import gzip
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from nightbench.agent.reasons import Reason
from nightbench.errors import TargetError

MAX_FILE_BYTES = 4 * 1000**3
MAX_TOTAL_BYTES = 50 * 1000**3
MAX_FILES = 2_000_000


def unpack(stream: BinaryIO, into: Path) -> None:
    """Regular files only, and only below `into`: links, devices and paths that climb out are dropped."""
    total = 0
    try:
        with (
            gzip.GzipFile(fileobj=stream, mode="rb") as zipped,
            tarfile.open(fileobj=zipped, mode="r|") as archive,
        ):
            for count, member in enumerate(archive):
                total += member.size
                if total > MAX_TOTAL_BYTES or count > MAX_FILES:
                    raise TargetError(
                        "the target sent over 50 GB or two million files; keep fewer artifacts",
                        Reason.TOO_LARGE,
                        permanent=True,
                    )
                name = PurePosixPath(member.name)
                if (
                    member.isreg()
                    and not member.issparse()
                    and member.size <= MAX_FILE_BYTES
                    and _stays_inside(name)
                ):
                    _write(archive, member, into / name)
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TargetError(f"the files from the target arrived damaged: {error}") from None


def _stays_inside(name: PurePosixPath) -> bool:
    fitting = all(len(part.encode(errors="replace")) <= 255 for part in name.parts) and len(str(name)) < 1000
    return bool(name.parts) and fitting and not name.is_absolute() and ".." not in name.parts


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    source = archive.extractfile(member)
    assert source is not None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(source, file)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        return  # one name as both a file and a folder
