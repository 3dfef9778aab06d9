"""`nightbench init`"""

import logging
import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated

import typer

from nightbench import locations
from nightbench.errors import NightbenchError
from nightbench.presentation.wording import counted
from nightbench.stack import project
from nightbench.stack.project import State

log = logging.getLogger(__name__)


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is missing.")],
    update: Annotated[
        bool, typer.Option("--update", help="Replace the copies that are out of date and were not edited.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would be written.")] = False,
) -> None:
    """Make a project folder with dags/, plugins/ and include/, or show and update its copies."""
    states = project.states_in(folder)
    missing = [name for name, state in states.items() if state is State.MISSING]
    if update and len(missing) == len(states):
        raise NightbenchError(f"{folder} has no copy to update; make a project with `{_init(folder)}`")
    due = project.due_in(folder, states) if update else missing
    if update and not dry_run:
        project.copy_in(folder, due)
    elif not dry_run:
        project.create_project(folder)
    for name in due:
        print(folder / name)
    written, kept = counted(len(due), "file"), len(set(states) - {*missing, *due})
    if dry_run:
        log.info("Would write %s in %s, and keep %d that are there.", written, folder, kept)
    else:
        log.info("Wrote %s in %s, and kept %d that were there.", written, folder, kept)
    _tell_of_the_rest(folder, {name: state for name, state in states.items() if name not in due})
    _warn_of_mixed_suites(folder, states, due if update else ())


def _init(folder: Path, *flags: str) -> str:
    return shlex.join(["nightbench", "init", str(folder), *flags])


def _tell_of_the_rest(folder: Path, states: Mapping[str, State]) -> None:
    titles = {
        State.OUTDATED: f"Out of date, and not edited. `{_init(folder, '--update')}` replaces these:",
        State.EDITED: "Edited, and so never replaced. These commands show how each differs from the shipped one:",
        State.MISSING: f"Not in the project, and left out. `{_init(folder)}` adds these:",
    }
    for state, title in titles.items():
        lines = [
            shlex.join(["diff", "-u", str(folder / name), str(locations.shipped() / name)])
            if state is State.EDITED
            else str(folder / name)
            for name in states
            if states[name] is state
        ]
        if lines:
            log.info("%s", "\n  ".join([title, *lines]))


def _warn_of_mixed_suites(folder: Path, states: Mapping[str, State], updated: Collection[str]) -> None:
    for suite in project.mixed_suites(folder, states, updated):
        trial = shlex.join(["nightbench", "try", str(suite), "--out", "out", "--repeats", "1"])
        log.warning(
            "%s combines updated files with your own. See that they still fit: `%s`", suite.name, trial
        )
