"""Starts another copy of the agent that outlives this one."""

import os
import subprocess
import sys
from typing import List, Sequence


def agent_file() -> str:
    return os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def agent_command(*arguments: object) -> List[str]:
    """`-I` keeps a target's PYTHONPATH and user packages out of the agent; commands still get them."""
    return [sys.executable, "-I", agent_file(), *map(str, arguments)]


def detach(argv: Sequence[str], log: str, pass_fds: Sequence[int] = ()) -> None:
    """The process is no child of the caller, has a session of its own and holds none of its streams."""
    middle = os.fork()
    if not middle:
        try:
            with open(log, "ab") as output:
                subprocess.Popen(
                    argv,
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                    pass_fds=pass_fds,
                )
            os._exit(0)
        except OSError as error:
            os._exit(error.errno or 1)
    code = os.WEXITSTATUS(os.waitpid(middle, 0)[1])
    if code:
        raise OSError(code, os.strerror(code), log)
