"""`nightbench init`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

log = logging.getLogger(__name__)


def command(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is missing.")]) -> None:
    """Make a project folder with dags/, plugins/ and include/. Files that exist are kept."""
    from nightbench.stack.project import create_project

    written, kept = create_project(folder)
    for path in written:
        print(path)
    log.info("Wrote %d files in %s, and kept %d that were there.", len(written), folder, len(kept))
