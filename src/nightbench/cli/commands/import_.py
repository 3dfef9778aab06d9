"""`nightbench import`: loads past results, so that trends start full."""

import gc
import logging
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import history_options as flags

if TYPE_CHECKING:
    from nightbench.run.record import RunRecord
    from nightbench.store.importing import Tally

log = logging.getLogger(__name__)

_MOST_LISTED = 5


def command(
    sources: Annotated[
        list[str],
        typer.Argument(help="CSV files, exports, run folders, a data.js, asv results or ReFrame perflogs."),
    ],
    suite: flags.SuiteName = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be made.")] = False,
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
    corrected: Annotated[
        bool, typer.Option("--corrected", help="Store runs that were forgotten anew, with the file's values.")
    ] = False,
) -> None:
    """Load past results. Importing twice changes nothing, and a bad file imports nothing."""
    from nightbench.actions.importing import import_runs
    from nightbench.cli.database import database
    from nightbench.importing.files import read_history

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
    gc.disable()  # Millions of records without a cycle: looking for one would take a third of the time.
    try:
        found = read_history(sources, options)
        flags.log_notes(found.notes)
        with database() as connection:
            tally = import_runs(
                connection, found.runs, options.fit.suite, dry_run=dry_run, corrected=corrected
            )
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
    if tally.forgotten:
        log.warning(
            "Forgotten, and left out of trends: %d of these runs. `nightbench forget --undo` brings them back "
            "as they were, and `import --corrected` stores them anew.",
            tally.forgotten,
        )
    if tally.first_run_id and not dry_run:
        whole = " --whole-import" * (tally.runs > 1)
        log.info("To take it back: nightbench forget %s%s", shlex.quote(tally.first_run_id), whole)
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
