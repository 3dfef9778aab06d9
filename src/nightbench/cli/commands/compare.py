"""`nightbench compare`: two runs, targets, hosts, commits or parameter values side by side."""

from typing import Annotated

import typer

from nightbench.cli.summary import FAILED, Format
from nightbench.errors import NightbenchError


def command(
    base: Annotated[str, typer.Argument(help="A run's id or folder; with --by, a value.")],
    candidate: Annotated[str, typer.Argument(help="The same, for the side that is judged.")],
    by: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="commit (a hash, tag or branch), target, host, or a parameter."),
    ] = None,
    run: Annotated[str | None, typer.Option(help="With --by: the run that has both sides.")] = None,
    suite: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --by: this suite's latest run, or each commit's.")
    ] = None,
    cases: Annotated[str, typer.Option(help="Only cases that match this pattern, with * and ?.")] = "*",
    confidence: Annotated[
        float, typer.Option(help="Of the intervals, and of the verdict as a whole.")
    ] = 0.95,
    form: Annotated[Format, typer.Option("--format")] = Format.table,
) -> None:
    """Compare two sets of results, and exit 1 if the candidate is significantly worse, or breaks a case."""
    from nightbench.actions.comparing import compare_runs
    from nightbench.cli import comparison
    from nightbench.cli.database import database
    from nightbench.presentation.comparisons import NOTHING_IN_COMMON

    _check(by, run, suite)
    compared = compare_runs(
        database, base, candidate, by=by, run=run, suite=suite, cases=cases, confidence=confidence
    )
    written = {
        Format.table: comparison.as_table,
        Format.markdown: comparison.as_markdown,
        Format.json: comparison.as_json,
    }
    print(written[form](compared, base, candidate))
    if compared.failed:
        raise typer.Exit(FAILED)
    if not compared.has_common_series:
        raise NightbenchError(NOTHING_IN_COMMON)


def _check(by: str | None, run: str | None, suite: str | None) -> None:
    if by is None and (run or suite):
        raise NightbenchError("--run and --suite go with --by; to compare two runs, name just those")
    if by == "commit" and (run or not suite):
        raise NightbenchError("--by commit takes each commit's latest run; give --suite NAME, and no --run")
    if by and bool(run) == bool(suite):
        raise NightbenchError(f"--by {by} compares within one run; give either --run or --suite")
