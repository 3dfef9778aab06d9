"""A suite's git repository, read through a private copy on the machine where nightbench runs.

A path may name a CI job's shallow clone. What that lacks is fetched from its own remote, into the copy alone.
"""

import contextlib
import fcntl
import hashlib
import logging
import os
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run import record
from nightbench.run.executions import storable
from nightbench.run.record import Run
from nightbench.steps.git import GitError, Remote, git, is_shallow, remotes_of, without_login

log = logging.getLogger(__name__)

_TAGS = "+refs/tags/*:refs/tags/*"
_BRANCHES_AND_TAGS = ("+refs/heads/*:refs/heads/*", _TAGS)
_REMOTE = re.compile(r"[^/]+:")  # git's own rule: a colon before the first slash
_HASH = re.compile(r"[0-9a-f]{7,64}")
_ANCESTOR = re.compile(r"(.+?)((?:[~^]\d{0,5})*)")
_NO_SUCH_REF = re.compile(r"couldn't find remote ref|not our ref|unadvertised object|invalid refspec", re.I)
_ALL = 2**31 - 1  # git's depth for a whole history
_DEPTHS = (50, 1000, _ALL)


class Commit(NamedTuple):
    revision: str
    committed_at: int
    """Unix time, by the committer's clock."""
    subject: str


