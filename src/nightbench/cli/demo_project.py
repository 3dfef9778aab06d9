"""The small git repository and the suite that `demo --regression` measures."""

import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.tools import conda_prefix

log = logging.getLogger(__name__)

_STOP_WORDS = ("about", "after", "before", "both", "into", "just", "once", "only", "over")
PAST_COMMITS = 1 + len(_STOP_WORDS)


class DemoProject:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.suite_file = folder / "suite.yaml"
        self.repository = folder / "repository"
        self._folder = folder

    def create(self) -> None:
        """With a commit for each of the past days, none of which changes the speed."""
        shipped = locations.shipped() / "include/demo"
        self.repository.mkdir(parents=True)
        for name in ("words.py", "bench.py", "stop_words.txt"):
            shutil.copyfile(shipped / name, self.repository / name)
        self._git("init", "--template=")
        self._commit("Count the words of a text", days_ago=PAST_COMMITS)
        for number, word in enumerate(_STOP_WORDS, 1):
            self._add_stop_word(word, days_ago=PAST_COMMITS - number)

        programs = os.pathsep.join(dict.fromkeys([str(Path(sys.executable).parent), *_py_spy_folder()]))
        values = {
            "workdir": str(self._folder / "work"),
            "python": sys.executable,
            "setup": f'export PATH={shlex.quote(programs)}:"$PATH"',
        }
        quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
        template = Template((shipped / "suite.yaml.template").read_text(encoding="utf-8"))
        self.suite_file.write_text(template.safe_substitute(quoted, name=self.name), encoding="utf-8")

    def commit_todays_work(self) -> list[str]:
        """Three commits, of which the second is slow. Returns each one's hash and subject."""
        self._add_stop_word("until")
        words = self.repository / "words.py"
        words.write_text(words.read_text().replace("STOP_WORDS = set(", "STOP_WORDS = sorted("))
        self._commit("Keep the stop words in order")
        self._add_stop_word("while")
        return self._git("log", "-3", "--reverse", "--abbrev=10", "--format=%h %s").splitlines()

    def _add_stop_word(self, word: str, days_ago: int = 0) -> None:
        with (self.repository / "stop_words.txt").open("a") as file:
            print(word, file=file)
        self._commit(f'Make "{word}" a stop word', days_ago)

    def _commit(self, subject: str, days_ago: int = 0) -> None:
        date = f"{datetime.now(UTC) - timedelta(days=days_ago):%Y-%m-%d %H:%M:%S %z}"
        self._git("add", "--force", ".")
        self._git("commit", "--message", subject, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)

    def _git(self, *arguments: str, **variables: str) -> str:
        """Without the user's own settings, whose hooks and signing are meant for real work."""
        author = ["-c", "user.name=nightbench demo", "-c", "user.email=demo@example.org"]
        done = subprocess.run(
            ["git", *author, *arguments],
            cwd=self.repository,
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1", **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise NightbenchError(f"git {arguments[0]} failed in {self.repository}: {done.stderr.strip()}")
        return done.stdout


def _py_spy_folder() -> list[str]:
    """Empty if py-spy cannot be had. The finding then says so itself."""
    if found := shutil.which("py-spy", path=Path(sys.executable).parent) or shutil.which("py-spy"):
        return [str(Path(found).absolute().parent)]
    try:
        return [str(conda_prefix("py-spy") / "bin")]
    except NightbenchError as error:
        log.warning("The finding will name no function: %s", error)
        return []
