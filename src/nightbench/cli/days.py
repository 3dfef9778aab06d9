"""The options that choose runs by their start."""

from datetime import datetime, timedelta
from typing import Annotated

import typer

Since = Annotated[str | None, typer.Option(help="The first day or time, in UTC.")]
Until = Annotated[str | None, typer.Option(help="The last day, or the time to stop before.")]


def span_of(since: Since, until: Until) -> tuple[datetime | None, datetime | None]:
    """The first moment that is meant, and the first that is not."""
    end = _moment("--until", until)
    return _moment("--since", since), end + timedelta(days=1) if end and ":" not in str(until) else end


def _moment(flag: str, text: str | None) -> datetime | None:
    from nightbench.tabular.dates import read_dates

    return read_dates([text or ""], lambda _: f'{flag} "{text}"', trusted=True)[0]