class Repository:
    """`git` is a URL, or a path relative to the suite file."""

    def __init__(self, git: str, suite_file: Path) -> None:
        url = git if _REMOTE.match(git) else str(suite_file.resolve().parent / Path(git).expanduser())
        self._source, self._shown = Remote(url), without_login(url)
        self._clone = None if _REMOTE.match(git) else Path(url)
        self._copy = locations.home() / "sources" / hashlib.sha256(os.fsencode(url)).hexdigest()[:16]

    @classmethod
    def of(cls, run: Run) -> "Repository":
        source = run.whole_suite.settings.source
        if source is None:
            raise NightbenchError(f"{run.info.suite} has no source; add source: {{git: ...}} to the suite")
        return cls(source.git, Path(run.info.origin))

    def reach(self, patience_s: float) -> None:
        """Raises unless it answers soon, which a first fetch need not."""
        asked = ("ls-remote", "--", self._source.url, "HEAD")
        try:
            with self._turn():
                git(self._copy, self._source, *asked, patience_s=patience_s)
        except GitError as error:
            again = shlex.join(["git", "ls-remote", self._shown, "HEAD"])
            raise NightbenchError(f"{error}, until `{again}` works without asking anything") from None

    def resolve(self, ref: str) -> str:
        """The commit that `ref` names now."""
        parts = _ANCESTOR.fullmatch(ref)
        if not parts or not re.fullmatch(r"[^\s:+*\0^-][^\s:*\0]*", ref):
            raise NightbenchError(f'"{ref}" is not a ref; give a branch, a tag or a commit')
        name = parts[1]
        with self._turn():
            self._fetch(self._source, *_BRANCHES_AND_TAGS)
            # The copy has a HEAD and a FETCH_HEAD of its own, which are not meant.
            if name == "FETCH_HEAD":
                asked = ("rev-parse", "--verify", "FETCH_HEAD^{commit}")
                name = git(Path(self._source.url), self._source, *asked, is_bare=False).decode().strip()
            elif head := re.match(r"(HEAD|@)(?=$|\^)", name):
                self._fetch(self._source, "HEAD")
                name = name.replace(head[0], "FETCH_HEAD", 1)
            if found := self._commit(name + parts[2]):
                return found
            return self._ancestor(self._find(name), parts[2], ref)

    def archive(self, revision: str) -> bytes:
        """Its tree, as `record.source_file` holds it."""
        with self._turn():
            self._require(revision)
            return self._git("archive", "--format=tar.gz", f"--prefix=sources/{revision}/", revision)

    def commits(self, good: str, bad: str) -> dict[str, str]:
        """The subjects of the commits after `good` up to `bad`, oldest first. A merged branch counts as one."""

        def deciding() -> list[str]:
            listed = self._listed("--first-parent", f"{good}..{bad}")
            is_joined = not listed or self._parents(listed[-1])[:1] == [self._commit(good)]
            # Otherwise it takes the history of `good` too, to tell where the two meet.
            return listed if is_joined else listed + self._listed(good)

        with self._turn():
            self._require(good)
            self._require(bad)
            self._deepen(deciding)
            return {each.revision: each.subject for each in self._log(f"{good}..{bad}")}

    def history(self, tips: Sequence[str]) -> list[Commit]:
        """These commits and their first parents, back to the root. Parents come first, and otherwise the older."""
        with self._turn():
            self._deepen(lambda: self._listed("--first-parent", *tips), depths=(_ALL,))
            return self._log("--date-order", *tips)

    def outside(self, tips: Sequence[str], branch: str) -> set[str]:
        """The commits that `tips` hold and the commit `branch` does not."""
        with self._turn():
            return set(self._listed(*tips, f"^{branch}"))

    def tags(self, pattern: str) -> dict[str, str]:
        """By commit, a tag of it that matches, as of the last `resolve`."""
        with self._turn():
            for remote in self._remotes[:1] if self._is_shallow else ():
                self._fetch(remote, _TAGS)
            shown = "--format=%(objectname) %(*objectname) %(refname:strip=2)"
            lines = self._git("tag", "--list", "--sort=version:refname", shown, "--", pattern).splitlines()
            named = (storable(line.decode(errors="replace")).split(" ") for line in lines)
            found = ((self._commit(inner or own), name) for own, inner, name in named)
            return {commit: name for commit, name in found if commit}

    def tag_of(self, revision: str) -> str | None:
        """As of the last `resolve`."""
        with self._turn():
            names = self._git("tag", "--points-at", revision, "--sort=version:refname").splitlines()
        return names[-1].decode(errors="replace") if names else None

    def _require(self, revision: str, depth: int = 1) -> None:
        if not _HASH.fullmatch(revision):
            raise NightbenchError(f'the revision "{revision}" is not a commit of {self._shown}')
        if not self._commit(revision):
            self._fetch(self._source, *_BRANCHES_AND_TAGS)
            self._find(revision, depth)

    def _find(self, name: str, depth: int = 1) -> str:
        """Also what no branch or tag reaches, such as a pull request, and what only a clone's remote has."""
        if found := self._commit(name) or self._fetched(self._source, name):
            return found
        if self._clone and _HASH.fullmatch(name):  # It may be short for a detached HEAD.
            self._fetched(self._source, "HEAD")
            if found := self._commit(name):
                return found
        there = name.removeprefix("refs/remotes/")
        named = [each for each in self._remotes if there.startswith(f"{each.name}/")]
        for remote in (named or self._remotes)[:1]:
            if found := self._from_remote(remote, there.removeprefix(f"{remote.name}/"), depth):
                return found
        who = f"neither {self._shown} nor its remote has a" if self._remotes else f"{self._shown} has no"
        is_short = self._is_shallow and _HASH.fullmatch(name) and len(name) < 40
        remedy = "a commit that a shallow clone lacks needs its full hash" if is_short else "check the ref"
        raise NightbenchError(f'{who} branch, tag or commit "{name}"; {remedy}')

    def _from_remote(self, remote: Remote, name: str, depth: int) -> str | None:
        try:
            return self._fetched(remote, name, depth if self._is_shallow else None)
        except GitError as error:
            # A job may have fetched the branch, and then have given up its access.
            if found := self._fetched(self._source, f"refs/remotes/{remote.name}/{name}"):
                log.warning("Taking %s/%s as the clone has it, since: %s", remote.name, name, error.said)
                return found
            raise

    def _ancestor(self, commit: str, suffix: str, ref: str) -> str:
        """Follows a suffix such as `^2~3` past the end of a shallow history."""
        steps: list[int] = []
        for sign, digits in re.findall(r"([~^])(\d*)", suffix):
            number = int(digits or 1)
            steps += [1] * number if sign == "~" else [number] * bool(number)
        for taken, number in enumerate(steps):
            parents = self._parents(commit)
            if len(parents) < number:
                raise NightbenchError(
                    f'{self._shown} has no branch, tag or commit "{ref}", since {commit[:10]} has no such '
                    "parent; check the ref"
                )
            commit = parents[number - 1]
            self._require(commit, depth=len(steps) - taken)
        return commit

    def _deepen(self, needed: Callable[[], Collection[str]], depths: Sequence[int] = _DEPTHS) -> None:
        """Until the copy has the parents of all commits that are `needed`."""
        for depth in (*depths, None):
            shallow = self._copy / "shallow"
            ends = set(shallow.read_text().split()) if shallow.exists() else set()
            cut = sorted(filter(self._parents, ends and ends.intersection(needed())))
            if not cut:
                return
            if depth:
                remote = self._remotes[0] if self._is_shallow and self._remotes else self._source
                self._fetch(remote, *cut, depth=depth)
        raise NightbenchError(
            f"{self._shown} is shallow, and the commits before {cut[0][:10]} cannot be fetched; "
            "give source.git a repository with all of its history"
        )

    @cached_property
    def _remotes(self) -> list[Remote]:
        return remotes_of(self._clone, self._copy) if self._clone and self._clone.is_dir() else []

    @cached_property
    def _is_shallow(self) -> bool:
        return bool(self._clone and self._clone.is_dir() and is_shallow(self._clone))

    def _commit(self, ref: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").decode().strip()
        except GitError:
            return None

    def _parents(self, commit: str) -> list[str]:
        """From the commit itself: at the end of a shallow history, git's other commands know of none."""
        head = self._git("cat-file", "commit", commit).partition(b"\n\n")[0]
        return [each.decode() for each in re.findall(rb"^parent (\w+)$", head, re.MULTILINE)]

    def _listed(self, *arguments: str) -> list[str]:
        return self._git("rev-list", *arguments, "--").decode().split()

    def _log(self, *arguments: str) -> list[Commit]:
        options = ("--first-parent", "--reverse", "--no-show-signature", "-z", "--format=%H %ct %s")
        listed = self._git("log", *options, *arguments, "--").decode(errors="replace")
        entries = (entry.split(" ", 2) for entry in listed.split("\0") if entry)
        return [Commit(revision, int(date or 0), subject) for revision, date, subject in entries]

    def _fetched(self, remote: Remote, ref: str, depth: int | None = None) -> str | None:
        """None if it has no such ref."""
        try:
            self._fetch(remote, ref, depth=depth)
        except GitError as error:
            # The source has just answered, but a clone's remote may be out of reach.
            if remote.clone and not _NO_SUCH_REF.search(error.said):
                raise
            return None
        return self._commit("FETCH_HEAD")

    def _fetch(self, remote: Remote, *refs: str, depth: int | None = None) -> None:
        options = ["--quiet", "--no-tags", f"--depth={depth}" if depth else "--update-shallow"]
        options += [] if remote.clone else ["--prune"]
        git(self._copy, remote, "fetch", *options, "--", remote.name or remote.url, *refs)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        attributes = self._copy / "info/attributes"
        try:
            attributes.parent.mkdir(parents=True, exist_ok=True)
            with open(self._copy / "nightbench.lock", "wb") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not attributes.exists():
                    self._git("init", "--quiet", "--bare")
                    # Projects often keep their benchmarks and tests out of release archives.
                    attributes.write_text("* -export-ignore\n")
                yield
        except OSError as error:
            raise NightbenchError(
                f"cannot copy {self._shown} to {self._copy}: {error}; check that git is installed, "
                "and that NIGHTBENCH_HOME can be written"
            ) from None

    def _git(self, *arguments: str) -> bytes:
        return git(self._copy, self._source, *arguments)


def snapshot(run: Run, revision: str) -> None:
    """Adds a commit's tree to the run, so that a round can ship it."""
    if not run.folder.exists(record.source_file(revision)):
        run.folder.write(record.source_file(revision), Repository.of(run).archive(revision))
