"""The report's templates. Whatever they are given stays text."""

import base64
import re
from functools import cache

import jinja2
from markupsafe import Markup

from nightbench.presentation import wording
from nightbench.presentation.templates import environment_of

_MARKDOWN = re.compile(
    r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )"
)


def _prose(text: str, most: int = 400) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", wording.line(text, most).strip())


def _code(text: str) -> str:
    text = wording.line(text, 200)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or ' '}`"


@cache
def _environment() -> jinja2.Environment:
    environment = environment_of(__package__)
    environment.filters |= {
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
        "prose": _prose,
        "code": _code,
        "cell": lambda text: _code(text).replace("|", r"\|"),
    }
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
