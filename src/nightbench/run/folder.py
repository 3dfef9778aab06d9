"""A run's files, on a disk or in an object store. Whole files only, so that workers need share no disk."""

import contextlib
import copy
import json
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from nightbench.errors import NightbenchError

T = TypeVar("T")
R = TypeVar("R")

_REQUESTS_AT_ONCE = 16
# Fewer, since each may hold a whole log in memory.
_READERS_AT_ONCE = 8
# An upload is held in memory, so larger files go one at a time.
_SMALL_BYTES = 4_000_000


class RunFolder:
    """Names are relative, with `/` between their parts.

    A fault of an object store is a `ConnectionError`: unlike a `NightbenchError`, it is worth a retry.
    """

    def __init__(self, url: str | Path) -> None:
        self.url = str(url)
        self._store: _Disk | _ObjectStore
        if "://" not in self.url:
            self._store, self._root = _Disk(self.url), os.path.abspath(url)
        else:
            files, self._root = _open(self.url)
            self._store = _Disk(self.url) if getattr(files, "local_file", False) else _ObjectStore(self.url)

    @property
    def local_path(self) -> Path | None:
        return Path(self._root) if isinstance(self._store, _Disk) else None

    def child(self, name: str) -> "RunFolder":
        child = copy.copy(self)
        child.url, child._root = f"{self.url.rstrip('/')}/{name}", self._path(name).rstrip("/")
        return child

    def address(self, name: str) -> str:
        """For people: a path or URL."""
        return self._path(name) if self.local_path else f"{self.url.rstrip('/')}/{name}"

    def exists(self, name: str) -> bool:
        return self._store.exists(self._path(name))

    def names(self, folder: str = "") -> list[str]:
        try:
            return sorted(self._store.names(self._path(folder)))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        """`start` and `end` are those of a slice. Raises `FileNotFoundError`."""
        return self._store.read(self._path(name), slice(start, end))

    def read_json(self, name: str) -> Any:
        """None if there is no such file."""
        try:
            return json.loads(self.read(name))
        except FileNotFoundError:
            return None

    def map(self, reader: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, for a function that reads here. In an object store several wait for it at once."""
        return map(reader, items) if self.local_path else _side_by_side(reader, items, _READERS_AT_ONCE)

    def write(self, name: str, content: bytes | str) -> None:
        self.write_all({name: content})

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json.dumps(value, indent=1 if name.count("/") == 0 else None, allow_nan=False))

    def write_all(self, contents: Mapping[str, bytes | str]) -> None:
        self._store.write(
            {self._path(n): c.encode() if isinstance(c, str) else c for n, c in contents.items()}
        )

    def create(self, name: str, content: bytes) -> bool:
        """False, with nothing written, if the file exists."""
        return self._store.create(self._path(name), content)

    def take(self, files: Mapping[str, Path]) -> None:
        """Moves local files in."""
        self._store.take({self._path(name): source for name, source in files.items()})

    def remove(self, name: str = "") -> None:
        """A file, or a folder with all that it holds."""
        path = self._path(name)
        with contextlib.suppress(FileNotFoundError):
            self._store.remove(path)

    def copy_to(self, destination: Path) -> None:
        self._store.copy(self._root, destination)

    def _path(self, name: str) -> str:
        return f"{self._root}/{_inside(name)}" if name else self._root


def _inside(name: str) -> str:
    if name.startswith("/") or ".." in name.split("/") or "\0" in name:
        raise FileNotFoundError(f"{name!r} is outside the run folder")
    return name


class _Disk:
    def __init__(self, url: str) -> None:
        self._url = url

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def names(self, path: str) -> list[str]:
        return os.listdir(path)

    def read(self, path: str, span: slice) -> bytes:
        with open(path, "rb") as file:
            start, end, _ = span.indices(os.fstat(file.fileno()).st_size)
            file.seek(start)
            return file.read(max(0, end - start))

    def write(self, files: Mapping[str, bytes]) -> None:
        with self._write_errors():
            for path, content in files.items():
                os.replace(self._draft(path, content), path)

    def create(self, path: str, content: bytes) -> bool:
        with self._write_errors():
            draft = self._draft(path, content)
            try:
                os.link(draft, path)
            except FileExistsError:
                return False
            finally:
                os.remove(draft)
        return True

    def take(self, files: Mapping[str, Path]) -> None:
        with self._write_errors():
            for folder in dict.fromkeys(map(os.path.dirname, files)):
                os.makedirs(folder, exist_ok=True)
            for path, source in files.items():
                shutil.move(source, path)

    def remove(self, path: str) -> None:
        if os.path.isdir(path):
            shutil.rmtree(path)
        else:
            os.remove(path)

    def copy(self, root: str, destination: Path) -> None:
        shutil.copytree(root, destination, dirs_exist_ok=True)

    def _draft(self, path: str, content: bytes) -> str:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        draft = f"{path}.{os.urandom(4).hex()}.part"
        with open(draft, "wb") as file:
            file.write(content)
        return draft

    @contextlib.contextmanager
    def _write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NightbenchError(
                f"cannot write to {self._url}: {error}; check its permissions and free space"
            ) from error


class _ObjectStore:
    """It uses only fsspec's calls for one file, since the others read `[`, `*` and `?` as patterns."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._opened: tuple[int, Any] = (0, None)

    def exists(self, path: str) -> bool:
        try:
            with self._client() as files:
                files.info(path)
        except FileNotFoundError:
            return False
        return True

    def names(self, path: str) -> list[str]:
        with self._client() as files:
            listed = {each.rstrip("/") for each in files.ls(path, detail=False)}
        return [each.rpartition("/")[2] for each in listed - {path}]

    def read(self, path: str, span: slice) -> bytes:
        with self._client() as files:
            if span == slice(None):
                # Otherwise s3fs first asks for the size, which doubles the requests.
                return bytes(
                    files.cat_file(path, **({"max_concurrency": 1} if "s3" in files.protocol else {}))
                )
            if span.stop is not None and 0 <= (span.start or 0) < span.stop:
                with contextlib.suppress(OSError):  # a range that starts beyond the end is an error
                    return bytes(files.cat_file(path, start=span.start or 0, end=span.stop))
            start, end, _ = span.indices(files.size(path))
            return bytes(files.cat_file(path, start=start, end=end)) if start < end else b""

    def write(self, contents: Mapping[str, bytes]) -> None:
        with self._client(may_be_missing=False) as files:
            _for_each(lambda path: files.pipe_file(path, contents[path]), list(contents))

    def create(self, path: str, content: bytes) -> bool:
        with self._client(may_be_missing=False) as files:
            try:
                files.pipe_file(path, content, mode="create")
            except OSError:
                # Each kind of server words its refusal differently, and s3fs knows only Amazon's.
                if not files.isfile(path):
                    raise
                return False
        return True

    def take(self, sources: Mapping[str, Path]) -> None:
        large = {path for path, source in sources.items() if source.stat().st_size > _SMALL_BYTES}
        with self._client(may_be_missing=False) as files:
            _for_each(lambda path: files.put_file(str(sources[path]), path), list(sources.keys() - large))
            for path in large:
                files.put_file(str(sources[path]), path)
        for source in sources.values():
            source.unlink(missing_ok=True)

    def remove(self, path: str) -> None:
        with self._client() as files:
            _for_each(files.rm_file, files.find(path))

    def copy(self, root: str, destination: Path) -> None:
        with self._client() as files:
            found = [path for path in files.find(root) if path.startswith(f"{root}/") and path[-1] != "/"]
        copies = {path: destination / _inside(path.removeprefix(f"{root}/")) for path in found}
        for folder in {each.parent for each in copies.values()}:
            folder.mkdir(parents=True, exist_ok=True)
        with self._client() as files:
            _for_each(lambda path: files.get_file(path, str(copies[path])), found)

    @contextlib.contextmanager
    def _client(self, may_be_missing: bool = True) -> Iterator[Any]:
        if self._opened[0] != os.getpid():  # a client's thread does not survive a fork
            self._opened = (os.getpid(), _open(self._url)[0])
        try:
            yield self._opened[1]
        except Exception as error:  # each store's library has errors of its own
            if may_be_missing and isinstance(error, FileNotFoundError):
                raise
            raise ConnectionError(
                f"cannot use {self._url}: {error}; check that the bucket exists, and the store's address "
                "and credentials on this machine"
            ) from error


def _open(url: str) -> tuple[Any, str]:
    import fsspec  # a run folder on a disk does without it

    try:
        files, root = fsspec.url_to_fs(url, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise NightbenchError(f"cannot open {url}: {error}; check NIGHTBENCH_RUNS") from None
    return files, root.rstrip("/")


def _for_each(request: Callable[[str], object], paths: list[str]) -> None:
    if len(paths) == 1:
        request(paths[0])
    else:
        deque(_side_by_side(request, paths, _REQUESTS_AT_ONCE), maxlen=0)


def _side_by_side(call: Callable[[T], R], items: Iterable[T], at_once: int) -> Iterator[R]:
    """In order, and never more than `at_once` ahead of the caller."""
    started: deque[Future[R]] = deque()
    with ThreadPoolExecutor(at_once) as pool:
        for item in items:
            if len(started) == at_once:
                yield started.popleft().result()
            started.append(pool.submit(call, item))
        while started:
            yield started.popleft().result()
