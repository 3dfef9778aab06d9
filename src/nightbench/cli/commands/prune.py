"""`nightbench prune`: applies the suites' retention now."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from nightbench.cli.selection import suite_file
from nightbench.errors import NightbenchError
from nightbench.suite.loader import load_suite, suite_files
from nightbench.suite.retention import age

log = logging.getLogger(__name__)


def _option(what: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="AGE", help=f"Keep {what} this long, such as 30d or forever, whatever the suite says."
    )
    return option


def command(
    suites: Annotated[
        list[str] | None, typer.Argument(help="Suite files or names. Default: all in include/suites/.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    samples: Annotated[str | None, _option("raw telemetry")] = None,
    runs: Annotated[str | None, _option("run folders")] = None,
    remote: Annotated[str | None, _option("work folders on targets")] = None,
    strays: Annotated[
        bool, typer.Option("--strays", help="Also the remote folders of runs unknown here, as from `try`.")
    ] = False,
) -> None:
    """Drop old raw samples, run folders and remote work folders. Results and summaries stay."""
    from nightbench.actions.pruning import prune
    from nightbench.cli.credentials import OUTSIDE_AIRFLOW
    from nightbench.cli.database import optional_database

    given = {"samples": samples, "runs": runs, "remote": remote}
    ages = {name: _age(name, text) for name, text in given.items() if text is not None}
    files = list(map(suite_file, suites)) if suites else suite_files(Path("include/suites"))
    if not files:
        raise NightbenchError("there is no suite in include/suites/; name a suite file")
    count, size, problems = 0, 0, []
    chosen = [load_suite(file).settings for file in files]
    with optional_database() as connection:
        for settings in chosen:
            settings = settings.model_copy(update={"retention": settings.retention.model_copy(update=ages)})
            pruned = prune(settings, connection, OUTSIDE_AIRFLOW, dry_run=dry_run, strays=strays)
            for each in pruned.dropped:
                print(each.kind, each.what, "" if each.size_bytes is None else each.size_bytes, sep="\t")
                count, size = count + 1, size + (each.size_bytes or 0)
            problems += pruned.problems
    log.info("%s %d things, of at least %.1f MB.", "Would drop" if dry_run else "Dropped", count, size / 1e6)
    if problems:
        raise NightbenchError("not everything could be pruned:\n" + "\n".join(problems))


def _age(name: str, text: str) -> float | None:
    try:
        return age(text)
    except ValueError as error:
        raise NightbenchError(f"--{name}: {error}") from None
