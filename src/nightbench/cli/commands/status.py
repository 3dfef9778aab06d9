"""`nightbench status`"""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from nightbench.cli.stack import embedded_stack
from nightbench.settings_file import OLD_SETTINGS

_PART_STOPPED = 1


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print {url, pids}.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 unless every part is running.")] = False,
) -> None:
    """Show which parts of the embedded stack are running."""
    stack = embedded_stack()
    status = stack.status()
    if stack.has_old_settings():
        print(f"nightbench: {OLD_SETTINGS}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(status)))
    else:
        for part, pid in status.pids.items():
            print(f"{part:<15}{f'running, pid {pid}' if pid else 'stopped'}")
        if status.url:
            print(f"\nAirflow: {status.url}")
    if check and (stopped := [part for part in status.pids if part not in status.running]):
        print(f"nightbench: not running: {', '.join(stopped)}; run `nightbench up`", file=sys.stderr)
        raise typer.Exit(_PART_STOPPED)
