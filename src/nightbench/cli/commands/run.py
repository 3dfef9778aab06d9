from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from nightbench.cli import selection as options
from nightbench.cli.following import run_on_stack


def command(
    suite: options.SuiteArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Gets a copy of the run folder.")] = None,
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    var: options.Variables = None,
    ref: Annotated[
        str | None,
        typer.Option(help="Another branch, tag or commit of the source. The run is an experiment."),
    ] = None,
    build: Annotated[
        str | None, typer.Option(help="Names the run in the report. Default: a counter.")
    ] = None,
    note: Annotated[str | None, typer.Option(help="Stored with the run.")] = None,
) -> None:
    """Trigger a suite's DAG, follow it and print the verdict. Starts the embedded stack for it if that is down."""
    selection = replace(options.selection_of(target, benchmark, tag, cases, repeats, var), ref=ref)
    raise typer.Exit(run_on_stack(options.suite_file(suite), selection, {"build": build, "note": note}, out))
