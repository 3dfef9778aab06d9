"""Postgres and OpenSSH."""

import os
import shutil
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.tools.conda import conda_prefix
from nightbench.tools.versions import version_of

_OLDEST_POSTGRES = 14
_CONDA_POSTGRES = 17
# Debian and the Postgres project's RPMs keep the server's programs off PATH.
_POSTGRES_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "usr/local/pgsql/bin")
_SBIN = "/usr/sbin:/usr/local/sbin:/sbin"


def postgres_bin(major: int | None = None, tools: Path | None = None) -> Path:
    """The folder with `postgres` and `initdb`; of that major version, if existing data needs one."""
    if chosen := os.environ.get("NIGHTBENCH_POSTGRES_BIN"):
        folder = Path(chosen).expanduser().absolute()
        if not _fits(_postgres_major(folder), major):
            raise NightbenchError(
                f"NIGHTBENCH_POSTGRES_BIN is {folder}, which does not hold `postgres` and `initdb` of "
                f"version {major or f'{_OLDEST_POSTGRES} or later'}. Correct it, or unset it."
            )
        return folder
    folders = [found for pattern in _POSTGRES_FOLDERS for found in Path("/").glob(pattern)]
    if on_path := shutil.which("postgres"):
        folders.append(Path(on_path).resolve().parent)
    for version, folder in sorted(((_postgres_major(folder), folder) for folder in folders), reverse=True):
        if _fits(version, major):
            return folder
    return conda_postgres_bin(major, tools)


def conda_postgres_bin(major: int | None = None, tools: Path | None = None) -> Path:
    return conda_prefix(f"postgresql={major or _CONDA_POSTGRES}", tools=tools) / "bin"


def sshd_path(tools: Path | None = None) -> Path:
    return _openssh("sshd", tools)


def ssh_path(tools: Path | None = None) -> Path:
    return _openssh("ssh", tools)


def _openssh(program: str, tools: Path | None) -> Path:
    found = shutil.which(program, path=_SBIN) or shutil.which(program)
    return Path(found).absolute() if found else conda_prefix("openssh", tools=tools) / "bin" / program


def _postgres_major(folder: Path) -> int:
    version = version_of(folder / "postgres") if (folder / "initdb").exists() else ()
    return version[0] if version else 0


def _fits(version: int, wanted: int | None) -> bool:
    return version == wanted if wanted else version >= _OLDEST_POSTGRES
