"""`nightbench down`"""

import logging

from nightbench.cli.stack import embedded_stack

log = logging.getLogger(__name__)


def command() -> None:
    """Stop the embedded Postgres and Airflow. Their data stays, and started benchmarks go on."""
    stack = embedded_stack()
    was_running = stack.status().running
    stack.down()
    log.info("Stopped the stack in %s" if was_running else "No stack is running in %s", stack.home)
