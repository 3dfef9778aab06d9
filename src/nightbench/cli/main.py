"""The entry point: finds the command, and turns errors into messages and exit codes."""

import atexit
import contextlib
import gc
import importlib.util
import io
import logging
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path
from types import CodeType, FunctionType
from typing import Annotated

import typer

from nightbench.cli import commands
from nightbench.errors import NightbenchError

BAD_INPUT = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to import, and no command needs it

        print(f"nightbench {version('nightbench')}")
        raise typer.Exit


def _overview(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Nightly GPU and HPC benchmarks: what got slower, whether that is real, and why."""
    from nightbench.settings_file import apply_settings

    apply_settings(Path.cwd())


def command_modules() -> dict[str, str]:
    found = pkgutil.iter_modules(commands.__path__)
    return {each.name.rstrip("_"): f"{commands.__name__}.{each.name}" for each in found}


def _description(module: str) -> str | None:
    """The docstring of its `command`, from the compiled code: running the module would import all that it uses."""
    code = importlib.util.find_spec(module).loader.get_code(module)  # type: ignore[union-attr]
    [command] = [each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == "command"]
    return FunctionType(command, {}).__doc__


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that the arguments name is imported. The others are at most listed."""
    modules = command_modules()
    application = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    application.callback()(_overview)
    wanted = next((word for word in arguments if not word.startswith("-")), None)
    for name, module in modules.items():
        if name == wanted:
            application.command(name)(importlib.import_module(module).command)
        elif wanted not in modules or wanted != arguments[0]:
            application.command(name, help=_description(module))(lambda: None)
    return application


class _ToStandardError(logging.Handler):
    """Looks the stream up each time: a progress bar replaces it, to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):
            print(self.format(record), file=sys.stderr, flush=True)


def main() -> None:
    # Imports and results make many objects that last, and looking among them for cycles took a tenth of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # Whatever the locale.
    progress = logging.getLogger("nightbench")
    progress.addHandler(_ToStandardError())
    progress.setLevel(logging.INFO)
    try:
        _application(sys.argv[1:])(prog_name="nightbench")
    except (NightbenchError, ConnectionError) as error:
        print(f"nightbench: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
