"""`nightbench runs`: the stored runs."""

from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import listing
from nightbench.cli.days import Since, Until, span_of
from nightbench.cli.server import Server
from nightbench.presentation.wording import commit_name, duration, line

if TYPE_CHECKING:
    from nightbench.store.items import RunItem

_HEADER = ("run", "suite", "status", "started (UTC)", "took", "kind", "commit", "note")


def command(
    suite: listing.OfSuite = None,
    status: Annotated[str | None, typer.Option(help="Only running, passed or failed ones.")] = None,
    since: Since = None,
    until: Until = None,
    limit: listing.Limit = None,
    as_json: listing.AsJson = False,
    server: Server = None,
) -> None:
    """List runs, newest first."""
    from nightbench.cli.reading import asking, check_known, gathered, reader_of
    from nightbench.cli.summary import text_table
    from nightbench.store.filters import RunFilter

    start, end = span_of(since, until)
    asked = asking(RunFilter, suite=suite, status=status, since=start, until=end)
    with reader_of(server) as reader:
        check_known(reader, suite)
        runs, left = gathered(reader.runs, asked, listing.most_of(limit, as_json))
    if as_json:
        listing.print_json(runs)
    elif runs:
        listing.print_lines(text_table(_HEADER, map(_row, runs), ["took"]))
    else:
        listing.remark("There is no such run that you may see.")
    listing.remark_on_rest(left)


def _row(run: "RunItem") -> tuple[str, ...]:
    from nightbench.cli.shown_run import kind_of_run

    took = "" if run.duration_s is None else duration(run.duration_s)
    commit, note = commit_name(run.revision, run.revision_tag), line(run.note or "", 60)
    return (
        run.run_id,
        run.suite,
        run.status,
        listing.when(run.started_at),
        took,
        kind_of_run(run),
        commit,
        note,
    )
