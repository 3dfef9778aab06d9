"""`nightbench check`"""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench.cli import selection as options

if TYPE_CHECKING:
    from nightbench.actions.checking.suite import Row

_RESULTS = {True: "ok", False: "FAILED", None: "untried"}


def command(
    suite: options.SuiteArgument,
    as_json: Annotated[
        bool, typer.Option("--json", help="A list of {target, host, check, ok, detail}.")
    ] = False,
    notify: Annotated[bool, typer.Option("--notify", help="Send each channel a test message.")] = False,
    target: options.Targets = None,
    benchmark: options.Benchmarks = None,
    tag: options.Tags = None,
    var: options.Variables = None,
) -> None:
    """Try all that a run needs, on every host, without measuring."""
    import asyncio

    from nightbench.actions.checking.suite import check_suite
    from nightbench.cli import own_checks
    from nightbench.cli.credentials import OUTSIDE_AIRFLOW
    from nightbench.cli.summary import FAILED
    from nightbench.suite.cases import select
    from nightbench.suite.loader import load_suite

    selection, file = options.selection_of(target, benchmark, tag, "", None, var), options.suite_file(suite)
    whole = load_suite(file, selection.variables)
    chosen = select(whole, selection)
    for warning in whole.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    own = {
        "stack": partial(own_checks.check_stack, own_checks.given_here(chosen)),
        "database": partial(own_checks.check_database, whole.settings),
        "channel": partial(own_checks.check_channels, whole.settings, notify),
    }
    own_checks.take_the_stacks_place()
    own_checks.borrow_from_airflow(chosen)
    rows = asyncio.run(check_suite(file, whole, selection, OUTSIDE_AIRFLOW, own))
    print(json.dumps(list(map(asdict, rows)), indent=1) if as_json else _table(whole.name, rows))
    raise typer.Exit(FAILED if any(row.ok is False for row in rows) else 0)


def _table(name: str, rows: Sequence["Row"]) -> str:
    from nightbench.cli.summary import text_table
    from nightbench.suite.identity import site_name

    cells = [
        (
            site_name(row.target, row.host) if row.target else "(suite)",
            row.check,
            _RESULTS[row.ok],
            row.detail,
        )
        for row in rows
    ]
    # No line is wrapped or cut, so that a remedy can be copied whole.
    lines = text_table(("Where", "Check", "Result", "Detail"), cells, ())
    counts = {word: sum(row.ok is ok for row in rows) for ok, word in _RESULTS.items()}
    return "\n".join([*lines, "", f"{name}: {', '.join(f'{n} {word}' for word, n in counts.items() if n)}"])
