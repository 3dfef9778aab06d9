"""How long a suite's bulky files are kept. Results and summaries are kept for ever."""

from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from nightbench.suite.section import Section
from nightbench.suite.values import seconds

DAY_S = 86400.0


def age(given: object) -> float | None:
    """In seconds; None for ever. The least is a day, since `30` and `6m` would mean seconds and minutes."""
    if given is None or str(given).lower() in ("forever", "false", "no", "off"):
        return None
    try:
        age_s = seconds(given)
    except ValueError:
        age_s = 0
    if not DAY_S <= age_s <= 36500 * DAY_S:
        raise ValueError(f'"{given}" is not an age of a day or more; write days, such as 30d, or forever')
    return age_s


Age = Annotated[float | None, BeforeValidator(age), WithJsonSchema({"type": ["string", "boolean"]})]


class Retention(Section):
    samples: Age = None
    """Raw telemetry in run folders, and its buckets in the database. Default: forever."""
    runs: Age = None
    """Whole run folders, once their results are in the database. Default: forever."""
    remote: Age = 7 * DAY_S
    """Work folders on the targets, once their files have been fetched."""
