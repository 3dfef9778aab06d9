"""Runs Allure, and makes its page one that leads with the overview and asks nothing of the network."""

import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.presentation.wording import line
from nightbench.report.allure_run import CONFIG_FILE

_PATIENCE_S = 600
# Left alone, Node lets garbage pile up to a quarter of the machine's memory.
_LEAST_HEAP_MB, _CASES_PER_HEAP_MB = 512, 20
_ANALYTICS = re.compile(
    rb'<script async src="https://www\.googletagmanager\.com/[^>]*></script>\s*<script>[^<]*</script>'
)
# The browser then refuses any outside request, whichever Allure made the page.
_POLICY = (
    b'<meta http-equiv="Content-Security-Policy" '
    b"content=\"default-src data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'none'\">"
)
# Allure's code runs before its data is declared. If it looks in between, it turns to the network and stays empty.
_DATA_FOLLOWS = b"<script>window.allureReportData = {};</script>"
_CHARSET, _APP = b'<meta charset="utf-8">', b'<div id="app">'


def generate_page(
    command: Sequence[str], results: Path, output: Path, counts: Mapping[str, int], lead: str
) -> Path:
    """`output` must not exist yet."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ALLURE_")}
    heap_mb = max(_LEAST_HEAP_MB, sum(counts.values()) // _CASES_PER_HEAP_MB)
    environment["NODE_OPTIONS"] = f"--max-old-space-size={heap_mb} {os.environ.get('NODE_OPTIONS', '')}"
    # It runs in `results`, where its settings name the history file.
    command = [os.path.abspath(word) if "/" in word and os.path.exists(word) else word for word in command]
    try:
        done = subprocess.run(
            [*command, "generate", ".", "--config", CONFIG_FILE, "--output", str(output)],
            cwd=results,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NightbenchError(f"Allure could not be run: {error}") from error
    said = line(done.stdout.decode(errors="replace").strip(), 500) or "it printed nothing"
    try:
        if done.returncode:
            raise NightbenchError(f"Allure ended with code {done.returncode}: {said}")
        stats = json.loads((output / "summary.json").read_bytes())["stats"]
        page = (output / "index.html").read_bytes()
    except (OSError, ValueError, KeyError):
        raise NightbenchError(f"Allure made no report: {said}") from None
    # Allure exits 0 whatever it failed to read.
    if (found := {status: stats.get(status, 0) for status in counts}) != counts:
        raise NightbenchError(f"Allure counted {found} where the run has {dict(counts)}: {said}")
    head, app, rest = _ANALYTICS.sub(b"", page, 1).partition(_APP)
    if not app or _CHARSET not in head:
        raise NightbenchError("Allure's page is not laid out as expected")
    with (output / "index.html").open("wb") as file:
        file.writelines(
            [head.replace(_CHARSET, _CHARSET + _POLICY + _DATA_FOLLOWS, 1), lead.encode(), app, rest]
        )
    return output / "index.html"
