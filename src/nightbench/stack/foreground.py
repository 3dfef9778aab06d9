"""The stack as a service: every part under supervisord, for as long as this process stays."""

import fcntl
import logging
import os
import time
from collections.abc import Callable

from nightbench.errors import NightbenchError
from nightbench.settings_file import read_settings
from nightbench.stack.stack import PARTS, Stack

log = logging.getLogger(__name__)


def supervise(stack: Stack, ready: Callable[[], None]) -> None:
    """Returns after `down`. An exception, such as a signal's, stops the stack. Parts that are running start anew."""
    with stack.turn():
        only_one = stack.supervisor.log.with_suffix(".lock").open("w")
    with only_one:
        try:
            fcntl.flock(only_one, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NightbenchError(
                f"the stack in {stack.home} is in the foreground elsewhere; `nightbench down` ends that"
            ) from None
        _hand_over(stack)
        try:
            stack.await_supervised()
            ready()
            while stack.supervisor.pid:
                time.sleep(1)
            raise NightbenchError("supervisord has died, so the stack was stopped; start it again")
        except BaseException as error:
            with stack.turn():
                if stack.supervisor.was_started_here():
                    stack.stop_all()
                    raise
            # `down` has ended it, and whatever runs now is not ours.
            if not isinstance(error, NightbenchError):
                raise


def _hand_over(stack: Stack) -> None:
    with stack.turn():
        if stack.status().running:
            log.info("Stopping the parts that are running, to start them under the supervisor")
        # Each part reads the file as it starts, so the supervisor must not hand on what it says today.
        given = dict(os.environ.items() - read_settings(stack.project).items())
        try:
            stack.stop_all()
            stack.prepare()  # Installing and migrating happen here, where an error reaches the user.
            stack.stop_all()
            stack.supervisor.supervise(PARTS, given | {"NIGHTBENCH_HOME": str(stack.home)}, stack.project)
        except BaseException:
            stack.stop_all()  # A signal may have cut one of the stops above short.
            raise
