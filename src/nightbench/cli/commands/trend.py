"""`nightbench trend`: a case's numbers from run to run."""

from typing import Annotated

import typer

from nightbench.cli import listing
from nightbench.cli.server import Server
from nightbench.presentation.wording import counted


def command(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="A suite's name, or its file.")],
    case: Annotated[
        str, typer.Argument(metavar="CASE", help="A case's id, a benchmark, or a pattern with * and ?.")
    ],
    target: listing.OnTarget = None,
    host: listing.OnHost = None,
    metric: Annotated[str | None, typer.Option(help="Only this metric.")] = None,
    unjudged: Annotated[
        bool, typer.Option("--unjudged", help="Also metrics that cannot fail the case.")
    ] = False,
    points: Annotated[int | None, typer.Option(help="How many of the latest runs. Default: 30.")] = None,
    table: Annotated[bool, typer.Option("--table", help="Also list each point.")] = False,
    limit: listing.Limit = None,
    as_json: listing.AsJson = False,
    server: Server = None,
) -> None:
    """Draw each series of a case."""
    from nightbench.actions.trending import TrendFilter, Trends
    from nightbench.cli.reading import asking, gathered, reader_of
    from nightbench.cli.selection import suite_name
    from nightbench.cli.trend_text import trend_lines

    chosen = {"target": target, "host": host, "metric": metric, "unjudged": unjudged, "points": points}
    asked = asking(TrendFilter, suite=suite_name(suite), case=case, **chosen)
    left_out = 0
    with reader_of(server) as reader:

        def page_of(page: TrendFilter) -> Trends:
            nonlocal left_out
            found = reader.trends(page)
            left_out = found.unjudged_left_out
            return found

        trends, left = gathered(page_of, asked, listing.most_of(limit, as_json))
    if as_json:
        listing.print_json(trends)
    else:
        listing.print_lines(trend_lines(trends, table))
    listing.remark_on_rest(left)
    if (longest := max(each.total_points for each in trends)) > asked.points:
        listing.remark(f"These are the latest {asked.points:,} runs; --points {longest} gives all.")
    if left_out:
        listing.remark(f"--unjudged adds {counted(left_out, 'series')} that cannot fail the case.")
