"""Follows a page of docs/guides/ as a reader would: saves its files, types its commands and reads the output."""

import os
import re
import subprocess
import sys
from pathlib import Path

from nightbench.locations import shipped
from tests.rigs.dags import PATIENCE_S

_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# A number stays as shown where it is part of a name, or counts something.
_MEASURED = (
    r"(?<![\w=])[-+]?\d[\d,.]*(?![\w,.]| (?:passed|failed|broken|cases?|commits|slower|runs|are usable)\b)"
)
_VARYING = {
    r" ?\.\.\. ?": ".*",
    r"(?:~|/tmp)(?:/[\w.-]+)*(?=/)": "/.+",
    r"\d{8}T\d{6}Z-\w+": r"\d{8}T\d{6}Z-\w+",
    r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?": r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?",
    r"\b(?=[a-f]*\d)[0-9a-f]{10,40}\b": "[0-9a-f]{10,40}",
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b": r"\w{3}",
    r"GB(?= free)": "[MGT]B",
    r"[▁-█]+": "[▁-█]+",
    r"(?<=concurrency=)\d+": r"\d+",
    _MEASURED: r"[-+]?\d[\d,.]*(?:e[-+]\d+)?",
    r"\s+": r"\s+",
}
_ANY_VARYING = re.compile("|".join(f"({each})" for each in _VARYING) + "|(.)")


def pattern_of(line):
    """What a shown line says, apart from what differs between two runs."""
    others = list(_VARYING.values())
    parts = _ANY_VARYING.finditer(line.strip())
    return "".join(others[e.lastindex - 1] if e.lastindex <= len(others) else re.escape(e[0]) for e in parts)


def missing_lines(shown, printed):
    """The shown lines that were not printed. Further lines may have been, as on a busy machine."""
    lines = [line.strip() for line in printed.splitlines()]
    return [
        line
        for line in filter(str.strip, shown.splitlines())
        if not any(re.fullmatch(pattern_of(line), each) for each in lines)
    ]


class Reader:
    """Has `project` as ~/benchmarks. `changes` maps a page's text to the rig's, or to a function that gives it."""

    def __init__(self, home, project, changes, **variables):
        self.home = home
        self._folder, self._files = home / "benchmarks", {}
        self._folder.symlink_to(project)
        # Tests run side by side, so none takes the host's lock.
        local = f"backend: local, lock: false, workdir: {home}/work"
        self._changes = {"/tmp/": f"{home}/", **changes, "backend: local": local}
        own = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "NIGHTBENCH_", "GIT_"))}
        self._environment = own | {
            "HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "NIGHTBENCH_TOOLS": os.environ["NIGHTBENCH_TOOLS"],
            "COLUMNS": "200",
            **variables,
        }
        (home / ".gitconfig").write_text("[user]\nname = A Reader\nemail = reader@example.org\n")

    def follow(self, page):
        for kind, text in _BLOCK.findall((shipped() / "docs/guides" / page).read_text()):
            if kind == "console":
                self._type(text)
            elif kind == "diff":
                self._edit(text)
            else:
                name = re.match(r"# (\S+)\n", text)[1]
                self._save(self._folder / name.replace("~", str(self.home)), text)

    def run(self, command):
        """The exit code, and all that it printed."""
        done = subprocess.run(
            ["bash", "-c", f'{self._changed(command)}; code=$?; pwd > ~/.folder; exit "$code"'],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE_S,
        )
        self._folder = Path((self.home / ".folder").read_text().strip())
        return done.returncode, done.stdout

    def _changed(self, text):
        for old, new in self._changes.items():
            if old in text:
                text = text.replace(old, new() if callable(new) else new)
        return text

    def _save(self, path, text):
        self._last, self._files[path] = path, text
        path.parent.mkdir(exist_ok=True)
        # Airflow may be reading the folder.
        path.with_suffix(".draft").write_text(self._changed(text))
        path.with_suffix(".draft").replace(path)

    def _edit(self, diff):
        """Of the file that the page showed last."""
        lines = diff.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert old in self._files[self._last]
        self._save(self._last, self._files[self._last].replace(old, new))

    def _type(self, block):
        """A command must succeed, unless the page shows its exit code."""
        steps = _COMMAND.findall(block)
        for (command, shown), (following, its_output) in zip(steps, [*steps[1:], ("", "")], strict=True):
            if command != "echo $?":
                code, printed = self.run(command)
                print(f"$ {command}\n{printed}")
                assert code == (int(its_output) if following == "echo $?" else 0), printed
                assert not (missing := missing_lines(shown, printed)), f"{missing} is not in:\n{printed}"
