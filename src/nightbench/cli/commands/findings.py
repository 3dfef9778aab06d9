"""`nightbench findings`: what changed, and what became of it."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import listing
from nightbench.cli.days import Since, Until, span_of
from nightbench.cli.server import Server

if TYPE_CHECKING:
    from nightbench.store.items import FindingItem

_HEADER = ("id", "suite", "kind", "state", "since (UTC)", "owner", "title")


def command(
    suite: listing.OfSuite = None,
    state: Annotated[str | None, typer.Option(help="Only open, recovered, accepted or ended ones.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as regression.")] = None,
    since: Since = None,
    until: Until = None,
    limit: listing.Limit = None,
    as_json: listing.AsJson = False,
    server: Server = None,
) -> None:
    """List findings: the open ones first, and then the newest."""
    from nightbench.cli.reading import asking, check_known, gathered, reader_of
    from nightbench.cli.summary import text_table
    from nightbench.store.filters import FindingFilter

    start, end = span_of(since, until)
    asked = asking(FindingFilter, suite=suite, state=state, kind=kind, since=start, until=end)
    with reader_of(server) as reader:
        check_known(reader, suite)
        findings, left = gathered(reader.findings, asked, listing.most_of(limit, as_json))
    if as_json:
        listing.print_json(findings)
    elif findings:
        listing.print_lines(text_table(_HEADER, map(_row, findings), ["id"]))
    else:
        listing.remark(
            "There is no such finding that you may see. A broken case is none; see `nightbench runs`."
        )
    listing.remark_on_rest(left)


def _row(each: "FindingItem") -> tuple[str, ...]:
    since = listing.when(each.first_at)
    return str(each.finding_id), each.suite, each.kind, each.state, since, each.owner or "", each.title
