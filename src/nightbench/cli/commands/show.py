"""`nightbench show`: one run's cases, findings and verdict."""

from typing import Annotated

import typer

from nightbench.cli import listing
from nightbench.cli.server import Server


def command(
    run: listing.RunArgument,
    everything: Annotated[bool, typer.Option("--all", help="List every case, however many.")] = False,
    as_json: listing.AsJson = False,
    server: Server = None,
) -> None:
    """Print a run's cases, findings and verdict."""
    from nightbench.cli.reading import reader_of_run
    from nightbench.cli.shown_run import print_run

    with reader_of_run(server, run) as reader:
        shown = reader.run(run)
    if as_json:
        listing.print_json(shown)
    else:
        print_run(shown, everything)
