"""Rows of text from users and targets, as Markdown."""

import re
from collections.abc import Collection, Iterable, Sequence

from nightbench.presentation.wording import line

_LONGEST = 2000


def escaped(text: str) -> str:
    """Text from a target makes no link, markup or mention in a pull request."""
    return (
        re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", line(text, _LONGEST))
        .replace("@", "@\u200b")
        .replace("://", ":\u200b//")
    )


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[str]) -> list[str]:
    """Its lines. `right` names the columns that are aligned so."""
    rules = ["---:" if title in right else "---" for title in header]
    return [f"| {' | '.join(row)} |" for row in (header, rules, *(map(escaped, row) for row in rows))]
