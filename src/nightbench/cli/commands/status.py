"""`nightbench status`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from nightbench.cli.stack import embedded_stack


def command(as_json: Annotated[bool, typer.Option("--json", help="Print {url, pids}.")] = False) -> None:
    """Show which parts of the embedded stack are running."""
    status = embedded_stack().status()
    if as_json:
        print(json.dumps(asdict(status)))
        return
    for part, pid in status.pids.items():
        print(f"{part:<15}{f'running, pid {pid}' if pid else 'stopped'}")
    if status.url:
        print(f"\nAirflow: {status.url}")
