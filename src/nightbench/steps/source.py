"""A suite's git repository, read through a private copy on the machine where nightbench runs."""

import contextlib
import fcntl
import hashlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.run import record
from nightbench.run.record import Run

_PATIENCE_S = 1800
_BRANCHES_AND_TAGS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_REMOTE = re.compile(r"[^/]+:")  # git's own rule: a colon before the first slash
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
# A git hook that starts nightbench sets these for its own repository.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")


class Repository:
    """`git` is a URL, or a path relative to the suite file."""

    def __init__(self, git: str, suite_file: Path) -> None:
        self._url = git if _REMOTE.match(git) else str(suite_file.resolve().parent / Path(git).expanduser())
        self._copy = locations.home() / "sources" / hashlib.sha256(os.fsencode(self._url)).hexdigest()[:16]

    @classmethod
    def of(cls, run: Run) -> "Repository":
        source = run.whole_suite.settings.source
        if source is None:
            raise NightbenchError(f"{run.info.suite} has no source; add source: {{git: ...}} to the suite")
        return cls(source.git, Path(run.info.origin))

    def resolve(self, ref: str) -> str:
        """The commit that `ref` names now."""
        if not re.fullmatch(r"[^\s:+*\0-][^\s:*\0]*", ref):
            raise NightbenchError(f'"{ref}" is not a ref; give a branch, a tag or a commit')
        with self._turn():
            self._fetch(*_BRANCHES_AND_TAGS)
            if re.match(r"HEAD($|[~^])", ref):
                self._fetch("HEAD")
                ref = ref.replace("HEAD", "FETCH_HEAD", 1)
            return self._commit(ref) or self._fetched_alone(ref)

    def archive(self, revision: str) -> bytes:
        """Its tree, as `record.source_file` holds it."""
        with self._turn():
            self._require(revision)
            return self._git("archive", "--format=tar.gz", f"--prefix=sources/{revision}/", revision)

    def commits(self, good: str, bad: str) -> dict[str, str]:
        """The subjects of the commits after `good` up to `bad`, oldest first. A merged branch counts as one."""
        with self._turn():
            self._require(good)
            self._require(bad)
            listed = self._git("log", "--first-parent", "--reverse", "-z", "--format=%H %s", f"{good}..{bad}")
        entries = (entry.partition(" ") for entry in listed.decode(errors="replace").split("\0") if entry)
        return {commit: subject for commit, _, subject in entries}

    def _require(self, revision: str) -> None:
        if not re.fullmatch(r"[0-9a-f]{7,64}", revision):
            raise NightbenchError(f'the revision "{revision}" is not a commit of {self._shown()}')
        if not self._commit(revision):
            self._fetch(*_BRANCHES_AND_TAGS)
            if not self._commit(revision):
                self._fetched_alone(revision)

    def _commit(self, ref: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").decode().strip()
        except NightbenchError:
            return None

    def _fetched_alone(self, ref: str) -> str:
        """For what no branch or tag reaches, such as a pull request."""
        with contextlib.suppress(NightbenchError):
            self._fetch(ref)
            if commit := self._commit("FETCH_HEAD"):
                return commit
        raise NightbenchError(f'{self._shown()} has no branch, tag or commit "{ref}"; check the ref')

    def _fetch(self, *refs: str) -> None:
        self._git("fetch", "--quiet", "--prune", "--no-tags", "--update-shallow", "--", self._url, *refs)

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
                f"cannot copy {self._shown()} to {self._copy}: {error}; check that git is installed, "
                "and that NIGHTBENCH_HOME can be written"
            ) from None

    def _git(self, *arguments: str) -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        try:
            done = subprocess.run(
                # Without collection, a commit that was measured stays to be had after a forced push.
                ["git", "-c", "gc.auto=0", "--git-dir", self._copy, *arguments],
                env=environment | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE_S,
                start_new_session=True,  # so that ssh cannot ask for a password either
            )
        except subprocess.TimeoutExpired:
            raise NightbenchError(f"git {arguments[0]} of {self._shown()} took over {_PATIENCE_S}s") from None
        if done.returncode:
            said = _LOGIN.sub("", done.stderr.decode(errors="replace")).strip().partition("\n")[0]
            raise NightbenchError(
                f"git {arguments[0]} of {self._shown()} failed: {said}; check source.git, and access to it from here"
            )
        return done.stdout

    def _shown(self) -> str:
        return _LOGIN.sub("", self._url)


def snapshot(run: Run, revision: str) -> None:
    """Adds a commit's tree to the run, so that a round can ship it."""
    if not run.folder.exists(record.source_file(revision)):
        run.folder.write(record.source_file(revision), Repository.of(run).archive(revision))
