"""`nightbench replay`: what nightbench would have said of a past history."""

import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from nightbench.cli import history_options as flags
from nightbench.cli.series_file import is_series_file, min_change_of, read_series
from nightbench.errors import NightbenchError

log = logging.getLogger(__name__)


def command(
    sources: Annotated[
        list[str],
        typer.Argument(help="A CSV of series,index,value (- for standard input), or whatever import takes."),
    ],
    better: Annotated[
        Literal["lower", "higher"] | None,
        typer.Option(help="For the series that have no direction of their own."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the series and findings.")
    ] = None,
    min_change: Annotated[
        str | None, typer.Option(help="The smallest change to raise, for series that set none: such as 2%.")
    ] = None,
    suite: flags.SuiteName = None,
    fields: flags.Fields = None,
    constants: flags.Constants = None,
    params: flags.Params = None,
    labels: flags.Labels = None,
    metrics: flags.Metrics = None,
    ignore: flags.Ignored = None,
    run_per: flags.RunPer = "time",
    unmatched: flags.Unmatched = False,
    date_order: flags.DateOrder = None,
    timezone: flags.Timezone = "UTC",
    decimal: flags.Decimal = None,
    separator: flags.Separator = None,
) -> None:
    """Judge a past history night by night, with no database, and print index,finding,event,series,first_index,..."""
    from nightbench.actions.replaying import replay_runs, replay_series
    from nightbench.importing.files import read_history
    from nightbench.report.replay import write_events
    from nightbench.report.replay_page import replay_page

    least = None if min_change is None else min_change_of(min_change)
    options = flags.options_of(
        suite,
        fields,
        constants,
        params,
        labels,
        metrics,
        ignore,
        run_per,
        unmatched,
        date_order,
        timezone,
        decimal,
        separator,
    )
    if html and (html.is_dir() or not html.parent.is_dir() or any(_is_same(html, each) for each in sources)):
        raise NightbenchError(f"--html {html} cannot be written; name a new file in a folder that exists")
    if not fields and any(map(is_series_file, sources)):
        if len(sources) > 1 or suite or options.maps() or ignore:
            raise NightbenchError(
                "a CSV of series,index,value is a whole suite; name it alone, with no --suite and no mapping flags"
            )
        if not better:
            raise NightbenchError("this file gives no direction; add --better lower or --better higher")
        replayed = replay_series(read_series(sources[0], decimal, options.separator), better, least)
    else:
        found = read_history(sources, replace(options, unnamed_suite="replay"))
        flags.log_notes(found.notes)
        replayed = replay_runs(found.runs, options.fit.suite, better, least)
    for line in replayed.summary():
        log.info("%s", line)
    if html:
        try:
            html.write_text(replay_page(replayed, ", ".join(sources)), "utf-8")
        except OSError as error:
            raise NightbenchError(
                f"--html {html} cannot be written: {error.strerror}; name another file"
            ) from None
        log.info("Drawn in %s", html)
    write_events(replayed, sys.stdout)  # last, since `| head` ends it early


def _is_same(page: Path, source: str) -> bool:
    return page.resolve() == Path(source).resolve()
