"""supervisord, which starts each part of the stack and starts it again when it dies."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from nightbench.stack.daemon import Daemon
from nightbench.stack.state import write_private

# It has no socket and passes on no output, so it can be killed at any time, and the parts then stopped in order.
_GENERAL = """\
[supervisord]
nodaemon=true
logfile=/dev/null
logfile_maxbytes=0
pidfile=supervisord.pid
childlogdir=.
"""
# A part that dies within `startsecs` is started again after a pause, which grows by a second each time.
# Paths come by the environment, where neither this file's syntax nor the shell's can misread them.
_PROGRAM = """
[program:{part}]
command=/bin/sh -c 'exec "$NIGHTBENCH_DAEMON_PYTHON" -P -m nightbench.stack.part {part}'
autorestart=true
startsecs=15
startretries=1000000
stdout_logfile=NONE
stderr_logfile=NONE
"""
PROJECT = "NIGHTBENCH_DAEMON_PROJECT"


class Supervisor(Daemon):
    def __init__(self, folder: Path) -> None:
        super().__init__("supervisor", folder)

    def supervise(self, parts: Iterable[str], environment: Mapping[str, str], project: Path) -> None:
        """What it does goes to this process's standard error."""
        config = self.log.with_name("supervisord.conf")
        write_private(config, _GENERAL + "".join(_PROGRAM.format(part=part) for part in parts))
        self.start(
            [sys.executable, "-P", "-m", "supervisor.supervisord", "--configuration", config.name],
            {**environment, "NIGHTBENCH_DAEMON_PYTHON": sys.executable, PROJECT: str(project)},
            cwd=config.parent,
            stdout=sys.stderr,
            stderr=sys.stderr,
        )


def leave_supervisors_environment() -> Path:
    """Takes out what only a part's starter needs, so that no benchmark inherits it. Returns the project."""
    project = Path(os.environ[PROJECT])
    for name in [name for name in os.environ if name.startswith(("SUPERVISOR_", "NIGHTBENCH_DAEMON"))]:
        del os.environ[name]
    return project
