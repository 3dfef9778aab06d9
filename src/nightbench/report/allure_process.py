"""Runs Allure: the one that nightbench installed through `generate.mjs`, and any other by its command."""

import contextlib
import json
import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from nightbench import tools
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import line
from nightbench.report.allure_run import CONFIG_FILE

_PATIENCE_S = 600
# Left alone, Node lets garbage pile up to a quarter of the machine's memory.
_LEAST_HEAP_MB, _CASES_PER_HEAP_MB = 512, 20
# Waking Node for each file would cost more than reading it does.
_BATCH_BYTES = 8192
_SCRIPT = Path(__file__).with_name("generate.mjs")


class Allure:
    """Makes one report. Where it can, it starts on entry, and reads the results while more are being written."""

    def __init__(self, cases: int) -> None:
        self._heap_mb = max(_LEAST_HEAP_MB, cases // _CASES_PER_HEAP_MB)
        self._process: subprocess.Popen[bytes] | None = None
        self._results = self._output = Path()
        self._unsent = bytearray()

    def __enter__(self) -> Self:
        with contextlib.suppress(NightbenchError, OSError):  # `finish` tries again, and says what is wrong
            if tools.is_own_allure(self._command):
                node, command = self._command
                self._process = self._start([node, str(_SCRIPT), command], Path("/"))
                assert self._process.stdin
                os.set_blocking(self._process.stdin.fileno(), False)
        return self

    def __exit__(self, *_error: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()

    def begin(self, results: Path, output: Path) -> None:
        """`results` holds its settings and history by now, and `output` must not exist."""
        self._results, self._output = results, output
        self.tell(json.dumps({"results": str(results), "config": CONFIG_FILE, "output": str(output)}))
        self._send()

    def tell(self, name: str) -> None:
        """Of each file in the results, once it is whole. It never waits."""
        self._unsent += f"{name}\n".encode()
        if len(self._unsent) >= _BATCH_BYTES:
            self._send()

    def _send(self) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(BlockingIOError, BrokenPipeError):
                del self._unsent[: os.write(self._process.stdin.fileno(), self._unsent)]

    def finish(self) -> str:
        """Returns what Allure said, for a message."""
        rest = bytes(self._unsent) if self._process else b""
        # It runs in the results, where its settings name the history file.
        arguments = ["generate", ".", "--config", CONFIG_FILE, "--output", str(self._output)]
        try:
            self._process = self._process or self._start(self._command, self._results, arguments)
            printed, _ = self._process.communicate(rest, _PATIENCE_S)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise NightbenchError(f"Allure could not be run: {error}") from error
        said = line(printed.decode(errors="replace").strip(), 500) or "it printed nothing"
        if self._process.returncode:
            raise NightbenchError(f"Allure ended with code {self._process.returncode}: {said}")
        return said

    @cached_property
    def _command(self) -> list[str]:
        if command := tools.allure_command():
            return command
        raise NightbenchError(
            "Node.js or Allure 3 is missing. Let `nightbench report --install` fetch both, or install "
            f"Node.js 20.19 or later and run `npm install --global allure@{tools.ALLURE_VERSION}`"
        )

    def _start(
        self, command: Sequence[str], folder: Path, arguments: Sequence[str] = ()
    ) -> subprocess.Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ALLURE_")}
        options = f"--max-old-space-size={self._heap_mb} {os.environ.get('NODE_OPTIONS', '')}"
        words = [os.path.abspath(word) if "/" in word and os.path.exists(word) else word for word in command]
        return subprocess.Popen(
            [*words, *arguments],
            cwd=folder,
            env=environment | {"NODE_OPTIONS": options},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
