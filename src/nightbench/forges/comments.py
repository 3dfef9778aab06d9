"""The one comment of a suite. A hidden first line says which gate it tells of."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from pydantic import TypeAdapter, ValidationError

from nightbench.forges.api import unless_missing
from nightbench.forges.protocol import Comment, Forge, Status

# Only at the very start, since the same bot may quote a stranger further down in another comment.
_MARKER = re.compile(r"<!-- nightbench gate (\S+) (\S*) -->")


@dataclass(frozen=True)
class Marker:
    commit: str | None = None
    """Of the pull request; None when the gate measured none of them."""
    started: str = ""
    """As a run's id begins. Empty for a gate with no verdict, which so yields to any other."""
    status: Status | None = None


_FIELDS = TypeAdapter(Marker)


@dataclass(frozen=True)
class _Marked:
    marker: Marker
    body: str


def keep_comment(forge: Forge, suite: str, head: str, marker: Marker, text: str) -> Marker:
    """Leaves one comment, of the latest gate of `head`, or else of the latest of all. Returns that gate's marker."""
    hidden = f"<!-- nightbench gate {quote(suite)} {quote(_FIELDS.dump_json(marker))} -->"
    new = _Marked(marker, f"{hidden}\n\n{text}".strip())
    found = dict(_marked(forge, suite))
    if not found:
        forge.add_comment(new.body)
        # Another gate, or an attempt that timed out, may have added one meanwhile.
        found = dict(_marked(forge, suite))
    latest = max([new, *found.values()], key=lambda each: (each.marker.commit == head, each.marker.started))
    for position, comment in enumerate(found):
        if position:
            with unless_missing():
                forge.remove_comment(comment)
        elif comment.body != latest.body:
            forge.edit_comment(comment, latest.body)
    return latest.marker


def _marked(forge: Forge, suite: str) -> Iterator[tuple[Comment, _Marked]]:
    for comment in forge.own_comments():
        if (found := _MARKER.match(comment.body)) and unquote(found[1]) == suite:
            marker = Marker()
            with contextlib.suppress(ValidationError):  # someone has edited it
                marker = _FIELDS.validate_json(unquote(found[2]))
            yield comment, _Marked(marker, comment.body)
