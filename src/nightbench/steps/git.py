"""Runs git with no terminal, and finds the way from a clone to the remote that it came from."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nightbench.errors import NightbenchError

_PATIENCE_S = 1800
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
# A git hook that starts nightbench sets these for its own repository.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
_ACCESS = re.compile(
    r"(http|credential|url|ssh|protocol)\..+|core\.(sshcommand|askpass|gitproxy)"
    r"|remote\..+\.(url|uploadpack|proxy|proxyauthmethod)"
)


class GitError(NightbenchError):
    def __init__(self, command: str, url: str, said: str, remedy: str) -> None:
        super().__init__(f"git {command} of {without_login(url)} failed: {said}; {remedy}")
        self.said = said


@dataclass(frozen=True)
class Remote:
    """What is fetched from."""

    url: str
    name: str | None = None
    """In `clone`, whose own remote it then is."""
    clone: Path | None = None
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Environment variables. They may hold a token, which must reach neither a command line nor the disk."""


def without_login(text: str) -> str:
    return _LOGIN.sub("", text)


def git(
    folder: Path, remote: Remote, *arguments: str, is_bare: bool = True, patience_s: float = _PATIENCE_S
) -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    with subprocess.Popen(
        # Without collection, a commit that was measured stays to be had after a forced push.
        ["git", "-c", "gc.auto=0", "--git-dir" if is_bare else "-C", folder.absolute(), *arguments],
        cwd=remote.clone,
        env=environment | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **remote.settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # so that ssh cannot ask for a password either
    ) as process:
        try:
            printed, errors = process.communicate(timeout=patience_s)
        except subprocess.TimeoutExpired:
            shown = without_login(remote.url)
            raise NightbenchError(
                f"git {arguments[0]} of {shown} took over {patience_s}s; check the network"
            ) from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)  # with its ssh or its helper for HTTP
    if process.returncode:
        said = without_login(errors.decode(errors="replace")).strip().partition("\n")[0]
        remedy = (
            f"check that `git fetch {remote.name}` works in {remote.clone}, or clone all of its history"
            if remote.clone
            else "check source.git, and access to it from here"
        )
        raise GitError(arguments[0], remote.url, said, remedy)
    return printed


def is_shallow(clone: Path) -> bool:
    return git(clone, Remote(str(clone)), "rev-parse", "--is-shallow-repository", is_bare=False) == b"true\n"


def remotes_of(clone: Path, copy: Path) -> list[Remote]:
    """`origin` first. Each has the settings by which the clone reaches it, and which `copy` lacks."""

    def settings(folder: Path) -> list[tuple[str, str]]:
        listed = git(folder, Remote(str(clone)), "config", "--list", "-z", is_bare=folder == copy)
        entries = (os.fsdecode(entry).partition("\n") for entry in listed.split(b"\0"))
        return [(key, value if has_value else "true") for key, has_value, value in entries]

    shared = settings(copy)  # A header that is set twice is sent twice.
    own = [each for each in settings(clone) if _ACCESS.fullmatch(each[0]) and each not in shared]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(own))}
    for number, (key, value) in enumerate(own, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    urls = {named[1]: url for key, url in reversed(own) if (named := re.fullmatch(r"remote\.(.+)\.url", key))}
    return [
        Remote(urls[name], name, clone, variables) for name in sorted(urls, key=lambda n: (n != "origin", n))
    ]
