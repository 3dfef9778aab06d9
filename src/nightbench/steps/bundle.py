"""Packs the files that benchmarks name, as they are when the run starts."""

import gzip
import hashlib
import io
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

from nightbench import agent
from nightbench.errors import SuiteError
from nightbench.suite.cases import Suite

MAX_BYTES = 500_000_000
_LEFT_OUT = {"__pycache__", ".git", ".nightbench"}


def pack_files(suite: Suite, folder: Path) -> tuple[bytes, dict[tuple[str, ...], str]]:
    """The bundle, and the name in it of each list of `files`: a hash of their names and content."""
    buffer, digests, total = io.BytesIO(), dict[tuple[str, ...], str](), 0
    with (
        gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=1, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        _add(
            archive, "files/plugins/nightbench_pytest.py", Path(agent.__file__).with_name("pytest_plugin.py")
        )
        for files in dict.fromkeys(case.spec.files for case in suite.cases if case.spec.files):
            try:
                entries = [
                    found for entry in files for found in _walk(Path(os.path.normpath(folder / entry)), ())
                ]
                total += sum(path.stat().st_size for _, path in entries)
                if total > MAX_BYTES:
                    raise SuiteError(
                        f"{suite.name}: files come to over 500 MB; keep large data on the target, in $NIGHTBENCH_CACHE"
                    )
                digest = _digest(entries)
                for name, path in entries if digest not in digests.values() else ():
                    _add(archive, f"files/{digest}/{name}", path)
            except OSError as error:
                raise SuiteError(
                    f"{suite.name}: cannot read {error.filename}, listed under files: {error.strerror}"
                ) from None
            digests[files] = digest
    return buffer.getvalue(), digests


def _walk(path: Path, above: tuple[Path, ...], prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Follows links, since their targets are not on the other machine, but not in circles."""
    name, real = prefix + path.name, path.resolve()
    if path.is_file():
        yield name, path
    elif path.is_dir() and real not in above:
        yield name, path
        for child in sorted(path.iterdir()):
            if child.name not in _LEFT_OUT:
                yield from _walk(child, (*above, real), f"{name}/")


def _mode(path: Path) -> int:
    return 0o755 if path.stat().st_mode & 0o100 else 0o644


def _digest(entries: list[tuple[str, Path]]) -> str:
    whole = hashlib.sha256()
    for name, path in entries:
        whole.update(os.fsencode(f"{name}\0{_mode(path)}\0"))
        if path.is_file():
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]


def _add(archive: tarfile.TarFile, name: str, path: Path) -> None:
    member = tarfile.TarInfo(name)
    member.mode, member.mtime = _mode(path), int(path.stat().st_mtime)
    if path.is_dir():
        member.type = tarfile.DIRTYPE
        archive.addfile(member)
    else:
        member.size = path.stat().st_size
        with path.open("rb") as file:
            archive.addfile(member, file)
