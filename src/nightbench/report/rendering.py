"""The report's templates. Whatever they are given stays text."""

import base64
import re
from functools import cache

import jinja2
from markupsafe import Markup

from nightbench.presentation import wording

_MARKDOWN = re.compile(
    r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )"
)


def _prose(text: str, most: int = 400) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", wording.line(text, most).strip())


def _code(text: str) -> str:
    text = wording.line(text, 200)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or ' '}`"


def _cleaned(value: object) -> object:
    return wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(("html", "xml")),
        undefined=jinja2.StrictUndefined,
        finalize=_cleaned,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    for name in ("counted", "direction", "duration", "line", "number", "percent", "quantity", "shortened"):
        environment.filters[name] = getattr(wording, name)
    environment.filters |= {
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
        "prose": _prose,
        "code": _code,
        "cell": lambda text: _code(text).replace("|", r"\|"),
    }
    environment.globals |= {"site": wording.site, "metric_name": wording.metric_name}
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
