from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from nightbench.cli import selection as options
from nightbench.cli.server import Server, refuse_options, refuse_out, server_at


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
    failed: Annotated[
        bool, typer.Option("--failed", help="Measure again what has not passed in the suite's latest run.")
    ] = False,
    server: Server = None,
) -> None:
    """Trigger a suite's DAG, follow it and print the verdict: on the embedded stack, or on --server."""
    selection = replace(options.selection_of(target, benchmark, tag, cases, repeats, var), ref=ref)
    extra = {"build": build, "note": note}
    if failed:
        chosen = {"--target": target, "--benchmark": benchmark, "--tag": tag, "--cases": cases}
        changed = {"--repeats": repeats, "--var": var, "--ref": ref, "--build": build, "--note": note}
        refuse_options(
            "--failed", "the latest run keeps its own; start a new run to change them", chosen | changed
        )
    if server is None:
        from nightbench.cli.stack_runs import run_on_stack

        raise typer.Exit(run_on_stack(options.suite_file(suite), selection, extra, out, failed))
    from nightbench.cli.server_runs import run_on_server

    refuse_out(out)
    raise typer.Exit(run_on_server(server_at(server), suite, selection, extra, failed))
