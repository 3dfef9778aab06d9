"""What the templates of the pages and of the report share. Whatever a template is given stays text."""

import jinja2
from markupsafe import Markup

from nightbench.presentation import wording
from nightbench.presentation.choices import choices_of
from nightbench.presentation.findings import sensitivity_of, standing_of
from nightbench.suite.identity import metric_name, site_name


def environment_of(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=jinja2.select_autoescape(("html", "xml")),
        undefined=jinja2.StrictUndefined,
        finalize=_cleaned,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    for name in (
        "counted",
        "direction",
        "duration",
        "line",
        "number",
        "percent",
        "quantity",
        "share",
        "shortened",
    ):
        environment.filters[name] = getattr(wording, name)
    environment.globals |= {
        "choices_of": choices_of,
        "site": site_name,
        "metric_name": metric_name,
        "standing_of": standing_of,
        "sensitivity_of": sensitivity_of,
    }
    return environment


def _cleaned(value: object) -> object:
    return wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
