"""A run's files, on a disk or in an object store. Whole files only, so that workers need share no disk."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from nightbench.errors import NightbenchError


class RunFolder:
    """Names are relative, with `/` between their parts."""

    def __init__(self, url: str | Path) -> None:
        self.url = str(url)
        if "://" not in self.url:
            self._files, self._root = LocalFileSystem(), os.path.abspath(url)
        else:
            try:
                self._files, self._root = fsspec.url_to_fs(self.url, use_listings_cache=False)
            except (ImportError, ValueError) as error:
                raise NightbenchError(f"cannot open {url}: {error}; check NIGHTBENCH_RUNS") from None
        self.local_path = Path(self._root) if isinstance(self._files, LocalFileSystem) else None

    def child(self, name: str) -> "RunFolder":
        self._path(name)
        return RunFolder(f"{self.url.rstrip('/')}/{name}")

    def address(self, name: str) -> str:
        """For people: a path or URL."""
        return self._path(name) if self.local_path else f"{self.url.rstrip('/')}/{name}"

    def exists(self, name: str) -> bool:
        return bool(self._files.exists(self._path(name)))

    def names(self, folder: str = "") -> list[str]:
        try:
            return sorted(
                PurePosixPath(path).name for path in self._files.ls(self._path(folder), detail=False)
            )
        except FileNotFoundError:
            return []

    def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        """A negative `start` counts from the end. Raises `FileNotFoundError`."""
        if self.local_path and start is None and end is None:
            with open(self._path(name), "rb") as file:
                return file.read()
        return bytes(self._files.cat_file(self._path(name), start, end))

    def read_json(self, name: str) -> Any:
        """None if there is no such file."""
        try:
            return json.loads(self.read(name))
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes | str) -> None:
        self.write_all({name: content})

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json.dumps(value, indent=1 if name.count("/") == 0 else None, allow_nan=False))

    def write_all(self, contents: Mapping[str, bytes | str]) -> None:
        files = {self._path(name): c.encode() if isinstance(c, str) else c for name, c in contents.items()}
        with self._write_errors():
            if not self.local_path:
                self._files.pipe(files)
                return
            for path, content in files.items():
                os.makedirs(os.path.dirname(path), exist_ok=True)
                draft = f"{path}.{os.urandom(4).hex()}.part"
                with open(draft, "wb") as file:
                    file.write(content)
                os.replace(draft, path)

    def create(self, name: str, content: bytes) -> bool:
        """False, with nothing written, if the file exists."""
        path = self._path(name)
        with self._write_errors():
            try:
                if self.local_path:
                    draft = f"{name}.{os.urandom(4).hex()}.part"
                    self.write(draft, content)
                    try:
                        os.link(self._path(draft), path)
                    finally:
                        os.remove(self._path(draft))
                else:
                    self._files.pipe_file(path, content, mode="create")
            except FileExistsError:
                return False
        return True

    def take(self, files: Mapping[str, Path]) -> None:
        """Moves local files in."""
        with self._write_errors():
            if self.local_path:
                for name, source in files.items():
                    os.makedirs(os.path.dirname(self._path(name)), exist_ok=True)
                    shutil.move(source, self._path(name))
            elif files:
                self._files.put(
                    [str(source) for source in files.values()], [self._path(name) for name in files]
                )

    def remove(self, name: str = "") -> None:
        """A file, or a folder with all that it holds."""
        path = self._path(name)
        with contextlib.suppress(FileNotFoundError):
            if self.local_path and os.path.isdir(path):
                shutil.rmtree(path)
            else:
                self._files.rm(path, recursive=True)

    def copy_to(self, destination: Path) -> None:
        if self.local_path:
            shutil.copytree(self.local_path, destination, dirs_exist_ok=True)
        else:
            self._files.get(f"{self._root}/", str(destination), recursive=True)

    def _path(self, name: str) -> str:
        if name.startswith("/") or ".." in name.split("/") or "\0" in name:
            raise FileNotFoundError(f"{name!r} is outside the run folder")
        return f"{self._root}/{name}" if name else str(self._root)

    @contextlib.contextmanager
    def _write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NightbenchError(
                f"cannot write to {self.url}: {error}; check its permissions and free space"
            ) from error
