"""Makes Allure's page one that leads with the overview and asks nothing of the network."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from nightbench.errors import NightbenchError
from nightbench.report.allure_process import Allure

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


def generate_page(allure: Allure, output: Path, counts: Mapping[str, int], lead: str) -> Path:
    said = allure.finish()
    try:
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
