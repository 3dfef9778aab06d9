"""`nightbench import`: loads past results, so that trends start full."""

import gc
import logging
import re
import zoneinfo
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nightbench.cli.selection import suite_file
from nightbench.errors import NightbenchError
from nightbench.readers import ReaderOptions
from nightbench.suite.loader import load_suite

if TYPE_CHECKING:
    from nightbench.importing.fitting import Fit
    from nightbench.run.record import RunRecord
    from nightbench.store.importing import Tally

log = logging.getLogger(__name__)

_MOST_LISTED = 5
_MOST_NOTES = 30
Texts = list[str] | None


def command(
    sources: Annotated[
        list[str],
        typer.Argument(help="CSV files, exports, run folders, a data.js, asv results or ReFrame perflogs."),
    ],
    suite: Annotated[
        str | None, typer.Option(help="The suite file whose runs continue these results, or a new name.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be made.")] = False,
    fields: Annotated[
        Texts, typer.Option("--map", metavar="FIELD=COLUMN", help="Such as time=Date or value=Score.")
    ] = None,
    constants: Annotated[
        Texts, typer.Option("--set", metavar="FIELD=VALUE", help="For all rows: target=rig, param.size=8.")
    ] = None,
    params: Annotated[Texts, typer.Option("--param", metavar="KEY[=COLUMN]", help="A matrix key.")] = None,
    labels: Annotated[Texts, typer.Option("--label", metavar="NAME[=COLUMN]", help="A label.")] = None,
    metrics: Annotated[
        Texts,
        typer.Option("--metric", metavar="NAME[=COLUMN]", help="A metric's column, or its old name in rows."),
    ] = None,
    ignore: Annotated[Texts, typer.Option(metavar="COLUMN", help="Leave this column out.")] = None,
    run_per: Annotated[
        Literal["time", "day"], typer.Option(help="Which rows are one run, when no column says.")
    ] = "time",
    unmatched: Annotated[bool, typer.Option("--unmatched", help="Also cases that the suite lacks.")] = False,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="For 01/02/2024.")] = None,
    timezone: Annotated[str, typer.Option(help="For times that name no zone.")] = "UTC",
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.")] = None,
    separator: Annotated[str | None, typer.Option(help="One character, tab or space.")] = None,
) -> None:
    """Load past results. Importing twice changes nothing, and a bad file imports nothing."""
    from nightbench.actions.importing import import_runs
    from nightbench.cli.database import database
    from nightbench.importing.columns import Options
    from nightbench.importing.files import read_history

    options = Options(
        fit=_fit(suite, unmatched),
        fields=_pairs("--map", fields),
        constants=_pairs("--set", constants),
        params=_pairs("--param", params),
        labels=_pairs("--label", labels),
        metrics=_pairs("--metric", metrics),
        ignored=tuple(ignore or ()),
        separator=_separator(separator),
        decimal=decimal,
        date_order=date_order,
        zone=_zone(timezone),
        run_per=run_per,
    )
    gc.disable()  # Millions of records without a cycle: looking for one would take a third of the time.
    try:
        found = read_history(sources, options)
        for note in found.notes[:_MOST_NOTES]:
            log.info("%s", note)
        if len(found.notes) > _MOST_NOTES:
            log.info(
                "There are %d more notes; import fewer files at once to see them.",
                len(found.notes) - _MOST_NOTES,
            )
        with database() as connection:
            tally = import_runs(connection, found.runs, options.fit.suite, dry_run=dry_run)
    finally:
        gc.freeze()  # or the next collection would go through them all
        gc.enable()
    _report(found.runs, tally, dry_run)


def _report(runs: Sequence["RunRecord"], tally: "Tally", dry_run: bool) -> None:
    for difference in tally.differing[:_MOST_LISTED]:
        log.warning("Kept as it was: %s.", difference)
    if tally.opposed:
        log.warning(
            "%d series, such as %s of %s, keep a direction that is not the file's; `better` in the suite changes it.",
            len(tally.opposed),
            tally.opposed[0].identity.metric,
            tally.opposed[0].identity.case_id,
        )
    if tally.directed:
        log.info("%d stored series %s a direction.", tally.directed, "would get" if dry_run else "got")
    if dry_run and tally.series:
        print("series\tresults\tsuite\ttarget\thost\tcase\tmetric\tlabels\tunit\tbetter")
        for each in tally.series:
            name, series = each.series.identity, each.series
            cells = (each.suite, name.target, name.host, name.case_id, name.metric, name.labels)
            state = "new" if each.is_new else "existing"
            print(state, each.added, *cells, series.unit or "", series.better or "", sep="\t")
    times = [run.started_at for run in runs]
    span = f" from {min(times):%Y-%m-%d} to {max(times):%Y-%m-%d}" if times else ""
    new = sum(each.is_new for each in tally.series)
    differing = f", and {len(tally.differing):,} differ from those stored" if tally.differing else ""
    print(
        f"{'Would import' if dry_run else 'Imported'} {tally.runs:,} runs, {tally.cases:,} cases and "
        f"{tally.results:,} results{span}, into {new:,} new and {len(tally.series) - new:,} existing series. "
        f"{tally.present:,} results were there already{differing}."
    )


def _fit(given: str | None, unmatched: bool) -> "Fit":
    from nightbench.importing.fitting import Fit

    if given is None:
        return Fit()
    if suite_file(given).is_file() or "/" in given or given.endswith((".yaml", ".yml")):
        return Fit(suite=load_suite(suite_file(given)), unmatched=unmatched)
    if not re.fullmatch(r"\w[\w.-]{0,99}", given, re.ASCII):
        raise NightbenchError(f'--suite "{given}" is no file and no name; use letters, digits, _, . and -')
    log.info('There is no suite file "%s", so names are not checked against one.', given)
    return Fit(given)


def _pairs(flag: str, entries: Texts) -> dict[str, str]:
    pairs = {}
    for entry in entries or ():
        name, equals, value = (part.strip() for part in entry.partition("="))
        if not name or (not value and (equals or flag in ("--map", "--set"))):
            raise NightbenchError(f'{flag} "{entry}" lacks a side; write {flag} NAME=VALUE')
        if name in pairs:
            raise NightbenchError(f"{flag} {name} is given twice; keep one")
        pairs[name] = value or name
    return pairs


def _separator(given: str | None) -> str | None:
    try:
        return ReaderOptions(separator=given).separator
    except ValueError:
        raise NightbenchError(f'--separator "{given}" is not one character, tab or space') from None


def _zone(name: str) -> zoneinfo.ZoneInfo:
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise NightbenchError(f'unknown time zone "{name}"; write one such as Europe/Berlin') from None
