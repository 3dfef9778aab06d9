"""The pages' templates and static files. Whatever a template is given stays text."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote, urlencode

import jinja2
from markupsafe import Markup, escape

from nightbench.agent.reasons import Reason
from nightbench.pages.visit import Page, Site
from nightbench.presentation import palette, wording
from nightbench.presentation.templates import environment_of
from nightbench.presentation.wording import printable

_STATIC = Path(__file__).with_name("static")
_TONES = {
    "bad": ("failed", "broken", "regressed", "slower"),
    "warn": ("suspect", "faint", "drifting", "changed", "running", "undecided"),
    "good": ("passed", "improved", "faster"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}


@cache
def static_files() -> dict[str, bytes]:
    files = {
        path.relative_to(_STATIC).as_posix(): path.read_bytes()
        for path in sorted(_STATIC.rglob("*"))
        if path.suffix in (".js", ".css")
    }
    colours = {f"line-{place}": colour for place, colour in enumerate(palette.LINES)}
    colours |= {"blue": palette.BLUE, "vermilion": palette.VERMILION, "orange": palette.ORANGE}
    rules = [f":root {{ {' '.join(f'--{name}: {colour};' for name, colour in colours.items())} }}"]
    rules += [f".swatch.line-{n} {{ background: var(--line-{n}); }}" for n in range(len(palette.LINES))]
    return files | {"palette.css": "\n".join(rules).encode()}


def ago(moment: datetime, now: datetime) -> str:
    minutes = int((now - moment).total_seconds() // 60)
    if minutes < 90:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return f"{round(minutes / 60)} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60):,} days ago"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _size(count: int) -> str:
    for unit, times in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= times:
            return f"{wording.number(count / times, 3)} {unit}"
    return f"{count} B"


@cache
def _with_code(text: str) -> Markup:
    """A profile's sentence has its functions in backticks, for the terminal and for Markdown."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _environment() -> jinja2.Environment:
    environment = environment_of(__package__)
    environment.filters |= {
        "ago": ago,
        "with_code": _with_code,
        "moment": moment,
        "size": _size,
        "segment": lambda text: quote(text, safe=""),
        "tone": lambda word: _TONE_OF.get(word, "muted"),
    }
    environment.globals["version"] = hashlib.sha256(b"".join(static_files().values())).hexdigest()[:12]
    environment.globals["Reason"] = Reason
    return environment


def render(page: Page, site: Site, query: Mapping[str, str]) -> str:
    def view(**changes: str | int | None) -> str:
        """This page's address with other choices, from its first page. None takes a choice out."""
        kept = {**query, "page": None, **changes}
        return "?" + urlencode(
            {key: value for key, value in kept.items() if value not in (None, "")}, safe=","
        )

    shared = {"root": site.root, "airflow": site.airflow_root, "now": datetime.now(UTC)}
    return _environment().get_template(page.template).render(**page.values, **shared, query=query, view=view)
