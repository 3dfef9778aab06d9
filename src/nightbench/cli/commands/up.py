"""`nightbench up`"""

import logging
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nightbench import settings_file
from nightbench.cli.stack import embedded_stack
from nightbench.errors import NightbenchError

if TYPE_CHECKING:
    from nightbench.stack import Stack

log = logging.getLogger(__name__)


def command(
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay, and restart any part that dies, until stopped.")
    ] = False,
    systemd_unit: Annotated[
        bool, typer.Option("--systemd-unit", help="Start nothing; print a systemd user unit that does.")
    ] = False,
) -> None:
    """Start whatever part of the embedded Postgres and Airflow is not running."""
    if foreground and systemd_unit:
        raise NightbenchError("--systemd-unit only prints a unit; leave out --foreground")
    _warn_if_open(Path(settings_file.NAME))
    if systemd_unit:
        _print_unit(Path.cwd())
    elif foreground:
        _supervise(embedded_stack())
    else:
        stack = embedded_stack()
        stack.up()
        _print_login(stack, stack.login[1])


def _print_login(stack: "Stack", password: str) -> None:
    print(f"Airflow:  {stack.url}\nUser:     {stack.login[0]}\nPassword: {password}", flush=True)


def _supervise(stack: "Stack") -> None:
    from nightbench.cli.summary import INTERRUPTED
    from nightbench.stack.foreground import supervise

    stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop(number: int, _: object) -> None:
        for each in stopping:
            signal.signal(each, lambda *_: None)  # Stopping takes a few seconds, and must be whole.
        raise SystemExit(INTERRUPTED if number == signal.SIGINT else 0)

    def ready() -> None:
        # A service's output goes to a journal, which others may read.
        _print_login(stack, stack.login[1] if sys.stdout.isatty() else "run `nightbench up` to see it")

    for number in stopping:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    supervise(stack, ready)


def _print_unit(project: Path) -> None:
    from nightbench.stack.systemd import left_behind, user_unit

    print(user_unit(project), end="")
    if names := left_behind(project):
        log.warning("The unit will not have %s; put them in %s.", ", ".join(names), settings_file.NAME)


def _warn_if_open(file: Path) -> None:
    if file.exists() and file.stat().st_mode & 0o006:
        log.warning("Other users can open %s, which may hold passwords; run: chmod 600 %s", file, file)
