"""`nightbench down`"""

import logging
from pathlib import Path

from nightbench import locations

log = logging.getLogger(__name__)


def command() -> None:
    """Stop the embedded Postgres and Airflow. Their data stays, and started benchmarks go on."""
    from nightbench.stack import Stack

    stack = Stack(locations.home(), Path.cwd())
    was_running = stack.status().running
    stack.down()
    log.info("Stopped the stack in %s" if was_running else "No stack is running in %s", stack.home)
