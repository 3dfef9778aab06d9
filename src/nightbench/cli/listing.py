"""What the commands that read have in common: their options, and how they print."""

import json
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

import typer

from nightbench.presentation.wording import line

ROWS = 20
_LONGEST_LINE = 100_000

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, or the path or URL of its folder.")
]
OfSuite = Annotated[str | None, typer.Option(metavar="NAME", help="Only this suite.")]
OnTarget = Annotated[str | None, typer.Option(help="Only on this target.")]
OnHost = Annotated[str | None, typer.Option(help="Only on this host.")]
Limit = Annotated[
    int | None, typer.Option(min=0, help=f"At most this many; 0 is all. Default: {ROWS}, or all with --json.")
]


def most_of(limit: Limit, as_json: bool) -> int | None:
    """None is all."""
    return (None if as_json else ROWS) if limit is None else limit or None


def print_json(value: object) -> None:
    """In ASCII, so that it holds nothing that a terminal would obey."""
    print(json.dumps(value, indent=1, default=lambda item: item.model_dump(mode="json")))


def print_lines(lines: Iterable[str]) -> None:
    """Text from a target must not steer the terminal, nor pass for a line of ours."""
    for each in lines:
        print(line(each, _LONGEST_LINE))


def remark(text: str) -> None:
    """About the output, and so kept out of it."""
    sys.stdout.flush()
    print(line(text, _LONGEST_LINE), file=sys.stderr)


def remark_on_rest(left: int) -> None:
    if left:
        remark(f"... and {left:,} more; --limit 0 lists all")


def when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
