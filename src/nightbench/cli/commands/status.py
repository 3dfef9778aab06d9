"""`nightbench status`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from nightbench import locations


def command(as_json: Annotated[bool, typer.Option("--json", help="Print {url, pids}.")] = False) -> None:
    """Show which parts of the embedded stack are running."""
    from nightbench.stack import Stack

    status = Stack(locations.home(), Path.cwd()).status()
    if as_json:
        print(json.dumps(asdict(status)))
        return
    for part, pid in status.pids.items():
        print(f"{part:<15}{f'running, pid {pid}' if pid else 'stopped'}")
    if status.url:
        print(f"\nAirflow: {status.url}")
