import asyncio
import logging
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from nightbench.cli import selection as options
from nightbench.cli.credentials import OUTSIDE_AIRFLOW
from nightbench.cli.measuring import emptied, is_interrupted
from nightbench.cli.reporter import Reporter
from nightbench.cli.summary import FAILED, INTERRUPTED, print_verdict
from nightbench.steps.measure import measure
from nightbench.steps.node_pairs import has_node_pairs
from nightbench.steps.prepare import Request, prepare, revision_of
from nightbench.suite.cases import select
from nightbench.suite.loader import load_suite

log = logging.getLogger(__name__)


def command(
    suite: options.SuiteArgument,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Filled as a run folder. An earlier try in it is replaced.")
    ],
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    cases: options.Cases = "",
    repeats: options.Repeats = None,
    var: options.Variables = None,
    ref: Annotated[str | None, typer.Option(help="Another branch, tag or commit of the source.")] = None,
) -> None:
    """Run a suite with no Airflow and no database, for writing it."""
    selection = replace(options.selection_of(target, benchmark, tag, cases, repeats, var), ref=ref)
    file = options.suite_file(suite)
    # Bad input must not cost the earlier try.
    chosen = select(load_suite(file, selection.variables), selection)
    if ref:
        revision_of(chosen, file, ref)
    request = Request(file, uuid.uuid4().hex, datetime.now(UTC), "try", selection)
    run = asyncio.run(prepare(request, emptied(out, "try"), OUTSIDE_AIRFLOW, nested=False))
    interrupted = is_interrupted(partial(measure, run, OUTSIDE_AIRFLOW, "try"))
    if has_node_pairs(run) and not interrupted:
        from nightbench.steps.judging.node_checks import check_nodes

        interrupted = is_interrupted(partial(check_nodes, run, OUTSIDE_AIRFLOW))

    with Reporter(run) as reporter:
        # Late, so that measuring starts without waiting for numpy.
        from nightbench.steps.aggregate import aggregate

        outcome = asyncio.run(aggregate(run, OUTSIDE_AIRFLOW, reporter.begin))
        for problem in reporter.problems():
            log.warning("%s", problem)
    print_verdict(run.info.suite, run.folder, outcome)
    raise typer.Exit(INTERRUPTED if interrupted else 0 if outcome.passed() else FAILED)
